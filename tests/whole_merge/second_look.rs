//! A model's reading of the whole result.

use std::fs;

use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL};

use super::*;

fn looked_at(repo: &Repo, looks: impl IntoIterator<Item = Reply>) -> (Value, ScriptedModel) {
    let model = ScriptedModel::always(Reply::Agree).looking(looks);
    (run(resolve(repo).args(model.flags())).json(), model)
}

#[test]
fn it_reads_what_a_model_decided_without_the_reasoning_and_never_what_rules_did() {
    let (outcome, model) = looked_at(&Repo::conflicted(&[FOR_MODEL]), []);
    assert_eq!(outcome["outcome"], "candidate");
    assert_eq!(outcome["second_look"]["passed"], true);
    assert_eq!(outcome["tokens"]["input"], 1000);
    let brief = model.second_looks()[0].question().to_owned();
    assert!(
        brief.contains("+PAGE_SIZE = 50\n+BANNER = 'welcome'"),
        "{brief}"
    );
    assert!(!brief.contains(outcome["hunks"][0]["reason"].as_str().unwrap()));

    let (outcome, model) = looked_at(&Repo::conflicted(&[EASY]), []);
    assert_eq!(outcome["outcome"], "candidate");
    assert!(model.second_looks().is_empty());
}

#[test]
fn the_operator_can_turn_it_off_or_give_it_to_the_second_model() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let [first, second] = [(); 2].map(|()| ScriptedModel::always(Reply::Agree));
    run(resolve(&repo)
        .args(first.flags())
        .env("UMPIRE_JUDGE__SECOND_LOOK", "false"))
    .ends(0, "");
    run(resolve(&repo)
        .args(first.flags())
        .env("UMPIRE_SECOND_MODEL__NAME", "other")
        .env("UMPIRE_SECOND_MODEL__URL", second.url()))
    .ends(0, "");
    assert_eq!([&first, &second].map(|it| it.second_looks().len()), [0, 1]);
}

#[test]
fn an_objection_stops_the_candidate_until_a_person_overrules_it() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let stop = || objection("limits.py", "BANNER = 'welcome'");
    let (outcome, _) = looked_at(&repo, [stop()]);
    assert_escalates(
        &outcome,
        "semantic_conflict",
        "limits.py:2: a model's second look: The banner",
    );
    let id = outcome["findings"][0]["id"].as_str().unwrap();

    let model = ScriptedModel::always(Reply::Agree).looking([stop()]);
    let excuse = format!("--excuse={id}=The banner is not on that page");
    run(resolve(&repo).args(model.flags()).arg(excuse)).ends(0, "not on that page");
}

#[test]
fn where_it_cannot_be_had_the_request_escalates() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let asks = reply(json!({"verdict": "look", "reason": "", "looks": "search merged BANNER"}));
    for (replies, cause, words) in [
        (vec![Reply::nonsense()], "uncertain", "no reply of the form"),
        (
            vec![reply(json!({"verdict": "fine", "reason": "x"}))],
            "uncertain",
            "no reply of the form",
        ),
        (
            vec![Reply::error(401, "bad_key")],
            "model_unavailable",
            "the second look",
        ),
        (
            vec![objection("limits.py", "BANNER = 'gone'")],
            "uncertain",
            "not there",
        ),
        (vec![objection("limits.py", "")], "uncertain", "not there"),
        (vec![asks; 9], "uncertain", "did not stop asking"),
    ] {
        assert_escalates(&looked_at(&repo, replies).0, cause, words);
    }
}

#[test]
fn it_can_ask_for_files_definitions_diffs_and_searches() {
    let page = unchanged(
        "page.py",
        "import limits\n\n\ndef top():\n    return limits.BANNER\n\n\ndef end():\n    pass\n",
    );
    let looks = "definition merged page.py:top\nsearch base BANNER\ndiff source limits.py\nfile target limits.py:1-1\nrun rm -rf .";
    let asks = reply(json!({"verdict": "look", "reason": "Who reads it?", "looks": looks}));
    let (outcome, model) = looked_at(&Repo::conflicted(&[FOR_MODEL, page]), [asks]);
    assert_eq!(outcome["outcome"], "candidate");
    let brief = model.second_looks()[1].question().to_owned();
    for seen in [
        "page.py:top\n4|def top():\n5|    return limits.BANNER\n###",
        "page.py:5|return limits.BANNER\n",
        "-BANNER = 'hello'\n+BANNER = 'welcome'\n",
        "1-1\n1|PAGE_SIZE = 50\n###",
        "a version is base, target, source or merged",
        "- Who reads it?",
    ] {
        assert!(brief.contains(seen), "no {seen:?} in {brief}");
    }
}

