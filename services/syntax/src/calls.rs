//! A function and its calls, by their words alone. This needs no grammar, and so holds to what
//! is written alike in most languages: lists in brackets, and bodies that are indented.

use std::ops::Range;

use bstr::ByteSlice;
use itertools::Itertools;

use crate::outline::words::{Class, Word, places_of, words};
use crate::sketch::{indent, is_comment};
use crate::symbols::tuples::{closed, items};
use crate::wildcard::lists;

const DEFINERS: &str =
    "def defp defmacro fn fun func function macro method mixin proc procedure sub";
const CONTROLS: &str = "if else elif elsif unless for foreach while until switch case when match
    with catch try return yield await new throw";
/// How far a head is looked for above a line, and a pattern below a call, in lines.
const REACH: [usize; 2] = [300, 8];

/// Items without their spaces.
type List = Vec<Vec<u8>>;

/// All that a file defines under one name.
#[derive(Default, PartialEq, Eq)]
pub struct Function {
    parameters: Vec<List>,
    results: Vec<List>,
}

/// A use of a function's name that does not define it.
pub struct Call<'t> {
    file: &'t [u8],
    /// The name, with its arguments if they are in brackets.
    pub range: Range<usize>,
    arguments: List,
}

impl Function {
    /// The name of the innermost function that has the line at `offset`.
    pub fn name_at(file: &[u8], offset: usize) -> Option<&[u8]> {
        let lines = file[..line_at(file, offset).end].lines().rev();
        let mut depth = usize::MAX;
        let mut outer = lines.take(REACH[0]).filter(|line| {
            // The bracket that closes a list of parameters may be as far out as its head.
            let own = indent(line) + usize::from(line.trim_ascii().starts_with(b")"));
            let is_outer = own < depth && !line.trim_ascii().is_empty();
            depth = if is_outer { own } else { depth };
            is_outer
        });
        outer.find_map(defined)
    }

    pub fn of(file: &[u8], name: &[u8]) -> Function {
        let mut function = Function::default();
        for (list, body) in Function::texts(file, name) {
            // A method's receiver is not among the arguments.
            let is_receiver = |it: &Vec<u8>| lists("self &self &mutself cls", it);
            let passed = |all: List| all.into_iter().skip_while(is_receiver).collect();
            function.parameters.extend(items(list).map(passed));
            function.results.extend(body.lines().filter_map(returned));
        }
        function
    }

    /// Of each definition of `name`: its parameters in their brackets, and all after those.
    pub fn texts<'t>(file: &'t [u8], name: &'t [u8]) -> impl Iterator<Item = (&'t [u8], &'t [u8])> {
        let heads = places_of(name, file).filter(|it| is_head(file, it));
        heads.map(|place| {
            let (depth, rest) = (
                indent(&file[line_at(file, place.start)]),
                &file[place.end..],
            );
            let (list, rest) = rest.split_at(closed(rest).unwrap_or(0));
            let lines = rest.lines_with_terminator().enumerate();
            let own = lines.take_while(|&(at, line)| {
                at == 0 || indent(line) > depth || matches!(line.trim_ascii(), [] | [b'{'])
            });
            (list, &rest[..own.map(|it| it.1.len()).sum()])
        })
    }

    /// Whether a parameter that `call` fills by its place has another place in `now`.
    pub fn is_reordered_for(&self, call: &Call<'_>, now: &Function) -> bool {
        let ([old], [new]) = (&self.parameters[..], &now.parameters[..]) else {
            return false;
        };
        let is_named = |argument: &[u8]| {
            let words = words(argument).take(3).collect_vec();
            matches!(&words[..], [name, sign, next]
                if name.class == Class::Name && next.text != b":" && sign.text != b"=="
                    && b":=".contains(&sign.text[0]))
        };
        let placed = call.arguments.iter().take_while(|it| !is_named(it));
        let mut filled = old.iter().take(placed.count()).enumerate();
        filled.any(|(at, it)| new.get(at) != Some(it) && new.contains(it))
    }

    /// How many values `now` returns, where `call` takes apart a number that it returns no more.
    pub fn outgrows(&self, call: &Call<'_>, now: &Function) -> Option<usize> {
        let taken = call.patterns().map(|it| it.len()).collect_vec();
        let gone = (self.results.iter())
            .filter(|it| it.len() > 1 && taken.contains(&it.len()) && !now.results.contains(it));
        let new = now.results.iter().filter(|it| !self.results.contains(it));
        // Lists that start alike are versions of one result.
        let (_, new) = gone.cartesian_product(new).find(|(old, new)| {
            let mut heirs = now.results.iter().filter(|it| it[0] == old[0]);
            old.iter().any(|it| new.contains(it)) && heirs.all(|it| it.len() != old.len())
        })?;
        Some(new.len()).filter(|length| !taken.contains(length))
    }
}

