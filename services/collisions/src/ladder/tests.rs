use proptest::prelude::*;
use umpire_contracts::ladder::TouchedSymbols;

use super::*;

fn touch(path: &str, hunks: Option<(u32, u32)>, names: &str, uses: Option<&str>) -> Touch {
    let list = |names: &str| names.split_whitespace().map(String::from).collect_vec();
    Touch {
        path: path.to_owned(),
        artifact_type: None,
        hunks: hunks.map(|(start, end)| vec![Lines { start, end }]),
        changed_scenarios: Some(list(names)),
        symbols: uses.map(|uses| TouchedSymbols {
            produced: list(names),
            consumed: list(uses),
        }),
    }
}

fn input(x: Vec<Touch>, y: Vec<Touch>) -> LadderInput {
    let [x, y] = [x, y].map(|files| Mission {
        mission: "m".to_owned(),
        files,
    });
    LadderInput {
        v: None,
        node: "shop/cart".to_owned(),
        x,
        y,
        degrees: None,
        shared_thin_threshold: None,
    }
}

#[test]
fn each_file_stops_at_the_first_rung_that_can_tell() {
    use Reason::*;
    let (early, late, wide) = (Some((1, 5)), Some((6, 9)), Some((5, 9)));
    for (path, x, y, expected) in [
        ("a.md", (early, "", None), (late, "", None), DisjointHunks),
        ("a.md", (early, "", None), (wide, "", None), NoAnchor),
        ("a.md", (early, "", None), (None, "", None), NoAnchor),
        (
            "a.feature",
            (None, "a", None),
            (None, "b", None),
            DisjointScenarios,
        ),
        (
            "a.FEATURE",
            (None, "a b", None),
            (None, "b", None),
            SameScenario,
        ),
        ("a.feature", (None, "", None), (None, "b", None), NoAnchor),
        (
            "a.ts",
            (None, "a", Some("c")),
            (None, "b", Some("c")),
            DisjointSymbols,
        ),
        (
            "a.kt",
            (None, "a", Some("b")),
            (None, "a b", Some("")),
            SymbolWaw,
        ),
        (
            "a.ts",
            (None, "a", Some("b")),
            (None, "b", Some("")),
            SymbolRaw,
        ),
        (
            "a.ts",
            (None, "a", Some("")),
            (None, "b", None),
            SymbolRungDeferred,
        ),
    ] {
        let [x, y] = [x, y].map(|(hunks, names, uses)| touch(path, hunks, names, uses));
        assert_eq!(
            [descend(path, &x, &y), descend(path, &y, &x)],
            [expected; 2]
        );
    }
}

#[test]
fn a_component_descends_to_its_scripts_symbols_and_its_markup_is_one() {
    let before = "<script>\nfunction open() {}\nfunction shut() {}\n</script>\n<p>\nuse one\nuse two\n</p>\n";
    let edit = |(at, line): (u32, &str)| {
        let mut lines = before.lines().collect_vec();
        lines[at as usize] = line;
        let (old, new) = (at..at + 1, at..at + 1);
        touch::Revision {
            before: before.into(),
            after: lines.join("\n").into(),
            hunks: vec![touch::Hunk { old, new }],
            since_common_base: Vec::new(),
        }
    };
    let open = (1, "function open() { a(); }");
    for (x, y, expected) in [
        (
            open,
            (2, "function shut() { b(); }"),
            Reason::DisjointSymbols,
        ),
        (open, (2, "function shut() { open(); }"), Reason::SymbolRaw),
        ((5, "use three"), (6, "use four"), Reason::SymbolWaw),
    ] {
        for path in ["a.vue", "a.svelte", "a.html"] {
            let limits = umpire_syntax::Limits::default();
            let [x, y] = touch::of_revisions(path, [&edit(x), &edit(y)], limits);
            assert_eq!(descend(path, &x, &y), expected, "{path}");
        }
    }
}

#[test]
fn missions_with_no_shared_file_are_soft_with_high_confidence() {
    let [x, y] = ["a.ts", "b.ts"].map(|path| vec![touch(path, None, "", None)]);
    let verdict = classify(&input(x, y)).unwrap();
    assert_eq!(
        (verdict.collision, verdict.rung, verdict.confidence),
        (Hardness::Soft, Rung::File, Confidence::High)
    );
}

#[test]
fn the_decisive_rung_is_the_deepest_among_the_files_that_agree() {
    let side = |name| {
        vec![
            touch("z.ts", None, name, Some("")),
            touch("a.feature", None, "s", None),
        ]
    };
    let mut input = input(side("x"), side("y"));
    input.degrees = Some([("z.ts".to_owned(), 3)].into());
    let verdict = classify(&input).unwrap();
    assert_eq!(
        (verdict.collision, verdict.rung),
        (Hardness::Hard, Rung::Semantic)
    );
    assert_eq!(verdict.shared_files[0].path, "a.feature");
    assert_eq!(verdict.smells, ["z.ts"]);
}

#[test]
fn a_backward_range_is_refused_by_its_field() {
    let error = classify(&input(vec![], vec![touch("a", Some((2, 1)), "", None)])).unwrap_err();
    assert_eq!(error.to_string(), "y.files[0].hunks[0]: start is after end");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_sweep_agrees_with_comparing_every_pair(
        sides in prop::array::uniform2(prop::collection::vec((0..60u32, 0..6u32), 0..5))
    ) {
        let lines = |(start, length)| Lines { start, end: start + length };
        let [x, y] = sides.map(|side| side.into_iter().map(lines).collect_vec());
        let apart = |a: &Lines| y.iter().all(|b| a.end < b.start || b.end < a.start);
        prop_assert_eq!(are_disjoint(&x, &y), x.iter().all(apart));
    }
}
