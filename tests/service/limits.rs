//! Each limit refuses by name, and the next event is judged as usual.

use umpire_contracts::Cause;
use umpire_testkit::nats::Nats;
use umpire_testkit::repo::{EASY, Versions};

use super::rig::{Rig, assert_has, cause, detail, inline};

const LIMITS: &str = "[worker]\nmax_event_bytes = 50000\n\
                      [limits]\nfiles = 3\nfile_bytes = 5000\nhunks = 2\nnesting = 50";

#[tokio::test]
async fn every_limit_refuses_by_name() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), LIMITS).await;
    let _worker = rig.worker(&[]).await;
    let copies = ["a.py", "b.py", "c.py", "d.py"].map(|path| Versions { path, ..EASY });
    let with_source = |source| Versions {
        source: Some(source),
        ..EASY
    };
    let long = format!("import os\nimport json\n{}", "#\n".repeat(3000));
    let [base, target, source] = ["", "\"b\": 2,\n", "\"c\": 3,\n"].map(|added| {
        format!(
            "{}{added}\"z\": 0\n{}",
            "{\"a\":\n".repeat(99) + "{\n",
            "}\n".repeat(100)
        )
    });
    let deep = Versions::new("deep.json", &base, &target, &source);
    let cases = [
        ("limits.files", &copies[..]),
        ("limits.hunks", &copies[..3]),
        ("limits.file_bytes", &[with_source(&long)]),
        ("limits.nesting", &[deep]),
    ];
    for (limit, files) in cases {
        let outcome = rig.judge(&inline(limit, files)).await;
        assert_eq!(cause(&outcome), Some(Cause::TooLarge), "{limit}");
        assert_has(detail(&outcome), limit);
    }
    let huge = "#".repeat(50_000);
    let rejection = rig
        .bus
        .adjudicate(&inline("huge", &[with_source(&huge)]))
        .await;
    assert_has(
        &rejection.unwrap_err().to_string(),
        "worker.max_event_bytes",
    );
    assert_eq!(
        cause(&rig.judge(&inline("usual", &copies[..2])).await),
        None
    );
}

#[tokio::test]
async fn a_parse_that_runs_out_of_time_is_refused_by_name() {
    let nats = Nats::start();
    let rig = Rig::new(nats.url(), "[limits]\nparse_time = '1ns'").await;
    let _worker = rig.worker(&[]).await;
    let long = format!("import os\n{}", "x = [1, 2, 3]\n".repeat(2000));
    let outcome = rig
        .judge(&inline(
            "a",
            &[Versions {
                source: Some(&long),
                ..EASY
            }],
        ))
        .await;
    assert_eq!(cause(&outcome), Some(Cause::TooLarge));
    assert_has(detail(&outcome), "limits.parse_time");
}