impl<'t> Call<'t> {
    pub fn all(file: &'t [u8], name: &'t [u8]) -> impl Iterator<Item = Call<'t>> {
        let is_call =
            |it: &Range<usize>| !is_head(file, it) && !is_comment(&file[line_at(file, it.start)]);
        places_of(name, file).filter(is_call).map(|place| {
            let rest = &file[place.end..];
            let list = &rest[..closed(rest).unwrap_or(0)];
            Call {
                file,
                range: place.start..place.end + list.len(),
                arguments: items(list).unwrap_or_default(),
            }
        })
    }

    pub fn text(&self) -> &'t [u8] {
        &self.file[self.range.clone()]
    }

    /// What its result is assigned to, or the arms that it is matched with.
    fn patterns(&self) -> impl Iterator<Item = List> {
        let line = line_at(self.file, self.range.start);
        let (before, depth) = (
            &self.file[line.start..self.range.start],
            indent(&self.file[line.clone()]),
        );
        let below = self.file[line.end..].lines().skip(1).take(REACH[1]);
        let arms =
            below.take_while(move |it| indent(it) > depth || it.trim_ascii().starts_with(b"|"));
        let left = |line: &'t [u8], signs: &str| {
            let sign = words(line).find(|it| lists(signs, it.text))?;
            let left = line[..sign.range.start].trim_ascii_end();
            tuple(&left[left.find_byteset("([{").unwrap_or(0)..])
        };
        let arms = arms.filter_map(move |it| left(it, "-> =>"));
        left(before, "= <-").into_iter().chain(arms)
    }
}

fn line_at(file: &[u8], offset: usize) -> Range<usize> {
    let start = file[..offset].rfind_byte(b'\n').map_or(0, |at| at + 1);
    start
        ..file[offset..]
            .find_byte(b'\n')
            .map_or(file.len(), |at| offset + at)
}

fn is_head(file: &[u8], name: &Range<usize>) -> bool {
    defined(&file[line_at(file, name.start)])
        .is_some_and(|it| std::ptr::eq(it, &file[name.clone()]))
}

/// The name of the function that `line` begins.
fn defined(line: &[u8]) -> Option<&[u8]> {
    const LONGEST_HEAD: usize = 60;
    let all = words(line).take(LONGEST_HEAD).collect_vec();
    let says = |word: &Word<'_>, list| lists(list, &word.text.to_ascii_lowercase());
    let sign = all.iter().position(|it| lists("= -> <-", it.text));
    let head = &all[..sign.unwrap_or(all.len())];
    let bracket = |at: usize| all.get(at + 1).filter(|it| it.text == b"(");
    let is_name = |&at: &usize| {
        let leads_on = all.get(at + 1).is_some_and(|it| it.text == b".");
        head[at].class == Class::Name
            && !says(&head[at], DEFINERS)
            && !says(&head[at], "let")
            && !leads_on
    };
    let names = || (0..head.len()).filter(is_name);
    let at = names()
        .find(|&at| bracket(at).is_some())
        .or(names().next())?;
    let is_declared = head[..at].iter().any(|it| says(it, DEFINERS));
    let opens_block =
        bracket(at).is_some() && line.trim_ascii_end().ends_with(b"{") && !line.contains_str("=>");
    // As in `name(a) ->` and `let name a =`.
    let is_equation = indent(line) == 0
        && head[..at].iter().all(|it| it.text == b"let")
        && sign.is_some_and(|sign| match bracket(at) {
            Some(_) => all[sign - 1].text == b")",
            None => sign > at + 1 && head.iter().all(|it| it.class == Class::Name),
        });
    let opens_body = opens_block || is_equation;
    let is_head = is_declared || opens_body && !head[..=at].iter().any(|it| says(it, CONTROLS));
    (is_head && !is_comment(line)).then_some(head[at].text)
}

/// The values that a line of a body may hand back.
fn returned(line: &[u8]) -> Option<List> {
    let line = line.trim_ascii().trim_end_with(|it| it == ';' || it == '.');
    let last = ["-> ", "=> ", "do: ", "= "]
        .iter()
        .find_map(|it| line.rsplit_once_str(it));
    let line = last.map_or(line, |it| it.1);
    match line.strip_prefix(b"return ") {
        Some(values) => tuple(values.trim_start_with(|it| it == '.')),
        None => tuple(line).filter(|_| matches!(line, [b'(' | b'{', .., b')' | b'}'])),
    }
}

/// A tuple may be in braces.
fn tuple(text: &[u8]) -> Option<List> {
    items(&text.replace("{", "(").replace("}", ")"))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "f", "f(", "def f(", "let ", "(", ")", "{", "}", "<", ">", "a", "b", ", ", " = ", " -> ",
        "return ", "\n", "\n  ", "\r\n", "'", "é",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_function_that_is_as_it_was_suits_every_call(
            pieces in prop::collection::vec(prop::sample::select(PIECES), 0..40),
        ) {
            let text = pieces.concat().into_bytes();
            let function = Function::of(&text, b"f");
            for call in Call::all(&text, b"f") {
                prop_assert!(!function.is_reordered_for(&call, &function));
                prop_assert_eq!(function.outgrows(&call, &function), None);
            }
            for name in (0..=text.len()).filter_map(|at| Function::name_at(&text, at)) {
                prop_assert!(text.contains_str(name));
            }
        }
    }
}
