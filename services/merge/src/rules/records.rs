//! Signs that a new record does not fit with the other side's.

use std::collections::HashSet;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::outline::words::terms;
use umpire_syntax::outline::{Part, Role, Sort};

/// So many records show what every one in a list has.
const SAMPLE: usize = 20;

/// Whether two records give a field a value that it has nowhere else in the file, as they would if
/// each had taken the next free port or code.
pub(super) fn share_a_new_value(target: &Part<'_>, source: &Part<'_>) -> bool {
    let fields = |text| {
        let pieces = <[u8]>::split(text, |byte| b"\n,{}".contains(byte));
        let pieces = pieces.map(|piece| piece.trim_with(|c| c.is_whitespace() || c == '-'));
        pieces.filter(|piece| piece.contains(&b':') && terms(piece).nth(1).is_some())
    };
    let others: HashSet<&[u8]> = fields(source.bare_text()).collect();
    let mut shared = fields(target.bare_text()).filter(|field| others.contains(field));
    shared.any(|field| {
        fields(target.file())
            .filter(|it| *it == field)
            .nth(1)
            .is_none()
    })
}

/// Whether `record` is without a field that all the records among `siblings` have.
pub(super) fn lacks_a_field<'p, 'a: 'p>(
    record: &Part<'_>,
    siblings: impl Iterator<Item = &'p Part<'a>>,
) -> bool {
    let records = siblings.filter(|it| it.place.commutes == Some(Sort::Record));
    let common = records
        .take(SAMPLE)
        .map(fields)
        .reduce(|all, own| &all & &own);
    common.is_some_and(|common| !common.is_subset(&fields(record)))
}

/// Its keys, or else the places of its values.
fn fields(record: &Part<'_>) -> HashSet<String> {
    let inside = |part: &Part<'_>| !matches!(part.role, Role::Token | Role::Comment);
    let mut values = record.parts().into_iter().filter(inside).collect_vec();
    while let [wrapper] = &values[..]
        && wrapper.is_nested()
        && wrapper.role != Role::Key
    {
        values = wrapper.parts().into_iter().filter(inside).collect();
    }
    let field = |(at, value): (usize, Part<'_>)| {
        let key = value.key.filter(|_| value.role == Role::Key);
        key.unwrap_or_else(|| at.to_string())
    };
    values.into_iter().enumerate().map(field).collect()
}