#[test]
fn a_brief_is_cut_to_the_configured_size_and_names_what_the_other_side_mentions() {
    let filler = Vec::from_iter((0..2000).map(|n| format!("def helper_{n}():\n    return {n}\n")));
    let many = filler.concat();
    let repo = Repo::conflicted(&[
        FOR_MODEL,
        Versions::new(
            "big.py",
            "A = 1\n\n\n\nB = 1\n",
            "A = 2\n\n\n\nB = 1\n",
            &format!("A = 1\n\n\n\nB = 1\n{many}"),
        ),
        Versions::new(
            "cart.py",
            "class Cart:\n    def item_count(self):\n        return 1\n",
            "class Cart:\n    def size(self):\n        return 1\n",
            "class Cart:\n    def item_count(self):\n        return 1\n",
        ),
        Versions::new("notes.txt", "", "", "The page shows item_count.\n"),
    ]);
    let model = ScriptedModel::always(Reply::Agree);
    run(resolve(&repo)
        .args(model.flags())
        .env("UMPIRE_MODEL__MAX_BRIEF_TOKENS", "4000"))
    .ends(0, "");
    let brief = model.second_looks()[0].question().to_owned();
    assert!(
        brief.len() < 12_000 && brief.contains("more lines are left out"),
        "{brief}"
    );
    assert!(
        brief.contains("changed or removed `item_count` in cart.py"),
        "{brief}"
    );
    assert!(
        brief.contains("notes.txt:1|The page shows item_count."),
        "{brief}"
    );
}

#[test]
fn questions_and_answers_go_round_until_nothing_new_is_asked() {
    let repo = Repo::conflicted(&[FOR_MODEL]);
    let [questions, answers] = ["questions", "answers"].map(|it| repo.path().join(".git").join(it));
    let reason = "The target raises `PAGE_SIZE` and the source rewords `BANNER`, and neither uses the other.";
    let replies = [
        json!({"reason": reason, "label": "independent", "choice": "both"}),
        json!({"reason": "", "verdict": "look", "looks": "search merged PAGE_SIZE"}),
        json!({"reason": "Nothing else uses them.", "verdict": "pass"}),
    ];
    let round = || {
        let mut command = resolve(&repo);
        run(command
            .arg("--questions")
            .arg(&questions)
            .arg("--answers")
            .arg(&answers))
        .json()
    };
    let mut given = String::new();
    for reply in replies {
        fs::write(&answers, &given).unwrap();
        assert_eq!(round()["escalation"]["cause"], "no_model");
        let asked = fs::read_to_string(&questions).unwrap();
        let last: Value = serde_json::from_str(asked.lines().last().unwrap()).unwrap();
        let choice = json!({"message": {"content": reply.to_string()}, "finish_reason": "stop"});
        let response = json!({"status_code": 200, "body": {"choices": [choice]}});
        given += &format!(
            "{}\n",
            json!({"custom_id": last["custom_id"], "response": response})
        );
    }
    fs::write(&answers, &given).unwrap();
    assert_eq!(round()["outcome"], "candidate");
}

#[test]
fn a_partial_result_has_a_models_choice_only_if_it_passed() {
    let stop = || objection("limits.py", "BANNER = 'welcome'");
    for (files, looks, is_written) in [
        (&[FOR_MODEL, CLASH][..], vec![], true),
        (&[FOR_MODEL, CLASH], vec![stop()], false),
        (&[FOR_MODEL, CLASH], vec![Reply::nonsense()], false),
        (&[FOR_MODEL], vec![stop()], false),
    ] {
        let repo = Repo::conflicted(files);
        repo.try_git(&["merge", "source"]);
        let model = ScriptedModel::always(Reply::Agree).looking(looks);
        let mut command = umpire_in(repo.path());
        run(command
            .args(["resolve", "--apply", "--partial"])
            .args(model.flags()))
        .ends(1, "");
        let text = fs::read_to_string(repo.path().join(FOR_MODEL.path)).unwrap();
        assert_eq!(!text.contains("<<<<<<<"), is_written, "{text}");
        assert_eq!(model.second_looks().len(), 1);
    }
}

#[test]
fn a_choice_that_an_earlier_run_wrote_is_marked_again_if_the_finished_merge_is_stopped() {
    let in_one = [FOR_MODEL.base, FOR_MODEL.target, FOR_MODEL.source].into_iter();
    let texts = in_one.zip([CLASH.base, CLASH.target, CLASH.source]);
    let texts = Vec::from_iter(
        texts.map(|(a, b)| format!("{}\nA = 1\nB = 2\nC = 3\nD = 4\n{}", a.unwrap(), b.unwrap())),
    );
    let both = Versions::new(FOR_MODEL.path, &texts[0], &texts[1], &texts[2]);
    for (files, choice) in [
        (&[FOR_MODEL, CLASH][..], "retry.py:1=source"),
        (&[both], "limits.py:8=source"),
    ] {
        let repo = Repo::conflicted(files);
        repo.try_git(&["merge", "source"]);
        let looks = [
            reply(json!({"verdict": "pass"})),
            objection("limits.py", "BANNER = 'welcome'"),
        ];
        let model = ScriptedModel::always(Reply::Agree).looking(looks);
        let partial = |more: &[&str]| {
            let mut command = umpire_in(repo.path());
            run(command
                .args(["resolve", "--apply", "--partial"])
                .args(model.flags())
                .args(more))
        };
        partial(&[]).ends(1, "");
        partial(&["--choose", choice, "--why", "Fail fast"]).ends(1, "second look");
        let text = fs::read_to_string(repo.path().join(FOR_MODEL.path)).unwrap();
        assert!(text.starts_with("<<<<<<<"), "{text}");
        assert!(
            repo.git(&["ls-files", "--unmerged"])
                .contains(FOR_MODEL.path)
        );
    }
}

#[test]
fn a_pass_needs_no_other_field() {
    let pass = reply(json!({"verdict": "pass"}));
    let (outcome, _) = looked_at(&Repo::conflicted(&[FOR_MODEL]), [pass]);
    assert_eq!(outcome["outcome"], "candidate");
}
