//! Keeping both sides of one hunk by its lines, or else by its words.

use bstr::ByteSlice;
use umpire_contracts::{Side, Sides};
use umpire_syntax::ParseError;
use umpire_syntax::outline::Part;

use super::combined::{Combined, note};
use crate::plan::{self, Fate, Order, Settings};
use crate::render;
use crate::verdict::Making;

/// In bytes. No larger hunk is divided, as no model would be shown it.
const LARGEST: usize = 200_000;

pub(super) fn combine(
    sides: &Sides<Vec<u8>>,
    settings: Settings,
) -> Result<Vec<Combined>, ParseError> {
    let settings = Settings {
        is_flat: true,
        ..settings
    };
    let fits = sides
        .each_ref()
        .into_array()
        .iter()
        .all(|text| text.len() <= LARGEST);
    let divisions = [Part::of_lines, Part::of_words].into_iter();
    let divisions = divisions.skip(usize::from(both_lengthen(sides)));
    for divide in divisions.filter(|_| fits) {
        let roots = sides
            .each_ref()
            .map(|text| divide(text, settings.genre.is_prose()));
        let plan = plan::plan(roots, settings)?;
        let mut is_stuck = false;
        plan.walk(&mut |plan| is_stuck |= matches!(plan.fate, Fate::Stuck));
        let written = [Order::Best, Order::Other].into_iter().map_while(|order| {
            let written = (!is_stuck).then(|| render::write(&plan, order))?;
            let mut making = [Making::default()];
            note(&plan, order, &mut making, |_| 0..1);
            Combined::cut(&written, 0..written.text.len(), making[0], sides)
        });
        let found: Vec<_> = written.collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

/// Whether both sides carry an expression on to further lines, as with a chain of calls. Kept line
/// by line, it would have its `;` or `,` twice.
fn both_lengthen(sides: &Sides<Vec<u8>>) -> bool {
    let last = sides.base.trim_ascii_end().lines().next_back();
    let Some([open @ .., end @ (b';' | b',')]) = last else {
        return false;
    };
    Side::BOTH.into_iter().all(|side| {
        let text = sides[side].trim_ascii_end();
        text.last() == Some(end) && text.lines().any(|line| line == open)
    })
}
