//! The console while NATS is away.

use futures::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};
use umpire_testkit::nats::{Nats, eventually};
use umpire_testkit::repo::CLASH;

use super::start;
use crate::service::rig::{assert_has, inline};
use crate::service::visitor::{Visitor, send};

/// The error is the console's own, so it came before the worker's patience with NATS ran out.
async fn nothing_is_served_or_done(visitor: &Visitor) {
    let requests = [
        visitor.request(Method::GET, "/activity"),
        visitor.request(Method::GET, "/outcome?repo=shop&id=a"),
        visitor.form("/act?repo=shop&session=a7", "action=pause"),
        visitor.form(
            "/finish?repo=shop&id=a",
            "hunk0-text=my+own+lines&why=w&by=Ada",
        ),
    ];
    let answers = join_all(requests.map(send)).await;
    for (status, page) in &answers {
        assert_eq!(*status, 503);
        assert_has(page, "NATS does not answer");
    }
    assert_has(&answers[2].1, "Nothing was done");
    assert_has(&answers[3].1, "value=\"my own lines\"");
}

#[tokio::test]
async fn a_hung_or_dead_server_is_an_error_and_no_action_waits_for_it() {
    let mut nats = Nats::start();
    let (rig, _worker, visitor) = start(&nats, "").await;
    rig.judge(&inline("a", &[CLASH])).await;
    let report = json!({"v": 1, "repo": "shop", "session": "a7"});
    rig.bus.ask::<Value>("radar.report", &report).await.unwrap();
    visitor.once("attention", "/queue/total", 1).await;

    nats.freeze();
    nothing_is_served_or_done(&visitor).await;
    nats.thaw();
    nats.kill();
    nothing_is_served_or_done(&visitor).await;
    assert_has(&visitor.page("/").await, "may be out of date");
    nats.restart();

    let reply = eventually("the radar", async || {
        rig.bus.ask::<Value>("radar.report", &report).await.ok()
    });
    assert_eq!(reply.await["session"]["paused"], false);
    assert_eq!(rig.outcomes().await.len(), 1);
}
