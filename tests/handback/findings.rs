//! A reason belongs to the findings that its giver was shown, and every way in finds the same.

use super::*;

const BOTH: Versions = Versions::new(
    "job.py",
    "ATTEMPTS = 3\n\n\ndef run():\n    start()\n\n\nNAME = 'job'\n",
    "ATTEMPTS = 5\n\n\ndef run():\n    start()\n    audit(run)\n\n\nNAME = 'task'\n",
    "ATTEMPTS = 1\n\n\ndef run():\n    start()\n\n\nNAME = 'chore'\n",
);

fn refusing(shown: &Shown) -> Vec<Value> {
    let findings = shown.json()["findings"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let refuses = |it: &Value| it["kind"] != "extra" && it["excused"].is_null();
    findings.into_iter().filter(refuses).collect()
}

fn excuse(finding: &Value) -> String {
    format!(
        "--excuse={}=The gateway retries",
        finding["id"].as_str().expect("an id")
    )
}

#[test]
fn an_excuse_answers_one_finding_wherever_its_lines_move() {
    let repo = stopped_merge(&[BOTH]);
    let target = BOTH.target.unwrap();
    repo.write("job.py", target.replace("= 5", "= 1"));
    let found = refusing(umpire(&repo, &["review", "--format=json"]).ends(1, ""));
    assert_eq!(found.len(), 2, "{found:?}");
    let excuses = Vec::from_iter(found.iter().map(excuse));
    let review = |excuses: &[String]| {
        run(umpire_in(repo.path())
            .args(["review", "--format=json"])
            .args(excuses))
    };
    assert_eq!(refusing(&review(&excuses[..1])), found[1..]);

    repo.write(
        "job.py",
        format!("# Retries.\n\n{}", target.replace("= 5", "= 1")),
    );
    review(&excuses).ends(0, "The gateway retries");
    repo.write(
        "job.py",
        target.replace("= 5", "= 1").replace("    audit(run)\n", ""),
    );
    let slip = refusing(review(&excuses).ends(1, ""));
    assert!(
        slip.len() == 1 && slip[0]["text"].as_str().unwrap().contains("audit"),
        "{slip:?}"
    );
}

#[test]
fn a_person_overrules_a_dangling_use_by_its_id_alone() {
    let repo = conflicted(&[
        Versions::new(
            "a.py",
            "def helper():\n    pass\n\n\ndef kept():\n    pass\n",
            "def kept():\n    pass\n",
            "def helper():\n    pass\n\n\ndef kept():\n    pass\n",
        ),
        Versions::new("b.py", "", "", "from a import helper\n\nhelper()\n"),
        EASY,
    ]);
    let resolve = [
        "resolve",
        "--target=target",
        "--source=source",
        "--format=json",
    ];
    let shown = umpire(&repo, &resolve);
    shown.ends(1, "semantic_conflict");
    let excuses = Vec::from_iter(refusing(&shown).iter().map(excuse));
    run(umpire_in(repo.path()).args(resolve).args(&excuses)).ends(0, "candidate");

    stop(&repo, &["merge", "source"]);
    repo.write("report.py", MERGED);
    umpire(&repo, &["review", "--why=It is fine"]).ends(1, "dangling");
    run(umpire_in(repo.path()).arg("review").args(&excuses)).ends(0, "answered");
}

/// The source is stacked on a branch that the target has squashed, and then revised.
fn stacked() -> Repo {
    let one = "def one():\n    return 1\n";
    let with = |more: &str| format!("{one}{more}");
    let (backdoor, extra) = (
        "\n\ndef backdoor():\n    return True\n",
        "\n\ndef extra():\n    return 3\n",
    );
    let repo = conflicted(&[
        Versions::new("helpers.py", one, &with(backdoor), &with(backdoor)),
        CLASH,
    ]);
    repo.write("helpers.py", with("\n\ndef other():\n    return 2\n"));
    repo.commit("Close the back door");
    repo.git(&["switch", "source"]);
    repo.write("helpers.py", with(&format!("{backdoor}{extra}")));
    repo.commit("Add more");
    repo.git(&["switch", "target"]);
    repo
}

#[test]
fn history_counts_for_a_choice_a_partial_result_and_a_review_alike() {
    let repo = stacked();
    let choose = [
        "resolve",
        "--target=target",
        "--source=source",
        "--format=json",
        "--choose=retry.py:1=source",
        "--why=It retries",
    ];
    if let Some(commit) = umpire(&repo, &choose).json()["candidate"]["commit"].as_str() {
        assert!(
            !repo
                .git(&["show", &format!("{commit}:helpers.py")])
                .contains("backdoor")
        );
    }
    stop(&repo, &["merge", "source"]);
    umpire(&repo, &["resolve", "--apply", "--partial"]).ends(1, "");
    let written = read(&repo, "helpers.py");
    assert!(
        written.contains("<<<<<<<") || !written.contains("backdoor"),
        "{written}"
    );

    repo.write("retry.py", "ATTEMPTS = 1\n");
    repo.write("helpers.py", "def one():\n    return 1\n\n\ndef other():\n    return 2\n\n\ndef extra():\n    return 3\n");
    let found = refusing(&umpire(&repo, &["review", "--format=json"]));
    assert!(
        found.len() == 1 && found[0]["path"] == "retry.py",
        "{found:?}"
    );
}

#[test]
fn in_a_work_tree_the_files_beside_a_protected_one_are_still_reviewed() {
    let repo = stopped_merge(&[EASY, GATED]);
    let shown = umpire(&repo, &["review", "--format=json"]);
    assert_eq!(
        refusing(shown.ends(1, "resolution_refused"))[0]["path"],
        "report.py"
    );
    repo.write("report.py", MERGED);
    let passed = umpire(&repo, &["review", "--format=json"]);
    assert_eq!(passed.ends(1, "path_gated").json()["unread"][0], GATED.path);
    assert!(!shown.stdout.contains("marmalade") && !passed.stdout.contains("marmalade"));
}

#[test]
fn the_review_of_three_commits_stops_at_the_gate_as_a_queues_does() {
    let repo = Repo::conflicted(&[EASY, GATED]);
    let commits = ["--target=target", "--source=source", "--resolved=source"];
    let shown = umpire(
        &repo,
        &[&["review", "--format=json"][..], &commits].concat(),
    );
    assert_eq!(refusing(shown.ends(1, "path_gated")).len(), 0);
}

#[test]
fn the_driver_commits_nothing_that_history_shows_the_target_deleted() {
    let repo = stacked();
    repo.write(CLASH.path, CLASH.source.unwrap());
    repo.commit("Agree on the attempts");
    shell(&repo, "umpire install --driver; git merge source").ends(1, "unresolved again");
    assert!(!repo.git(&["show", "HEAD:helpers.py"]).contains("backdoor"));
}

#[test]
fn each_option_that_needs_no_reason_passes_the_review_with_none() {
    let file = Versions::new(
        "send.py",
        "def send(note):\n    post(note.text or '')\n",
        "def send(note):\n    if note.text:\n        post(render(note.text))\n    upload(note.files)\n",
        "def send(note):\n    post(note.text or '<no_text>')\n",
    );
    let (repo, mut passed) = (conflicted(&[file, FOR_MODEL]), 0);
    let sides = "--target=target --source=source --format=json";
    let outcome = shell(&repo, &format!("umpire resolve {sides}")).json();
    let options = outcome["open"][1]["options"].as_array().unwrap();
    for option in options.iter().filter(|it| it["choosable"] == true) {
        let why = if option["veto"].is_null() {
            ""
        } else {
            "--why=Meant"
        };
        let choices = format!(
            "--choose=limits.py:1=both --choose=send.py:2={}",
            option["name"]
        );
        let chosen = shell(&repo, &format!("umpire resolve {sides} {choices} {why}")).json();
        if let Some(tree) = chosen["candidate"]["tree"].as_str() {
            shell(
                &repo,
                &format!("umpire review {sides} --resolved={tree} {why}"),
            )
            .ends(0, "");
            passed += 1;
        }
    }
    assert!(passed > 0);
}
