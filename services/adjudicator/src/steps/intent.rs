//! What each side meant by its change to a file, for the model.

use bstr::BStr;
use itertools::Itertools;
use umpire_contracts::{Parent, Side};

use crate::view::View;

/// The most characters taken from one commit's subject.
const SUBJECT_CHARS: usize = 100;

/// The side as the event gave it, with its commits' subjects if the event states no intent.
pub(super) fn filled_in(stated: &Parent, side: Side, view: &dyn View, path: &BStr) -> Parent {
    let from_commits = || {
        let subjects = view.subjects(side, path);
        let subjects = (subjects.iter().unique())
            .filter(|subject| umpire_gate::sensitive(subject.as_bytes()).is_none())
            .map(|subject| subject.chars().take(SUBJECT_CHARS).collect::<String>())
            .join("; ");
        (!subjects.is_empty()).then_some(subjects)
    };
    Parent {
        intent: stated.intent.clone().or_else(from_commits),
        ..stated.clone()
    }
}
