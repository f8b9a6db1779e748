//! What the words of one side's changed lines suggest. That only decides what is worth parsing.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

use bstr::{BString, ByteSlice};
use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use umpire_syntax::Format;

/// What one side did to one file.
pub(super) struct Edit {
    format: Format,
    pub runs: Vec<Run>,
    /// The names whose definition seems to be gone, or to have another shape, each with the lines
    /// of the old text that had it, from 0.
    pub disturbed: BTreeMap<BString, Vec<usize>>,
    /// The same, of the functions inside functions.
    pub reshaped_inside: BTreeSet<BString>,
    /// The added lines that could define something for another function to use.
    outer: Vec<u8>,
}

/// Changed lines, by their bytes in the two texts.
pub(super) struct Run {
    pub before: Range<usize>,
    pub after: Range<usize>,
    /// Whether any of the old ones was outside every function.
    pub is_outer: bool,
    /// The new ones without block comments, and the names that they spell in another way, as a
    /// template may.
    code: Vec<u8>,
}

/// A text's lines, with those inside a block comment blank.
struct Lines<'a> {
    format: Format,
    all: Vec<&'a [u8]>,
    starts: Vec<usize>,
    text: &'a [u8],
    /// The first line of each paragraph that starts at the margin, and its functions once they are
    /// asked for.
    paragraphs: Vec<(usize, OnceCell<Vec<Range<usize>>>)>,
}

impl Edit {
    /// Every definition in a file that `is_moved` has left its place.
    pub(super) fn between(format: Format, before: &[u8], after: &[u8], is_moved: bool) -> Edit {
        let (old, new) = (Lines::of(format, before), Lines::of(format, after));
        let (mut runs, mut lost, mut gained, mut disturbed) = (vec![], vec![], vec![], vec![]);
        let mut inner = Vec::new();
        let commas = |lines: &[&[u8]]| lines.iter().flat_map(|it| it.find_iter(",")).count();
        for hunk in Diff::compute(Algorithm::Myers, &InternedInput::new(before, after)).hunks() {
            let [removed, added] =
                [hunk.before, hunk.after].map(|it| it.start as usize..it.end as usize);
            let changed = [&old.all[removed.clone()], &new.all[added.clone()]];
            let mut code = changed[1].concat();
            let respelled = format.language().map(|it| it.respelled(&code));
            code.extend(
                respelled
                    .iter()
                    .flatten()
                    .flat_map(|it| "\n".bytes().chain(it.bytes())),
            );
            runs.push(Run {
                before: old.bytes(&removed),
                after: new.bytes(&added),
                is_outer: old.outer(removed.clone()).next().is_some(),
                code,
            });
            let above = &old.all[..removed.start];
            let number = |line: &[u8]| above.iter().rposition(|it| std::ptr::eq(*it, line));
            for lines in changed {
                match old.is_in_function(removed.start) {
                    true => inner.extend(format.header_of(lines, above)),
                    false => disturbed.extend(format.header_of(lines, above).and_then(number)),
                }
                if commas(changed[0]) != commas(changed[1]) {
                    disturbed.extend(format.returning(lines, above).into_iter().flat_map(number));
                }
            }
            let inside = removed.clone().filter(|&at| old.is_in_function(at));
            inner.extend(inside.map(|at| old.all[at]));
            lost.extend(old.outer(removed));
            gained.extend(new.outer(added).map(|at| new.all[at]));
        }
        disturbed.extend(lost.iter().filter(|&&at| format.opens_a_shape(old.all[at])));
        let defined = |lines: &[&[u8]]| {
            let names = lines.iter().flat_map(|line| format.defined(line));
            names.map(BString::from).collect_vec()
        };
        let placed = |at: usize| defined(&[old.all[at]]).into_iter().map(move |it| (it, at));
        let mut disturbed = disturbed.into_iter().flat_map(placed).collect_vec();
        if !lost.is_empty() {
            let gained = defined(&gained).into_iter().counts();
            let lost = lost.into_iter().flat_map(placed).collect_vec();
            let counts = lost.iter().map(|it| &it.0).counts();
            let fewer = lost
                .iter()
                .filter(|it| counts.get(&it.0) > gained.get(&it.0));
            disturbed.extend(fewer.cloned());
        }
        if is_moved || disturbed.iter().any(|it| format.is_constructor(&it.0)) {
            let all = old.outer(0..old.all.len());
            let shaken = all.filter(|&at| is_moved || format.opens_a_class(old.all[at]));
            disturbed.extend(shaken.flat_map(placed));
        }
        inner.retain(|line| format.opens_a_function(line));
        Edit {
            format,
            reshaped_inside: defined(&inner).into_iter().collect(),
            runs,
            disturbed: BTreeMap::from_iter(disturbed.into_iter().unique().into_group_map()),
            outer: gained.concat(),
        }
    }

