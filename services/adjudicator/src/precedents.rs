//! Lets a repository's precedents pick among the options that survive the vetoes.

use bstr::ByteSlice;
use umpire_contracts::DecidedBy;
use umpire_ledger::{Precedents, Situation};

use crate::docket::{Decided, Docket};
use umpire_merge::{ConflictedFile, Hunk};

pub(crate) fn follow(precedents: &Precedents, docket: &mut Docket) {
    if precedents.is_empty() {
        return;
    }
    for place in docket.undecided() {
        let (file, hunk) = docket.at(place);
        // A ruling is still undecided only when the operator wants the model to confirm it.
        if hunk.ruling.is_some() {
            continue;
        }
        let (options, names): (Vec<usize>, Vec<&str>) = (hunk.surviving())
            .map(|(index, option)| (index, option.name.as_str()))
            .unzip();
        if let Some((position, precedent)) = precedents.pick(&situation(file, hunk), &names) {
            let option = Some(options[position]);
            let decided = Decided::free(option, DecidedBy::Precedent, precedent.reason());
            docket.decide(place, decided);
        }
    }
}

/// The same words as settling gets from the hunk's report.
pub(crate) fn situation(file: &ConflictedFile, hunk: &Hunk) -> Situation {
    let sides = hunk.sides.each_ref().map(|side| side.to_str_lossy());
    let sides = sides.each_ref().map(|side| side.as_ref());
    Situation::of(&file.path.to_str_lossy(), hunk.symbol.as_deref(), sides)
}
