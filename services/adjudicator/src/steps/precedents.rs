//! Lets a repository's precedents pick among the options that survive the vetoes.

use bstr::ByteSlice;
use umpire_contracts::DecidedBy;
use umpire_ledger::{Precedents, Situation};

use crate::docket::Decided;
use umpire_merge::Hunk;

pub(super) fn follow(precedents: &Precedents, path: &[u8], hunk: &Hunk) -> Option<Decided> {
    // A ruling is still undecided only when the operator wants the model to confirm it.
    if precedents.is_empty() || hunk.ruling.is_some() {
        return None;
    }
    let (options, names): (Vec<usize>, Vec<&str>) = (hunk.surviving())
        .map(|(index, option)| (index, option.name.as_str()))
        .unzip();
    let (position, precedent) = precedents.pick(&situation(path, hunk), &names)?;
    let option = Some(options[position]);
    Some(Decided::free(
        option,
        DecidedBy::Precedent,
        precedent.reason(),
    ))
}

/// The same words as settling gets from the hunk's report.
pub(crate) fn situation(path: &[u8], hunk: &Hunk) -> Situation {
    let sides = hunk.sides.each_ref().map(|side| side.to_str_lossy());
    let sides = sides.each_ref().map(|side| side.as_ref());
    Situation::of(&path.to_str_lossy(), hunk.symbol.as_deref(), sides)
}
