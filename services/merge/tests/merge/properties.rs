//! What holds for any two sets of edits to a list of items, in any language.

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use umpire_contracts::{Label, Sides};
use umpire_merge::Segment;

use super::{by_rule, conflict, reachable, swapped};

/// A path, the text before the items, an item with `NAME` and `VALUE`, what goes between two
/// items, and the text after them.
type Shape = [&'static str; 5];

#[rustfmt::skip]
const SHAPES: &[Shape] = &[
    ["a.rs", "", "#[test]\nfn NAME() {\n    run(VALUE);\n}", "\n\n", "\n"],
    ["a.rs", "use shop::{", "NAME as VALUE", ", ", "};\n"],
    ["a.py", "class A:\n    \"A.\"\n", "    def NAME(self):\n        return VALUE", "\n\n", "\n"],
    ["a.py", "def run():\n    start()\n", "    NAME(VALUE)", "\n", "\n"],
    ["a.js", "const a = {\n", "  NAME: VALUE", ",\n", "\n};\n"],
    ["a.ts", "interface A {\n", "  NAME: VALUE;", "\n", "\n}\n"],
    ["a.go", "package a\n\n", "func NAME() {\n\trun(VALUE)\n}", "\n\n", "\n"],
    ["A.java", "class A {\n", "    @Test\n    void NAME() {\n        run(VALUE);\n    }", "\n\n", "\n}\n"],
    ["a.c", "", "int NAME(void) {\n    return VALUE;\n}", "\n\n", ""],
    ["a.cpp", "namespace a {\n", "int NAME() { return VALUE; }", "\n", "\n}\n"],
    ["A.cs", "\u{feff}class A\r\n{\r\n", "    int NAME => VALUE;", "\r\n", "\r\n}\r\n"],
    ["a.rb", "class A\n", "  def NAME\n    VALUE\n  end", "\n\n", "\nend\n"],
    ["a.json", "{\n", "  \"NAME\": \"VALUE\"", ",\n", "\n}"],
    ["a.yaml", "all:\n", "  NAME:\n    use: VALUE", "\n", "\n"],
    ["a.toml", "[all]\n", "NAME = \"VALUE\"", "\n", "\n"],
    ["CHANGELOG.md", "## Unreleased\n\n", "- Mend NAME, VALUE", "\n", "\n"],
    ["a.txt", "List\n", "NAME VALUE", "\n", "\n"],
];

/// What a side does at one item of the base.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Edit {
    Keep,
    Change,
    Delete,
    AddAfter,
}

#[derive(Clone, Debug)]
struct Case {
    shape: Shape,
    /// For each item of the base, the target's edit and the source's.
    edits: Vec<[Edit; 2]>,
}

impl Case {
    /// Names and values, each a word that is used nowhere else. The base's come with no `side`.
    fn items(&self, side: Option<usize>) -> Vec<[String; 2]> {
        let mut items = vec![["first".to_owned(), "always".to_owned()]];
        for (letter, edits) in ('a'..).zip(&self.edits) {
            let word = |stem: &str| format!("{stem}{letter}{}", ["t", "s"][side.unwrap_or(0)]);
            let old = [format!("name{letter}"), format!("old{letter}")];
            match side.map_or(Edit::Keep, |side| edits[side]) {
                Edit::Keep => items.push(old),
                Edit::Change => items.push([old[0].clone(), word("changed")]),
                Edit::Delete => {}
                Edit::AddAfter => items.extend([old, [word("added"), word("new")]]),
            }
        }
        items
    }

    fn texts(&self) -> Sides<String> {
        let [_, before, item, between, after] = self.shape;
        let text = |side| {
            let written =
                |[name, value]: &[String; 2]| item.replace("NAME", name).replace("VALUE", value);
            let items: Vec<String> = self.items(side).iter().map(written).collect();
            [before, &items.join(between), after].concat()
        };
        Sides {
            base: text(None),
            target: text(Some(0)),
            source: text(Some(1)),
        }
    }

    /// Whether `merged` has each word once that a side added or both kept, and none that one removed.
    fn is_held_by(&self, merged: &str) -> bool {
        let [base, target, source] = [None, Some(0), Some(1)].map(|side| self.items(side).concat());
        let words = || merged.split(|c: char| !c.is_alphabetic());
        [&base, &target, &source].into_iter().flatten().all(|word| {
            let is_wanted = !base.contains(word) || target.contains(word) && source.contains(word);
            words().filter(|found| found == word).count() == usize::from(is_wanted)
        })
    }
}

fn cases() -> impl Strategy<Value = Case> {
    let edit = || {
        use Edit::*;
        prop::sample::select(&[Keep, Keep, Keep, AddAfter, AddAfter, Change, Delete][..])
    };
    let edits = prop::collection::vec([edit(), edit()], 1..5);
    (prop::sample::select(SHAPES), edits).prop_map(|(shape, edits)| Case { shape, edits })
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn swapping_the_sides_keeps_the_rules_verdict(case in cases()) {
        let [one, other] = [case.texts(), swapped(case.texts())].map(|texts| {
            let (examined, _) = conflict(case.shape[0], texts)?;
            let lines = |text: String| {
                let mut words: Vec<String> = text.split([',', ' ', '\n', '}']).map(Into::into).collect();
                words.sort();
                words
            };
            Some(by_rule(&examined).map(lines))
        });
        prop_assert_eq!(one, other);
    }

    #[test]
    fn an_independent_result_holds_every_addition_and_deletion(case in cases()) {
        let Some((examined, _)) = conflict(case.shape[0], case.texts()) else { return Ok(()) };
        for (choices, merged) in reachable(&examined) {
            let mut chosen = examined.hunks.iter().zip(choices);
            if chosen.all(|(hunk, choice)| hunk.options[choice].label == Label::Independent) {
                prop_assert!(case.is_held_by(&merged), "{:#?}\n{merged}", case.texts());
            }
        }
    }

    #[test]
    fn whatever_a_rule_gives_holds_every_addition_and_deletion(case in cases()) {
        let ruled = conflict(case.shape[0], case.texts()).and_then(|(examined, _)| by_rule(&examined));
        if let Some(merged) = ruled {
            prop_assert!(case.is_held_by(&merged), "{:#?}\n{merged}", case.texts());
        }
    }

    #[test]
    fn bytes_outside_the_hunks_are_unchanged(case in cases()) {
        let Some((examined, segments)) = conflict(case.shape[0], case.texts()) else { return Ok(()) };
        for (_, merged) in reachable(&examined) {
            let mut rest = merged.as_bytes();
            for (index, segment) in segments.iter().enumerate() {
                let Segment::Merged(text) = segment else { continue };
                let found = rest.find(text).filter(|&at| index > 0 || at == 0);
                prop_assert!(found.is_some(), "{:?} is not in\n{merged}", text.as_bstr());
                prop_assert!(index + 1 < segments.len() || rest.ends_with(text), "{merged}");
                rest = &rest[found.unwrap_or(0) + text.len()..];
            }
        }
    }
}
