//! A profile made quick to ask: by the grammar's numbers for its nodes, with patterns compiled.

use std::collections::HashMap;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use tree_sitter::Node;

use super::definition::Profile;
use super::kinds::{CONVENTIONS, Is};
use super::meaning::Meaning;
use super::names::{Kind, Names, Relation};
use crate::wildcard;

pub(crate) struct Table {
    pub profile: &'static Profile,
    pub names: &'static Names,
    /// The words that are never a name.
    pub reserved: foldhash::HashSet<&'static [u8]>,
    rules: Vec<Rule>,
    blank: Rule,
    meanings: Vec<(&'static Meaning, Patterns)>,
}

/// A meaning's regular expressions.
pub(crate) struct Patterns {
    pub text: Pattern,
    pub unless: Pattern,
    pub after: Pattern,
    pub not_under: Pattern,
}

/// Compiled when it is first used.
pub(crate) struct Pattern(&'static str, OnceLock<Regex>);

impl Patterns {
    fn of(meaning: &Meaning) -> Patterns {
        let lazy = |pattern| Pattern(pattern, OnceLock::new());
        Patterns {
            text: lazy(meaning.pattern),
            unless: lazy(meaning.unless),
            after: lazy(meaning.after),
            not_under: lazy(meaning.not_under),
        }
    }
}

impl Pattern {
    pub(crate) fn regex(&self) -> &Regex {
        self.1.get_or_init(|| compile(self.0))
    }

    /// Nothing if the meaning has no such pattern.
    pub(crate) fn is_in<'t>(&self, text: impl FnOnce() -> &'t [u8]) -> Option<bool> {
        (!self.0.is_empty()).then(|| self.regex().is_match(text()))
    }
}

/// All that a profile says about one kind of node.
#[derive(Clone, Default)]
pub(crate) struct Rule {
    /// A bit for each [`Is`].
    is: u128,
    /// A bit for each meaning that selects it.
    pub meanings: u64,
    pub defines: Option<(Kind, &'static str)>,
    pub binds: Option<&'static str>,
    pub member: Option<(&'static str, &'static str)>,
    pub call: Option<(&'static str, &'static str)>,
    pub supertypes: Option<(&'static str, Relation)>,
    pub label: Option<&'static str>,
}

impl Rule {
    #[inline]
    pub(crate) fn is(&self, what: Is) -> bool {
        self.is >> what as u8 & 1 == 1
    }
}

impl Table {
    pub(crate) fn new(profile: &'static Profile) -> Table {
        let names = profile.names.unwrap_or(&Names::NONE);
        let meanings = profile.meanings.iter().copied().flatten();
        let mut table = Table {
            profile,
            names,
            reserved: [profile.keywords.reserved, profile.keywords.also_reserved]
                .iter()
                .flat_map(|list| list.split_ascii_whitespace().map(str::as_bytes))
                .collect(),
            rules: Vec::new(),
            blank: Rule::default(),
            meanings: meanings
                .map(|meaning| (meaning, Patterns::of(meaning)))
                .collect(),
        };
        let Some(grammar) = profile.grammar() else {
            return table;
        };
        let mut kinds = Kinds::of(&grammar);
        for &(is, list) in profile.kinds.iter().copied().flatten().chain(CONVENTIONS) {
            kinds.set(list, |rule| rule.is |= 1 << is as u8);
        }
        for (index, (meaning, _)) in table.meanings.iter().enumerate() {
            kinds.set(meaning.kinds, |rule| rule.meanings |= 1 << index);
        }
        for &(kind, what, place) in names.defines {
            kinds.set(kind, |rule| rule.defines = Some((what, place)));
        }
        for &(kind, place) in names.binds {
            kinds.set(kind, |rule| rule.binds = Some(place));
        }
        for &(kind, owner, member) in names.members {
            kinds.set(kind, |rule| rule.member = Some((owner, member)));
        }
        for &(kind, callee, arguments) in names.calls {
            kinds.set(kind, |rule| rule.call = Some((callee, arguments)));
        }
        for &(kind, field, relation) in names.supertypes {
            kinds.set(kind, |rule| rule.supertypes = Some((field, relation)));
        }
        for &(kind, field) in names.labels {
            kinds.set(kind, |rule| rule.label = Some(field));
        }
        for rule in kinds.rules.iter_mut().filter(|rule| rule.is(Is::Lambda)) {
            rule.is |= 1 << Is::Scope as u8;
        }
        table.rules = kinds.rules;
        table
    }

    pub(crate) fn rule(&self, node: Node<'_>) -> &Rule {
        let found = self.rules.get(usize::from(node.kind_id()));
        found.unwrap_or(&self.blank)
    }

    pub(crate) fn is(&self, node: Node<'_>, what: Is) -> bool {
        self.rule(node).is(what)
    }

    /// A bit for each meaning of which `holds` is true.
    pub(crate) fn select(&self, holds: impl Fn(&Meaning) -> bool) -> u64 {
        let all = self.meanings.iter().enumerate();
        all.map(|(index, (meaning, _))| u64::from(holds(meaning)) << index)
            .sum()
    }

    /// The meanings with a bit in `chosen`.
    pub(crate) fn meanings(
        &self,
        chosen: u64,
    ) -> impl Iterator<Item = &(&'static Meaning, Patterns)> {
        let all = self.meanings.iter().enumerate();
        let all = all.take_while(move |(index, _)| chosen >> index != 0);
        all.filter(move |(index, _)| chosen >> index & 1 == 1)
            .map(|(_, meaning)| meaning)
    }
}

/// Patterns are over bytes, so that text in any encoding is read alike.
pub(crate) fn compile(pattern: &str) -> Regex {
    let built = RegexBuilder::new(pattern).unicode(false).build();
    built.expect("a test compiles every pattern in the profiles")
}

struct Kinds<'g> {
    /// By name, and whether that is a rule's and not a keyword's.
    numbers: HashMap<(&'g str, bool), Vec<usize>>,
    rules: Vec<Rule>,
}

impl<'g> Kinds<'g> {
    fn of(grammar: &'g tree_sitter::Language) -> Kinds<'g> {
        let count = grammar.node_kind_count();
        let mut numbers = HashMap::<_, Vec<_>>::with_capacity(count);
        for id in 0..count as u16 {
            if let Some(name) = grammar.node_kind_for_id(id) {
                let key = (name, grammar.node_kind_is_named(id));
                numbers.entry(key).or_default().push(usize::from(id));
            }
        }
        Kinds {
            numbers,
            rules: vec![Rule::default(); count],
        }
    }

    fn set(&mut self, list: &'g str, change: impl Fn(&mut Rule)) {
        for listed in list.split_ascii_whitespace() {
            let mut change = |numbers: &Vec<usize>| {
                numbers.iter().for_each(|&id| change(&mut self.rules[id]));
            };
            let name = listed.trim_matches('\'');
            if name == listed && name.contains('*') {
                let all = self.numbers.iter();
                all.filter(|((kind, is_named), _)| *is_named && wildcard::fits(name, kind))
                    .for_each(|(_, numbers)| change(numbers));
            } else if let Some(numbers) = self.numbers.get(&(name, name == listed)) {
                change(numbers);
            }
        }
    }
}
