//! Events that carry their files, and the admission of events.

use std::sync::Arc;

use serde_json::json;
use umpire_adjudicator::{Adjudicator, Repositories, Request, Settings};
use umpire_contracts::ConflictEvent;
use umpire_gate::{Gate, GateConfig};
use umpire_git::{ObjectId, Repository};
use umpire_model::MemoryBudget;
use umpire_testkit::repo::{CLASH, EASY, GATED, Versions};

use super::*;

struct NoRepositories;

impl Repositories for NoRepositories {
    fn open(&self, _: &str, _: &[ObjectId; 2]) -> Result<Repository, String> {
        panic!("an inline event needs no repository")
    }
}

fn event(files: &[Versions]) -> ConflictEvent {
    let carried = files.iter().map(|file| {
        json!({"path": file.path, "base": file.base, "target": file.target, "source": file.source})
    });
    let event = json!({
        "v": 1, "id": "1", "repo": "shop", "mr": "7", "status": "conflicted",
        "files": carried.collect_vec(),
        "changed_paths": files.iter().map(|file| file.path).collect_vec(),
    });
    serde_json::from_value(event).expect("an event")
}

async fn judge_as(event: &ConflictEvent, request: Request) -> Value {
    let gate = Gate::new(&GateConfig::default()).expect("the default gate");
    let adjudicator = Adjudicator {
        settings: Arc::new(Settings::new(gate)),
        repositories: Arc::new(NoRepositories),
        budget: Arc::new(MemoryBudget::new(Default::default())),
        asker: None,
    };
    assert_eq!(Adjudicator::check(event), Ok(()));
    json!(adjudicator.judge(event, request).await)
}

async fn judge(event: &ConflictEvent) -> Value {
    judge_as(event, Request::default()).await
}

#[tokio::test]
async fn files_come_back_resolved_with_the_checks_that_could_not_run() {
    let apart = Versions::new("a.txt", "1\n2\n3\n", "one\n2\n3\n", "1\n2\nthree");
    let deleted = Versions {
        path: "b.txt",
        base: Some("b\n"),
        target: Some("b\n"),
        source: None,
    };
    let outcome = judge(&event(&[apart, deleted, EASY])).await;
    let files = json!([
        {"path": "a.txt", "content": "one\n2\nthree"},
        {"path": "b.txt", "content": null},
        {"path": EASY.path, "content": "import os\nimport csv\nimport json\n"},
    ]);
    assert_eq!(outcome["candidate"], json!({"files": files}));
    assert!(outcome["unchecked"].to_string().contains(".umpire.toml"));
}

#[tokio::test]
async fn inline_files_escalate_as_a_repositorys_do() {
    let huge = "x\n".repeat(3 << 20);
    for (file, cause) in [
        (CLASH, "clash"),
        (GATED, "path_gated"),
        (
            Versions {
                source: None,
                ..CLASH
            },
            "unsupported_conflict",
        ),
        (
            Versions {
                source: Some("\0"),
                ..CLASH
            },
            "unsupported_conflict",
        ),
        (
            Versions {
                source: Some(&huge),
                ..CLASH
            },
            "too_large",
        ),
        (
            Versions {
                path: "go.sum",
                ..CLASH
            },
            "generated_file",
        ),
        (
            Versions::new("db.txt", "", "", "redis://app:marmalade@db\n"),
            "sensitive_content",
        ),
    ] {
        let outcome = judge(&event(&[EASY, file])).await;
        assert_escalates(&outcome, cause, file.path);
        assert!(!outcome.to_string().contains("marmalade"));
    }
}

#[tokio::test]
async fn both_lists_are_gated_in_any_spelling() {
    for path in ["./.Planning//a", "app\\.env"] {
        let mut only_changed = event(&[EASY]);
        only_changed.changed_paths = Some(vec![path.to_owned()]);
        assert_escalates(&judge(&only_changed).await, "path_gated", path);
        let mut only_carried = event(&[Versions { path, ..EASY }]);
        only_carried.changed_paths = Some(Vec::new());
        assert_escalates(&judge(&only_carried).await, "path_gated", path);
    }
}

#[test]
fn a_malformed_event_is_refused_by_field() {
    let refusal = |event| Adjudicator::check(&event).unwrap_err();
    for path in ["../a", "/etc/a", "a/.GIT/config", ""] {
        assert!(refusal(event(&[EASY, Versions { path, ..EASY }])).contains("files[1]"));
    }
    assert!(refusal(event(&[EASY, EASY])).contains("repeats"));
    let mut bare = event(&[EASY]);
    bare.changed_paths = None;
    assert!(refusal(bare.clone()).contains("changed_paths"));
    bare.files = None;
    bare.target.commit = Some("main".to_owned());
    assert!(refusal(bare).contains("target.commit"));
}

#[tokio::test]
async fn other_statuses_and_one_agents_own_conflict_are_skipped() {
    let mut merged = event(&[GATED]);
    merged.status = "merged".to_owned();
    let mut own = event(&[GATED]);
    own.target.agent = Some("a7".to_owned());
    own.source.agent = Some("a7".to_owned());
    for event in [merged, own] {
        assert_eq!(judge(&event).await["outcome"], "skipped");
    }
}

#[tokio::test]
async fn a_request_cannot_go_round_for_ever() {
    let failed = Request {
        failed_before: true,
        ..Request::default()
    };
    assert_escalates(
        &judge_as(&event(&[EASY]), failed).await,
        "tests_failed",
        "earlier",
    );
    let worn = Request {
        earlier_candidates: 5,
        ..Request::default()
    };
    assert_escalates(
        &judge_as(&event(&[EASY]), worn).await,
        "too_many_candidates",
        "max_candidates",
    );
}
