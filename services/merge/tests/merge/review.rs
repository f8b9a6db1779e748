//! The review of one file.

use itertools::Itertools;
use proptest::prelude::*;
use umpire_contracts::{Finding, FindingKind, Side, Sides};
use umpire_merge::review::{ResolvedText, Rewrite, settle};
use umpire_syntax::Limits;

use super::filled;

pub(super) fn findings(path: &str, texts: [&str; 4]) -> Vec<Finding> {
    in_files(&[(path, texts)])
}

/// The findings in a merge that has these files, each as its base, target, source and result.
fn in_files(files: &[(&str, [&str; 4])]) -> Vec<Finding> {
    let resolved = |&(path, [base, target, source, result]): &(&str, [&str; 4])| ResolvedText {
        path: path.into(),
        sides: Sides {
            base,
            target,
            source,
        }
        .map(Vec::from),
        result: result.into(),
    };
    let files = files.iter().map(resolved).collect_vec();
    let rewrites = |side: Side| {
        let changed = files.iter().filter(|it| it.sides[side] != it.sides.base);
        let rewrite = |file: &ResolvedText| Rewrite {
            paths: [file.path.to_vec(), file.path.to_vec()],
            texts: [file.sides.base.clone(), file.sides[side].clone()],
        };
        changed.map(rewrite).collect()
    };
    let accounts = files
        .iter()
        .map(|it| it.review(|| None, Limits::default()).expect("a short file"));
    let reviews = settle(accounts.collect(), rewrites);
    reviews.into_iter().flat_map(|it| it.findings).collect()
}

fn review(path: &str, texts: [&str; 4]) -> Vec<(FindingKind, Option<Side>)> {
    let found = findings(path, texts).into_iter();
    found.map(|it| (it.kind, it.side)).collect()
}

