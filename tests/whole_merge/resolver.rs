//! Mending by the operator's own command.

use std::fs;

use umpire_testkit::repo::CLASH;

use super::*;

const CARRIES: &str = r"sed -i '/^<<<<<<</,/^>>>>>>>/d' shop.py && sed -i '3a\        amount += order.postage' prices.py";
const DROPS: &str = "echo 'ATTEMPTS = 1' > retry.py";
/// Gives a reason for the loss that the brief names.
const EXCUSES: &str = r#"id=$(sed -n 's/^### \(.*\), lost, at.*/\1/p'); printf '{"why": {"%s": "Five is too many."}}' "$id" > "$UMPIRE_REPLY""#;

fn resolved(repo: &Repo, resolver: &str, variables: &[(&str, &str)]) -> Value {
    run(resolve(repo)
        .arg("--resolver")
        .arg(resolver)
        .envs(variables.iter().copied()))
    .json()
}

#[test]
fn it_gets_the_brief_and_a_marked_checkout_but_no_keys() {
    let repo = Repo::conflicted(&MOVED);
    let seen = repo.path().join(".git/seen");
    let resolver = format!(
        "{{ cat - shop.py; env; }} > '{}' && {CARRIES}",
        seen.display()
    );
    let variables = [
        ("FORGE_TOKEN", "quince"),
        ("AGENT_KEY", "plum"),
        ("UMPIRE_MEND__PASS_ENV", "['AGENT_KEY']"),
    ];
    let outcome = resolved(&repo, &resolver, &variables);
    assert!(merged(&repo, &outcome, "prices.py").contains(POSTAGE));
    assert_eq!(
        outcome["candidate"]["resolved_by"],
        "the operator's resolver"
    );
    assert_eq!(outcome["candidate"]["mended"][0]["new"], POSTAGE);
    let seen = fs::read_to_string(seen).unwrap();
    for words in [
        "## Open hunks",
        "to prices.py",
        "\n<<<<<<< target, hunk 1\n",
        "AGENT_KEY=plum",
    ] {
        assert!(seen.contains(words), "no {words:?} in {seen}");
    }
    assert!(!seen.contains("quince"));
}

#[test]
fn a_failure_a_question_or_a_stray_edit_escalates() {
    let repo = Repo::conflicted(&[
        MOVED[0],
        MOVED[1],
        unchanged("other.py", "A = 1\n"),
        unchanged(".env", "A=1\n"),
    ]);
    let then = |more: &str| format!("{CARRIES} && {more}");
    for (resolver, words) in [
        (then("echo stuck; exit 3"), "stuck"),
        (then("sleep 30"), "did not end within"),
        ("true".to_owned(), "marker"),
        ("./mend".to_owned(), "needs its full path"),
        (then("echo A=2 > .env"), ".env may not be changed"),
        (then("rm other.py"), "other.py may not be changed"),
        (then("touch notes.md"), "notes.md may not be changed"),
        (
            then("rm prices.py && ln -s /etc/passwd prices.py"),
            "regular file",
        ),
        (then("echo '{' > \"$UMPIRE_REPLY\""), "not JSON"),
    ] {
        let limits = [
            ("UMPIRE_MEND__TRIES", "1"),
            (
                "UMPIRE_MEND__TIMEOUT",
                if resolver.contains("sleep") {
                    "1s"
                } else {
                    "1m"
                },
            ),
        ];
        let outcome = resolved(&repo, &resolver, &limits);
        let detail = outcome["escalation"]["detail"].as_str().unwrap_or_default();
        assert!(detail.contains(words), "{resolver} gave {outcome:#}");
    }
    let asks = r#"echo '{"question": "Is postage due?"}' > "$UMPIRE_REPLY""#;
    assert_eq!(
        resolved(&repo, asks, &[])["escalation"]["question"],
        "Is postage due?"
    );
}

#[test]
fn with_no_model_a_loss_stands_unless_the_owner_steered_or_the_operator_trusts_reasons() {
    let (repo, resolver) = (Repo::conflicted(&[CLASH]), format!("{DROPS}; {EXCUSES}"));
    assert_escalates(&resolved(&repo, &resolver, &[]), "clash", "last try showed");
    let trusted = [("UMPIRE_MEND__TRUST_REASONS", "true")];
    assert_eq!(
        resolved(&repo, &resolver, &trusted)["findings"][0]["excused"],
        "Five is too many."
    );
    assert_eq!(resolved(&repo, DROPS, &trusted)["outcome"], "escalation");
    run(resolve(&repo).args(["--resolver", DROPS, "--steer=One is enough."]))
        .ends(0, "One is enough.");

    let model = ScriptedModel::always(Reply::nonsense());
    run(resolve(&repo)
        .args(["--resolver", &resolver])
        .args(model.flags()))
    .ends(0, "Five is too many.");
    assert_eq!((model.calls(), model.second_looks().len()), (0, 1));
}

