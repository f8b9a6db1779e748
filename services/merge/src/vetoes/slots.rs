//! Where both sides add a parameter, each must stay, and one side's argument must not land in
//! the other's place.

use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::calls::{Call, Function};
use umpire_syntax::outline::words::terms;

use crate::drafts::Draft;
use crate::parents::Parents;
use crate::verdict::{Excerpt, Hazard};

pub(super) fn shifted(parents: &Parents, draft: &Draft, veto: &mut impl FnMut(usize, Hazard)) {
    let (text, format) = (draft.outline.text(), draft.outline.format());
    let hunks = draft.hunks.iter().enumerate();
    let named = hunks
        .filter(|_| format.may_call())
        .filter_map(|(hunk, at)| Some((hunk, Function::name_at(text, at.start)?)));
    // The first hunk of a function is the one that can have its parameters.
    for (hunk, name) in named.unique_by(|it| it.1) {
        let now = Function::of(text, name);
        for side in Side::BOTH {
            let own = Function::of(&parents.blobs[side], name);
            let mut calls = Call::all(text, name).take_while(|_| own != now);
            let is_shifted = |call: &Call<'_>| {
                own.is_reordered_for(call, &now) && parents.only_holder(call.text()) == Some(side)
            };
            if let Some(call) = calls.find(is_shifted) {
                veto(hunk, Hazard::Shifted(Excerpt::of(call.text()), side));
            } else if let Some(lost) = (own != now)
                .then(|| still_used(parents, side, text, name))
                .flatten()
            {
                veto(hunk, Hazard::DropsAdded(Excerpt::of(lost), side));
            }
        }
    }
}

/// A word that `side` brought into the function's parameters, and that `text` has only in its body.
fn still_used<'t>(
    parents: &'t Parents,
    side: Side,
    text: &'t [u8],
    name: &'t [u8],
) -> Option<&'t [u8]> {
    let [old, own, now] = [&parents.blobs.base[..], &parents.blobs[side], text]
        .map(|it| Function::texts(it, name).exactly_one().ok());
    let ((old, old_body), (own, _), (now, body)) = (old?, own?, now?);
    let count = |text, word| terms(text).filter(|it| *it == word).count();
    let others = Function::texts(&parents.blobs[side.other()], name).next();
    let before = [old_body, others?.1];
    terms(own).find(|&it| {
        count(old, it) + count(now, it) == 0
            && before.iter().all(|old| count(body, it) > count(old, it))
    })
}