/// A case is `== PATH: TITLE`, and then the file with `«base¦target¦source¦result»` where the
/// versions differ. That result must pass. Each `-> KIND: OLD → NEW` after it spoils the result,
/// which must give a finding of that kind. With several paths, `-- next` stands between the files.
#[test]
fn a_sound_resolution_passes_and_its_spoiled_copies_do_not() {
    let mut wrong = Vec::new();
    for case in include_str!("cases/reviews.txt").split("\n== ").skip(1) {
        let (heading, rest) = case.split_once('\n').expect("a heading");
        let (path, _) = heading.split_once(':').expect("a title");
        let mut pieces = rest.trim_end().split("\n-> ");
        let marked = format!("{}\n", pieces.next().expect("a file"));
        let [base, target, source] = [0, 1, 2].map(|at| filled(&marked, |it| it[at].to_owned()));
        let sound = filled(&marked, |parts| match *parts {
            [_, _, _, result] => result.to_owned(),
            _ => parts[1..].concat(),
        });
        let spoiled = pieces.map(|piece| {
            let (kind, edit) = piece.split_once(": ").expect("a kind");
            let edit = edit.replace('⏎', "\n");
            let (old, new) = edit.split_once(" →").expect("an edit");
            assert!(sound.contains(old), "{heading}: no {old:?}");
            let kind = kind_named(kind);
            let new = new.strip_prefix(' ').unwrap_or(new);
            (piece, Some(kind), sound.replacen(old, new, 1))
        });
        for (name, kind, result) in spoiled.chain([("sound", None, sound.clone())]) {
            let fault = [[&target, &source], [&source, &target]]
                .into_iter()
                .find_map(|[one, other]| {
                    let mut texts = [&base, one, other, &result].map(|it| it.split("\n-- next\n"));
                    let files = path
                        .split(' ')
                        .map(|path| (path, texts.each_mut().map(|it| it.next().expect("a file"))));
                    let found = in_files(&files.collect_vec());
                    let holds = match kind {
                        Some(kind) => found.iter().any(|it| it.kind == kind),
                        None => !found.iter().any(Finding::refuses),
                    };
                    (!holds).then(|| found.iter().map(|it| &it.detail).join("\n    "))
                });
            wrong.extend(fault.map(|found| format!("{heading}: {name}\n    {found}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn kind_named(name: &str) -> FindingKind {
    use FindingKind::*;
    let is_named = |kind: &FindingKind| format!("{kind:?}").eq_ignore_ascii_case(name);
    let mut kinds = [Markers, Syntax, Duplicate, Lost, Extra].into_iter();
    kinds.find(is_named).expect("a kind of finding")
}

/// Each case is a base, a target, a source and a result, and is tried both ways round.
fn assert_lost(is_sources_lost: bool, cases: &[(&str, [&str; 4])]) {
    for &(path, [base, target, source, result]) in cases {
        for (side, texts) in [
            (Side::Source, [base, target, source, result]),
            (Side::Target, [base, source, target, result]),
        ] {
            let mut found = review(path, texts);
            found.retain(|(kind, _)| *kind != FindingKind::Extra);
            let expected = is_sources_lost.then_some((FindingKind::Lost, Some(side)));
            assert_eq!(found, Vec::from_iter(expected), "{texts:#?}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn a_change_with_no_trace_is_lost() {
    assert_lost(true, &[
        ("a.py", ["x = a < b\n", "y = a < b\n", "x = a <= b\n", "y = a < b\n"]),
        ("a.py", ["f(1, 2)\n", "g(1, 2)\n", "f(1, 3)\n", "g(1, 2)\n"]),
        ("a.py", ["f(a, b)\n", "f(a, b, c)\n", "f(a)\n", "f(a, b, c)\n"]),
        ("a.py", ["f(a)\n", "f(a, c)\n", "g(a, b)\n", "g(a, c)\n"]),
        ("a.py", ["x = a - b\n", "x = a - b\ny = 1\n", "x = b - a\n", "x = a - b\ny = 1\n"]),
        ("a.py", ["x = a * b + c\n", "y = a * b + c\n", "x = a * (b + c)\n", "y = a * b + c\n"]),
        ("a.py", ["a()\nb()\n", "a()\nb()\nc()\n", "a()\n", "a()\nb()\nc()\n"]),
        ("a.py", ["a(x)\nb(y)\n", "a(x)\nb(y)\na(y)\nc(x)\n", "a(x)\nb(y)\nb(x)\n", "a(x)\nb(y)\na(y)\nc(x)\n"]),
        ("a.py", ["if a:\n    b()\nc()\n", "if a:\n    b()\nc()\nd()\n", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\nd()\n"]),
        ("a.toml", ["version = \"1.0.0\"\n", "version = \"1.1.0\"\n", "version = \"1.2.0\"\n", "version = \"1.1.0\"\n"]),
        ("a.py", ["ratio = 1.0\n", "ratio = 1.5\n", "ratio = 1.2\n", "ratio = 1.5\n"]),
        ("a.go", ["//go:build linux && amd64\n", "//go:build linux && amd64\n\nvar a = 1\n", "//go:build linux && arm64\n", "//go:build linux && riscv\n\nvar a = 1\n"]),
        ("a.md", ["# Notes\n", "# Notes\n- Add coupons\n", "# Notes\n- Add weights\n", "# Notes\n- Add coupons\n"]),
    ]);
}

#[test]
fn two_long_lines_are_quoted_from_where_they_differ() {
    let line =
        |last| format!("send(order, customer, address, basket, coupon, postage, weight, {last})\n");
    let [base, target, source] = [1, 2, 3].map(line);
    let found = findings("a.py", [&base, &target, &source, &target]);
    let told = "wrote `…postage, weight, 3)`, and the result has `…postage, weight, 2)`";
    assert!(found[0].detail.contains(told), "{found:?}");
}

#[test]
#[rustfmt::skip]
fn a_change_that_is_moved_reformatted_fitted_or_overtaken_is_not() {
    assert_lost(false, &[
        ("a.py", ["a = 1\nz = 9\n", "a = 1\nb = 2\nz = 9\n", "a = 1\nc = 3\nz = 9\n", "c = 3\na = 1\nb = 2\nz = 9\n"]),
        ("a.py", ["# Sends the order to the shop.\nf(a)\n", "# Sends the order to the shop.\nf(a)\ng()\n", "# Sends the order to the shop, twice.\nf(a)\n", "# Sends the order to the shop again.\nf(a)\ng()\n"]),
        ("a.js", ["f(a);\n", "f(a, b);\n", "f(a, 'c');\n", "f(\n  a,\n  b,\n  \"c\",\n)\n"]),
        ("a.py", ["f(\n a,\n **b\n)\n", "f(\n a,\n c,\n **b\n)\n", "f(a, **b)\n", "f(\n a,\n c,\n **b\n)\n"]),
        ("a.py", ["old(a, z)\n", "new(a, z)\n", "old(a, z)\nold(b, z)\n", "new(a, z)\nnew(b, z)\n"]),
        ("a.c", ["enum e {\nA = 1,\n};\n", "enum e {\nA = 1,\nB = 2,\n};\n", "enum e {\nA = 1,\nC = 2,\n};\n", "enum e {\nA = 1,\nB = 2,\nC = 3,\n};\n"]),
        ("a.toml", ["version = \"1.0.0\"\n", "version = \"1.2.0\"\n", "version = \"1.1.0\"\n", "version = \"1.2.0\"\n"]),
        ("a.py", ["from m import a\n", "from m import a, b, c\n", "from m import a, c\n", "from m import a, b, c\n"]),
        ("a.py", ["a = 1\n", "a = 1\nb = 2\n", "a = 1\nc = 3\n", "\u{feff}a = 1\r\nb = 2\r\nc = 3"]),
        ("a.md", ["<<<<<<< x\n", "<<<<<<< x\nOne\n", "<<<<<<< x\nTwo\n=======\n", "<<<<<<< x\nOne\nTwo\n=======\n"]),
    ]);
}

/// What a side does at one of the base's definitions.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Deed {
    Edit,
    Delete,
    Add,
}

/// A language's way to write a file, and one definition in it.
const FORMS: [(&str, &str, &str); 4] = [
    ("a.py", "@", "def NAME(x):\n    return x + VALUE\n\n"),
    ("a.rs", "@", "fn NAME(x: u32) -> u32 {\n    x + VALUE\n}\n"),
    ("a.json", "{\n@  \"last\": 0\n}\n", "  \"NAME\": VALUE,\n"),
    ("a.txt", "@", "NAME takes VALUE\n"),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// At each definition one side, or each, does something. The good result has every deed.
    #[test]
    fn a_whole_resolution_passes_and_every_spoiled_one_is_caught(
        (path, frame, form) in prop::sample::select(&FORMS[..]),
        deeds in prop::collection::vec(
            (0..6usize, prop::sample::select(&Side::BOTH[..]), prop::sample::select(vec![Deed::Edit, Deed::Delete, Deed::Add])),
            1..8,
        ),
        spoiled in any::<prop::sample::Index>(),
    ) {
        let mut deeds = deeds;
        deeds.sort_by_key(|(at, side, deed)| (*at, *deed == Deed::Add, *side as u8));
        deeds.dedup_by(|a, b| a.0 == b.0 && a.2 != Deed::Add && b.2 != Deed::Add);
        let file = |is_done: &dyn Fn(usize, Side) -> bool| {
            let define = |name: String, value: usize| form.replace("NAME", &name).replace("VALUE", &value.to_string());
            let mut text = String::new();
            for at in 0..6 {
                let done = deeds.iter().enumerate().filter(|(n, it)| it.0 == at && is_done(*n, it.1));
                let (mut own, mut added) = (define(format!("old_{at}"), 10 + at), String::new());
                for (n, (_, _, deed)) in done {
                    match deed {
                        Deed::Edit => own = define(format!("old_{at}"), 100 + n),
                        Deed::Delete => own.clear(),
                        Deed::Add => added += &define(format!("new_{n}"), 200 + n),
                    }
                }
                text += &(own + &added);
            }
            frame.replace('@', &text)
        };
        let [base, target, source] = [None, Some(Side::Target), Some(Side::Source)].map(|own| file(&|_, side| Some(side) == own));
        let found = |result: &str| review(path, [&base, &target, &source, result]);
        let whole = file(&|_, _| true);
        prop_assert_eq!(found(&whole), []);

        let spoiled = spoiled.index(deeds.len());
        let loser = deeds[spoiled].1;
        let lost = (FindingKind::Lost, Some(loser));
        for result in [file(&|n, _| n != spoiled), file(&|_, side| side != loser)] {
            let found = found(&result);
            prop_assert!(!found.is_empty() && found.iter().all(|it| *it == lost), "{found:?} in {result}");
        }
        let marked = format!("<<<<<<< HEAD\n{target}=======\n{source}>>>>>>> source\n");
        prop_assert_eq!(found(&marked), [(FindingKind::Markers, None)]);
    }
}

#[test]
fn a_generated_file_has_a_sides_lines_only_in_their_place() {
    let has_lines = |result: &str| {
        let [base, target, source] =
            ["a\nx\nb\nc\nd\n", result, "a\nx\nb\nc\nx\nd\n"].map(Vec::from);
        let file = ResolvedText {
            path: "Cargo.lock".into(),
            sides: Sides {
                base,
                target,
                source,
            },
            result: result.into(),
        };
        file.has_lines_of(Side::Source)
    };
    assert!(has_lines("new\na\nx\nb\nc\nx\nd\n"));
    assert!(!has_lines("x\na\nx\nb\nc\nd\n"));
}