#[test]
fn a_later_try_starts_afresh_and_is_told_what_was_wrong() {
    let repo = Repo::conflicted(&MOVED);
    let log = repo.path().join(".git/briefs");
    let resolver = format!(
        "cat >> '{}'; grep -q '^<<<<<<<' shop.py && {CARRIES}",
        log.display()
    );
    let tests = [
        "--resolver",
        &resolver,
        "--test",
        "echo postage is doubled; false",
    ];
    let outcome = run(resolve(&repo).args(tests).env("UMPIRE_MEND__TRIES", "2")).json();
    assert_escalates(&outcome, "tests_failed", "postage is doubled");
    let briefs = fs::read_to_string(log).unwrap();
    assert_eq!(briefs.matches("## Open hunks").count(), 2);
    assert!(
        briefs.contains(">postage is doubled") && briefs.contains("## Your last try"),
        "{briefs}"
    );
}

#[test]
fn the_commit_that_git_makes_of_a_mend_says_who_wrote_it() {
    for (start, command) in [
        (
            &["merge", "source"][..],
            &["resolve", "--apply", "--continue"][..],
        ),
        (
            &["merge", "--squash", "source"],
            &["resolve", "--apply", "--continue"],
        ),
        (
            &["cherry-pick", "source"],
            &["resolve", "--apply", "--continue"],
        ),
        (&["switch", "source"], &["rebase", "target"]),
    ] {
        let repo = Repo::conflicted(&MOVED);
        repo.git(&["config", "user.name", "Ada"]);
        repo.git(&["config", "user.email", "ada@example.com"]);
        repo.try_git(start);
        run(umpire_in(repo.path())
            .args(command)
            .args(["--resolver", CARRIES]))
        .ends(0, "");
        let by = repo.git(&[
            "log",
            "-1",
            "--format=%(trailers:key=Umpire-Resolved-By,valueonly)",
        ]);
        assert_eq!(by.trim(), "the operator's resolver", "{start:?}");
    }
}

#[test]
fn in_a_rebase_an_answer_is_the_reason_for_one_commits_loss_and_that_is_shown() {
    let repo = Repo::conflicted(&[CLASH]);
    let rebased = || {
        let takes_source = "sed -i -e '/^<<<</,/^====/d' -e '/^>>>>/d' *.py";
        run(resolve(&repo).args([
            "--shape=rebase",
            "--steer=Try once.",
            "--resolver",
            takes_source,
        ]))
        .json()
    };
    let add = |branch, path, text| {
        repo.git(&["switch", branch]);
        repo.write(path, text);
        repo.commit("Another");
    };
    add("source", "new.py", "NEW = 1\n");
    let outcome = rebased();
    assert_eq!(
        outcome["findings"][0]["excused"], "Try once.",
        "{outcome:#}"
    );
    assert_eq!(outcome["candidate"]["why"], "Try once.");

    add("target", "size.py", "SIZE = 5\n");
    add("source", "size.py", "SIZE = 7\n");
    assert_escalates(&rebased(), "clash", "commit 3 of 3");
}

#[test]
fn a_lockfile_is_made_again_when_its_manifest_is_mended() {
    let manifest = |version| format!("{{\"version\": \"1.0.0\", \"main\": \"{version}.js\"}}\n");
    let [base, target, source] = ["a", "b", "c"].map(manifest);
    let repo = Repo::conflicted(&[
        Versions::new("web/package.json", &base, &target, &source),
        unchanged("package-lock.json", "{}\n"),
    ]);
    let config = repo.path().join(".git/umpire.toml");
    fs::write(
        &config,
        "[[regenerate]]\npreset = 'npm'\nrun = 'cp web/package.json package-lock.json'\n",
    )
    .unwrap();
    let takes_source = "sed -i -e '/^<<<</,/^====/d' -e '/^>>>>/d' web/package.json";
    let outcome = run(resolve(&repo)
        .args(["--steer=It is c.", "--resolver", takes_source, "--config"])
        .arg(config))
    .json();
    assert_eq!(merged(&repo, &outcome, "package-lock.json"), source);
}
