//! What the two sides did in one hunk, and the proof that it adds up to.

use umpire_contracts::Side;
use umpire_syntax::Format;

use super::change::Change;
use crate::plan::{Fate, Plan};
use crate::verdict::{Deed, Excerpt, Proof};
use crate::version;

#[derive(Default)]
pub(super) struct Findings {
    /// Whether something in it is beyond proof.
    pub is_open: bool,
    /// Each side's own changes.
    own: [Vec<Deed>; 2],
    /// What both did alike.
    shared: Vec<Deed>,
    raised: Option<Proof>,
}

impl Findings {
    pub(super) fn new(is_planned: bool) -> Findings {
        Findings {
            is_open: !is_planned,
            ..Findings::default()
        }
    }

    pub(super) fn record(&mut self, change: &Change<'_, '_>, format: &Format) {
        let plan = change.plan;
        self.is_open |= plan.is_guess || format.is_guessed() || plan.part().is_unread();
        match plan.fate {
            Fate::Stuck => self.is_open = true,
            Fate::Higher(side) => self.record_raise(plan, side, format),
            Fate::Within(_) => {}
            _ if change.is_shared() => self.shared.push(change.deed()),
            _ => {
                let sides = (0..2).filter(|&side| change.by[side]);
                sides.for_each(|side| self.own[side].push(change.deed()));
            }
        }
        self.is_open |=
            change.is_added() && !matches!(plan.fate, Fate::Within(_)) && plan.part().is_broken();
    }

    pub(super) fn proof(self, format: &Format) -> Option<Proof> {
        let Findings {
            is_open: false,
            own: [target, source],
            shared,
            raised,
        } = self
        else {
            return None;
        };
        let (side, deeds) = match (target.is_empty(), source.is_empty()) {
            _ if raised.is_some() => return raised,
            (false, false) => return Some(Proof::Distinct { target, source }),
            // Only a grammar can tell that white space is mere formatting.
            _ if shared.is_empty() && format.language().is_none() => return None,
            (true, true) => return Some(Proof::Alike),
            (false, true) => (Side::Target, target),
            (true, false) => (Side::Source, source),
        };
        Some(match shared.is_empty() {
            true => Proof::OnlyChange { side, deeds },
            false => Proof::Contains {
                shared,
                side,
                more: deeds,
            },
        })
    }

    fn record_raise(&mut self, plan: &Plan<'_>, side: Side, format: &Format) {
        let higher = plan.part();
        let lower = plan.of(side.other()).unwrap_or(higher);
        let line = version::lines_around(higher.file(), &higher.range);
        let texts = [higher.text(), lower.text()];
        self.is_open |= !version::is_settled(texts, line, higher.is_pin, format.holds_code());
        let [higher, lower] = texts.map(Excerpt::of);
        self.raised.get_or_insert(Proof::Raised {
            side,
            higher,
            lower,
        });
    }
}
