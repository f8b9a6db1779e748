//! The service's benchmark: `cargo bench --bench service [-- PART...]`, where a part is one of
//! the names in `main`.
//!
//! It prints a Markdown table, and fails if a figure misses its target.

mod chaos;
mod claims;
mod console;
mod growth;
mod load;
mod radar;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../service/rig.rs"]
mod rig;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../service/visitor.rs"]
mod visitor;

use std::process::ExitCode;

#[derive(Default)]
struct Table {
    has_miss: bool,
}

impl Table {
    fn note(&self, what: &str, measured: String) {
        println!("| {what} | {measured} | |");
    }

    fn check(&mut self, what: &str, measured: String, target: &str, is_met: bool) {
        self.has_miss |= !is_met;
        let verdict = if is_met { "" } else { " (missed)" };
        println!("| {what} | {measured} | {target}{verdict} |");
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let chosen: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| !arg.starts_with('-'))
        .collect();
    let wanted = |name: &str| chosen.is_empty() || chosen.iter().any(|part| part == name);
    let mut table = Table::default();
    println!("| Figure | Measured | Target |\n|---|---|---|");
    if wanted("model") {
        load::with_a_model(&mut table).await;
    }
    if wanted("rules") {
        load::rules_only(&mut table).await;
    }
    if wanted("growth") {
        growth::run(&mut table).await;
    }
    if wanted("radar") {
        radar::run(&mut table).await;
    }
    if wanted("chaos") {
        chaos::run(&mut table).await;
    }
    if wanted("console") {
        console::run(&mut table).await;
    }
    if wanted("claims") {
        claims::run(&mut table).await;
    }
    ExitCode::from(u8::from(table.has_miss))
}
