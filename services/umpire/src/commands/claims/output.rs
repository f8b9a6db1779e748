//! What `umpire claims` prints.

use std::io::{self, BufWriter, Write};

use itertools::Itertools;
use serde_json::{Value, json};
use umpire_collisions::claims::{Claim, Collision, Gathered, Layout, MAX_PAIRS, Report};
use umpire_contracts::VERSION;

use crate::output::one_line;

pub(super) struct Findings<'a> {
    pub layout: &'a Layout,
    pub gathered: &'a Gathered,
    pub report: &'a Report<'a>,
    pub strict: bool,
}

impl Findings<'_> {
    pub(super) fn print_text(&self) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        let marker = self.marker();
        for collision in &self.report.collisions {
            writeln!(out, "{marker} {}", one_line(&collision.to_string()))?;
        }
        if !self.report.collisions.is_empty() {
            writeln!(out, "\nTo mend a collision, do one of these:")?;
            for remedy in self.remedies() {
                writeln!(out, "  - {}", one_line(&remedy))?;
            }
            writeln!(out)?;
        }
        let layers = (self.layers())
            .map(|(name, _, claims)| format!("{} {claims}", one_line(name)))
            .join(", ");
        let (collisions, excused) = (self.report.collisions.len(), self.report.excused.len());
        writeln!(
            out,
            "{} in {} ({layers}); {}.",
            counted(collisions, "collision"),
            counted(self.gathered.claims.len(), "claim"),
            counted(excused, "intended overlap"),
        )?;
        out.flush()
    }

    pub(super) fn print_json(&self) -> io::Result<()> {
        let layers = (self.layers()).map(
            |(name, owners, claims)| json!({"name": name, "owners": owners, "claims": claims}),
        );
        let excused = self.report.excused.iter().map(|pair| {
            let claims = [pair.first, pair.second].map(|claim| self.claim(claim));
            json!({"path": pair.first.path, "claims": claims, "why": pair.excuse.to_string()})
        });
        let collisions = (self.report.collisions.iter()).map(|pair| self.collision(pair));
        print(&json!({
            "v": VERSION,
            "claims": self.gathered.claims.len(),
            "layers": layers.collect_vec(),
            "collisions": collisions.collect_vec(),
            "excused": excused.collect_vec(),
            "problems": self.gathered.problems,
            "truncated": self.report.truncated,
            "remedies": self.remedies(),
        }))
    }

    /// Says on standard error what was left unchecked.
    pub(super) fn print_gaps(&self) {
        let level = if self.strict { "error" } else { "warning" };
        for problem in &self.gathered.problems {
            eprintln!("{level}: {}", one_line(&problem.to_string()));
        }
        if self.report.truncated {
            eprintln!("{level}: stopped after {MAX_PAIRS} overlapping pairs");
        }
        if self.gathered.owners.iter().all(|&owners| owners == 0) {
            eprintln!(
                "warning: found no manifest, list or staged folder; \
                 `[[claims.layer]]` in .umpire.toml says where they are"
            );
        }
    }

    fn marker(&self) -> &'static str {
        if self.strict {
            "[COLLISION-ERROR]"
        } else {
            "[COLLISION-WARN]"
        }
    }

    fn remedies(&self) -> Vec<String> {
        let mut first = "move one file to another path".to_owned();
        let safe = self.layout.safe_folders();
        if !safe.is_empty() {
            first += &format!(", or to a known-safe override folder ({})", safe.join(", "));
        }
        vec![
            first,
            "remove the path from one of its owners".to_owned(),
            "add [[claims.allow]] with the path and a reason to .umpire.toml".to_owned(),
        ]
    }

    /// Each layer's name, owners and claims.
    fn layers(&self) -> impl Iterator<Item = (&str, usize, usize)> {
        let claims = self.gathered.claims.iter().counts_by(|claim| claim.layer);
        (self.layout.layer_names().into_iter().enumerate()).map(move |(index, name)| {
            let claims = claims.get(&index).copied().unwrap_or_default();
            (name, self.gathered.owners[index], claims)
        })
    }

    fn collision(&self, collision: &Collision<'_>) -> Value {
        let claims = [collision.first, collision.second].map(|claim| self.claim(claim));
        json!({"kind": collision.kind, "path": collision.first.path, "claims": claims})
    }

    fn claim(&self, claim: &Claim) -> Value {
        json!({
            "owner": claim.owner,
            "layer": self.layout.layer_names()[claim.layer],
            "path": claim.path,
            "directory": claim.directory,
        })
    }
}

pub(super) fn print_skipped(variable: &str) -> io::Result<()> {
    print(&json!({"v": VERSION, "skipped": variable, "collisions": []}))
}

fn print(value: &Value) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{value:#}")?;
    out.flush()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
