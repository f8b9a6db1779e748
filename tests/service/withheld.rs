//! A secret in a text that is stored or shown is left out, and what is left says so.

use serde_json::{Value, json};
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{CLASH, EASY, Versions};

use super::rig::{Rig, assert_has, detail, inline};

const SECRET: &str = "DB_PASS = 'marmalade'";

#[tokio::test]
async fn test_output_labels_and_reasons_are_scanned_and_say_what_was_withheld() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "").await;
    let worker = rig.worker(&[]).await;
    let marked = Versions {
        source: Some("import os\nimport json  # never-surface\n"),
        ..EASY
    };
    let outcome = rig.judge(&inline("marked", &[marked])).await;
    assert_has(detail(&outcome), "report.py");
    assert_has(detail(&outcome), "holds a never-surface mark");

    rig.judge(&inline("easy", &[EASY])).await;
    let output = format!("--detail=test_total failed\n{SECRET}");
    rig.umpire
        .says(0, &["tested", "easy", "failed", "--repo=shop", &output])
        .await;
    let failure = rig.outcomes().await.pop().unwrap();
    assert_has(
        detail(&failure),
        "withheld, as at its line 2 it holds a password",
    );

    let report = json!({"v": 1, "repo": "shop", "session": "a7", "label": SECRET});
    let reply: Value = rig.bus.ask("radar.report", &report).await.unwrap();
    assert_has(&reply.to_string(), "the label is withheld");

    rig.judge(&inline("clash", &[CLASH])).await;
    let settle = [
        "settle",
        "clash",
        "--repo=shop",
        "--chose=source",
        "--by=a7",
        "--why",
        SECRET,
    ];
    assert_has(&rig.umpire.says(2, &settle).await, "`why` holds a password");

    let pages = ["outcomes", "sessions", "ledger"].map(|it| worker.get(&format!("/api/{it}")).1);
    assert!(!(pages.concat() + &worker.log()).contains("marmalade"));
}