    /// The names on a run's new lines.
    pub(super) fn used_in<'r>(&self, run: &'r Run) -> impl Iterator<Item = &'r [u8]> + use<'r> {
        let format = self.format;
        run.code.lines().flat_map(move |line| format.names(line))
    }

    /// The names on all new lines.
    pub(super) fn used(&self) -> impl Iterator<Item = &[u8]> {
        self.runs.iter().flat_map(|run| self.used_in(run))
    }

    pub(super) fn uses(&self, name: &[u8]) -> bool {
        let mut runs = self.runs.iter().filter(|run| run.code.contains_str(name));
        runs.any(|run| self.used_in(run).contains(&name))
    }

    /// Whether a new line has the text, which is in lower case, in any case.
    pub(super) fn mentions(&self, text: &str) -> bool {
        (self.runs.iter()).any(|run| run.code.to_ascii_lowercase().contains_str(text))
    }

    /// The names that a run had in `before`, and has no more.
    pub(super) fn dropped<'t>(&self, run: &Run, before: &'t [u8]) -> Vec<&'t [u8]> {
        let old = before[run.before.clone()].lines();
        let mut names = old.flat_map(|line| self.format.names(line)).collect_vec();
        if !names.is_empty() {
            let kept: HashSet<&[u8]> = self.used_in(run).collect();
            names.retain(|name| !kept.contains(name));
        }
        names
    }

    /// The names that it may have bound in `before`, and binds no more.
    pub(super) fn unbound<'t>(&self, run: &Run, before: &'t [u8]) -> Vec<&'t [u8]> {
        let old = before[run.before.clone()].lines();
        let mut names = old.flat_map(|line| self.format.bound(line)).collect_vec();
        let heads = |text: &[u8]| {
            text.lines()
                .filter(|it| self.format.opens_a_function(it))
                .count()
        };
        // Where functions come or go, a name may now be bound in another of them.
        if !names.is_empty() && heads(&before[run.before.clone()]) >= heads(&run.code) {
            let new = run.code.lines().flat_map(|line| self.format.bound(line));
            let kept: HashSet<&[u8]> = new.collect();
            names.retain(|name| !kept.contains(name));
        }
        names
    }

    /// The names that the new lines outside functions seem to define.
    pub(super) fn defined(&self) -> impl Iterator<Item = &[u8]> {
        self.outer.lines().flat_map(|it| self.format.defined(it))
    }

    pub(super) fn defines(&self, name: &[u8]) -> bool {
        let mut lines = self.outer.lines().filter(|line| line.contains_str(name));
        self.outer.contains_str(name) && lines.any(|it| self.format.defined(it).contains(&name))
    }
}

impl<'a> Lines<'a> {
    fn of(format: Format, text: &'a [u8]) -> Lines<'a> {
        let mut lines = Lines {
            format,
            all: Vec::new(),
            starts: vec![0],
            text,
            paragraphs: vec![Default::default()],
        };
        let (mut in_comment, mut is_after_blank) = (false, false);
        for line in text.lines_with_terminator() {
            // A label stands at the margin too, but alone.
            if is_after_blank && line[0].is_ascii_alphabetic() && line.contains(&b' ') {
                lines.paragraphs.push((lines.all.len(), OnceCell::new()));
            }
            is_after_blank = line.trim_ascii().is_empty();
            // A star goes on with a comment, but starts a line of code just as well.
            let start = line.trim_ascii_start();
            in_comment = start.starts_with(b"/*") && !line.contains_str("*/")
                || in_comment && start.starts_with(b"*");
            lines
                .starts
                .push(lines.starts[lines.all.len()] + line.len());
            lines.all.push(if in_comment { b"\n" } else { line });
        }
        lines
    }

    fn bytes(&self, run: &Range<usize>) -> Range<usize> {
        self.starts[run.start]..self.starts[run.end]
    }

    fn is_in_function(&self, line: usize) -> bool {
        let index = self.paragraphs.partition_point(|it| it.0 <= line) - 1;
        let (first, functions) = &self.paragraphs[index];
        let end = self
            .paragraphs
            .get(index + 1)
            .map_or(self.all.len(), |it| it.0);
        let whole = self.bytes(&(*first..end));
        let functions = functions.get_or_init(|| self.format.functions(&self.text[whole.clone()]));
        let at = self.starts[line] - whole.start;
        let next = functions.get(functions.partition_point(|it| it.end <= at));
        next.is_some_and(|it| it.start <= at)
    }

    /// Those of `run` that could define something for another function to use.
    fn outer(&self, run: Range<usize>) -> impl Iterator<Item = usize> {
        run.filter(|&at| !self.is_in_function(at) || self.format.may_define_members(self.all[at]))
    }
}
