//! The value of a part that is a whole number.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// A negative one is in two's complement.
    pub value: u128,
    /// It is a tag, a discriminant or a flag bit, as against a quantity that may be one.
    pub identifies: bool,
}

/// The value of a whole number, or of a code such as `ADR-7`.
pub(super) fn numbered(text: &str) -> Option<Number> {
    number(text.as_bytes()).or_else(|| of_series(text.as_bytes()))
}

/// The value of a string that ends in a number, such as `"E103"`. Any string of an enum's variant
/// `identifies` it.
pub(super) fn code(text: &[u8], identifies: bool) -> Option<Number> {
    let [b'"' | b'\'', inside @ .., b'"' | b'\''] = text else {
        return None;
    };
    let value = digest(inside);
    match identifies {
        true => Some(Number { value, identifies }),
        false => of_series(inside).filter(|_| !inside.contains(&b' ')),
    }
}

/// Codes that start alike are a series.
fn of_series(text: &[u8]) -> Option<Number> {
    let stem = text.trim_end_with(|it| it.is_ascii_digit());
    let digits: u32 = text[stem.len()..].to_str().ok()?.parse().ok()?;
    stem.iter()
        .all(|it| it.is_ascii_alphabetic() || b"-_ #".contains(it))
        .then_some(Number {
            value: digest(stem) | u128::from(digits),
            identifies: false,
        })
}

/// Leaves the low bits to a number.
fn digest(text: &[u8]) -> u128 {
    u128::from(BuildHasherDefault::<DefaultHasher>::default().hash_one(text)) << 40
}

/// The value of a whole number or a shifted one, in any base, with any suffix or parentheses.
pub(super) fn number(text: &[u8]) -> Option<Number> {
    let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || b"()_-+".contains(byte);
    (text.iter().find(|it| !is_filler(it))).filter(|it| it.is_ascii_digit())?;
    let text: String = text
        .chars()
        .filter(|c| !c.is_whitespace() && !"()_".contains(*c))
        .collect();
    let text = text
        .split("/*")
        .next()?
        .split("//")
        .next()?
        .to_ascii_lowercase();
    let whole = |text: &str| {
        let (is_negative, text) = text
            .strip_prefix('-')
            .map_or((false, text), |rest| (true, rest));
        let (radix, digits) = [(16, "0x"), (2, "0b"), (8, "0o"), (10, "")]
            .into_iter()
            .find_map(|(radix, prefix)| Some((radix, text.strip_prefix(prefix)?)))?;
        let size = u128::from_str_radix(digits.split(['u', 'l', 'i']).next()?, radix).ok()?;
        Some(if is_negative {
            size.wrapping_neg()
        } else {
            size
        })
    };
    match text.split_once("<<") {
        Some((one, by)) => Some(Number {
            value: whole(one)?.checked_shl(whole(by)?.try_into().ok()?)?,
            identifies: true,
        }),
        None => Some(Number {
            value: whole(&text)?,
            identifies: false,
        }),
    }
}
