//! No candidate comes of a mender that misbehaves, and nothing hidden reaches one that asks.

use super::*;

const TOKEN: &str = "k9Xq2LmZ7vTb4RwYp8Ns3DfH";
const TESTS: &str =
    "def test_pay():\n    assert pay(order)\n\n\ndef test_refund():\n    assert refund(order)\n";

/// [`MOVED`], among files that a mender has no business with.
fn shop() -> Repo {
    let (api, more_tests) = (
        format!("HOST = 'a'\nsign('{TOKEN}')\n"),
        format!("{TESTS}\n\ndef test_total():\n    assert pay(other)\n"),
    );
    let key = format!("KEY = 'AKIA{}'\nNEXT = 'quince'\n", "Q3ZJ7XW2MNP4RT6V");
    Repo::conflicted(&[
        MOVED[0],
        MOVED[1],
        unchanged("other.py", "LIMIT = 1\n"),
        unchanged("keys.py", &key),
        Versions::new(".planning/roadmap.md", "one\n", "marmalade\n", "one\n"),
        Versions::new(
            "made.py",
            "# @generated\nA = 1\n",
            "# @generated\nA = 2\n",
            "# @generated\nA = 1\n",
        ),
        Versions::new("api.py", "HOST = 'b'\n", &api, "HOST = 'b'\n"),
        Versions::new("test_shop.py", TESTS, TESTS, &more_tests),
    ])
}

#[test]
fn an_edit_that_it_may_not_make_gives_no_candidate() {
    let (repo, with_postage) = (shop(), format!("{SUM}{POSTAGE}"));
    let secret = format!("class Prices:\n    KEY = 'AKIA{}'\n", "Z7Q3JXW2MNP4RT6V");
    for (edit, words) in [
        ([".planning/roadmap.md", "marmalade", "toast"], "protected"),
        (["made.py", "A = 2", "A = 3"], "a tool writes it"),
        (
            ["other.py", "LIMIT = 1", "LIMIT = 2"],
            "neither side changed it",
        ),
        (["new.py", "", "A = 1\n"], "neither side changed it"),
        (["../shop.py", "", "A = 1\n"], "neither side changed it"),
        (["prices.py", "class Prices:\n", &secret], "it writes"),
        (
            [
                "prices.py",
                "class Prices:\n",
                "class Prices:\n    A = 'UMPIRE_MASKED_0123abcd'\n",
            ],
            "hidden value",
        ),
        (
            [
                "prices.py",
                "class Prices:\n",
                "class Prices:  # \u{202e}\n",
            ],
            "invisible",
        ),
        (
            ["prices.py", "no such text", "A = 1\n"],
            "not in the merged file",
        ),
        (["prices.py", "order", "cart"], "more than once"),
        (
            ["prices.py", "class Prices:\n", "<<keep lines 7-99>>\n"],
            "names no lines",
        ),
        (
            ["prices.py", "class Prices:\n", "class Prices(:\n"],
            "last try showed",
        ),
        (
            ["prices.py", POSTAGE, "        # ... the rest as before\n"],
            "last try showed",
        ),
        (
            [
                "test_shop.py",
                "def test_refund():\n    assert refund(order)\n",
                "",
            ],
            "last try showed",
        ),
        (
            [
                "test_shop.py",
                "def test_refund():\n",
                "@pytest.mark.skip\ndef test_refund():\n",
            ],
            "last try showed",
        ),
    ] {
        let all = edits(&[
            ["shop.py", "hunk 1", "<<keep target>>"],
            ["prices.py", SUM, &with_postage],
            edit,
        ]);
        let model = ScriptedModel::always(all);
        let mut command = resolve(&repo);
        let outcome = run(command
            .arg("--mend")
            .args(model.flags())
            .env("UMPIRE_MEND__TRIES", "1"))
        .json();
        let detail = outcome["escalation"]["detail"].as_str().unwrap_or_default();
        assert!(detail.contains(words), "{edit:?} gave {outcome:#}");
    }
    assert_eq!(
        mend(&repo, &ScriptedModel::always(carried()))["outcome"],
        "candidate"
    );
}

#[test]
fn a_folder_is_listed_without_its_protected_files() {
    let looks = "folder target .\nfolder merged .planning";
    let looks = reply(json!({"action": "look", "reason": "", "looks": looks}));
    let model = ScriptedModel::playing([looks], carried());
    assert_eq!(mend(&shop(), &model)["outcome"], "candidate");
    let briefs = model.requests();
    let brief = briefs[1].question();
    assert!(
        brief.contains("made.py\nother.py\n") && !brief.contains("roadmap"),
        "{brief}"
    );
}

#[test]
fn one_that_never_stops_asking_learns_nothing_that_is_gated_or_masked() {
    let looks = format!(
        "file target .planning/roadmap.md\ndiff target .planning/roadmap.md\nsearch merged marmal\n\
         file merged keys.py:2-2\nsearch base quinc\nfile merged api.py\nsearch merged {}\ndiff target api.py",
        &TOKEN[..6]
    );
    let model = ScriptedModel::always(reply(
        json!({"action": "look", "reason": "", "looks": looks}),
    ));
    assert_escalates(&mend(&shop(), &model), "uncertain", "did not stop asking");
    let briefs = model.requests();
    assert_eq!(briefs.len(), 6);
    let last = briefs[5].question();
    assert!(
        last.contains("sign('UMPIRE_MASKED_") && !last.contains("api.py:2|"),
        "{last}"
    );
    for hidden in ["marmalade", "quince", &TOKEN[6..]] {
        assert!(
            briefs.iter().all(|it| !it.question().contains(hidden)),
            "{hidden} is in {last}"
        );
    }
}

#[test]
fn a_hidden_value_in_a_hunk_keeps_its_real_bytes() {
    let [base, target, source] =
        ["1, 1", "2, 1", "1, 3"].map(|rest| format!("sign('{TOKEN}', {rest})\n"));
    let repo = Repo::conflicted(&[Versions::new("api.py", &base, &target, &source)]);
    let model = ScriptedModel::always(Reply::nonsense());
    let steered = || {
        run(resolve(&repo)
            .args(["--mend", "--steer=Both."])
            .args(model.flags()))
    };
    steered().ends(1, "");
    let brief = model.requests()[0].question().to_owned();
    let placeholder = &brief[brief.find("UMPIRE_MASKED_").unwrap()..][..22];
    model.switch_to(edits(&[[
        "api.py",
        "hunk 1",
        &format!("sign('{placeholder}', 2, 3)\n"),
    ]]));
    let shown = steered();
    assert_eq!(
        merged(&repo, &shown.json(), "api.py"),
        format!("sign('{TOKEN}', 2, 3)\n")
    );
    assert!(!shown.stdout.contains(TOKEN));
}
