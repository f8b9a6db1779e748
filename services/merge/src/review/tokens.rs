//! Counting tokens, whatever their order.

use bstr::ByteSlice;
use foldhash::HashMap;
use umpire_syntax::outline::{Token, Voice};

/// What tells a token from another.
pub(super) type Word<'a> = (Voice, &'a [u8]);

pub(super) fn word<'a>(token: &Token<'a>) -> Word<'a> {
    (token.voice, token.text)
}

#[derive(Default)]
pub(super) struct Counts<'a>(HashMap<Word<'a>, isize>);

impl<'a> Counts<'a> {
    pub(super) fn of(tokens: &[Token<'a>]) -> Counts<'a> {
        let mut counts = Counts::default();
        counts.add(tokens, 1);
        counts
    }

    pub(super) fn add(&mut self, tokens: &[Token<'a>], each: isize) {
        for token in tokens {
            *self.0.entry(word(token)).or_default() += each;
        }
    }

    pub(super) fn get(&self, token: &Token<'a>) -> isize {
        self.0.get(&word(token)).copied().unwrap_or(0)
    }

    pub(super) fn has(&self, token: &Token<'a>) -> bool {
        self.get(token) > 0
    }
}

/// The tokens that are left when each of `taken` has taken one like it.
pub(super) fn less<'a>(tokens: &[Token<'a>], taken: &[Token<'a>]) -> Vec<Token<'a>> {
    let common = tokens.iter().zip(taken);
    let common = common.take_while(|(one, other)| word(one) == word(other));
    let common = common.count();
    let mut taken = Counts::of(&taken[common..]);
    let is_left = |token: &&Token<'a>| match taken.0.get_mut(&word(token)) {
        Some(count @ 1..) => {
            *count -= 1;
            false
        }
        _ => true,
    };
    tokens[common..].iter().filter(is_left).copied().collect()
}

/// The tokens that both have.
pub(super) fn common<'a>(one: &[Token<'a>], other: &[Token<'a>]) -> Vec<Token<'a>> {
    less(one, &less(one, other))
}

pub(super) fn same(one: &[Token<'_>], other: &[Token<'_>]) -> bool {
    one.iter().map(word).eq(other.iter().map(word))
}

/// Whether two names are one in two styles, as `set_retries` and `Retries` are.
pub(super) fn is_restyled(one: &[u8], other: &[u8]) -> bool {
    const SHORTEST: usize = 4;
    let [one, other] = [one, other].map(|it| it.to_ascii_lowercase().replace("_", ""));
    one.len().min(other.len()) >= SHORTEST && (one.ends_with(&other) || other.ends_with(&one))
}

/// How often `name` stands in `text` as a whole word.
pub(super) fn occurrences(text: &[u8], name: &[u8]) -> usize {
    let is_letter = |at: Option<usize>| {
        let byte = at.and_then(|at| text.get(at));
        byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let is_whole = |&at: &usize| !is_letter(at.checked_sub(1)) && !is_letter(Some(at + name.len()));
    text.find_iter(name).filter(is_whole).count()
}
