//! The second look and mending, with scripted models and scripted resolvers.

mod mending;
mod misbehaving;
mod resolver;
mod second_look;

use serde_json::{Value, json};
use umpire_testkit::model::{Reply, ScriptedModel};
use umpire_testkit::repo::{Repo, Versions};

use crate::models::resolve;
use crate::pipeline::assert_escalates;
use crate::terminal::{run, umpire_in};

/// The target moves a function and renames it. The source edits it where it was.
pub(crate) const MOVED: [Versions; 2] = [
    Versions::new(
        "shop.py",
        "def total(order):\n    amount = sum(line.price for line in order.lines)\n    return round(amount - order.discount, 2)\n\n\ndef pay(order):\n    return charge(order)\n",
        "def pay(order):\n    return charge(order)\n",
        "def total(order):\n    amount = sum(line.price for line in order.lines)\n    amount += order.postage\n    return round(amount - order.discount, 2)\n\n\ndef pay(order):\n    return charge(order)\n",
    ),
    Versions {
        path: "prices.py",
        base: None,
        target: Some(PRICES),
        source: None,
    },
];

const PRICES: &str = "class Prices:\n    def due(self, order):\n        amount = sum(line.price for line in order.lines)\n        return round(amount - order.discount, 2)\n";
const SUM: &str = "        amount = sum(line.price for line in order.lines)\n";
pub(crate) const POSTAGE: &str = "        amount += order.postage\n";

/// A file that neither side changes.
const fn unchanged<'a>(path: &'a str, text: &'a str) -> Versions<'a> {
    Versions::new(path, text, text, text)
}

fn mend(repo: &Repo, model: &ScriptedModel) -> Value {
    run(resolve(repo).arg("--mend").args(model.flags())).json()
}

pub(crate) fn reply(fields: Value) -> Reply {
    Reply::Text(fields.to_string())
}

/// Each edit is a path, the old text and the new.
pub(crate) fn edits(edits: &[[&str; 3]]) -> Reply {
    let edit = |[path, old, new]: &[&str; 3]| json!({"path": path, "old": old, "new": new, "reason": "It carries the change over."});
    reply(json!({"action": "edit", "edits": Vec::from_iter(edits.iter().map(edit))}))
}

/// The right mend of [`MOVED`].
pub(crate) fn carried() -> Reply {
    let with_postage = format!("{SUM}{POSTAGE}");
    edits(&[
        ["shop.py", "hunk 1", "<<keep target>>"],
        ["prices.py", SUM, &with_postage],
    ])
}

fn objection(path: &str, quote: &str) -> Reply {
    let reason = "The banner no longer fits on a page of that size.";
    reply(json!({"verdict": "stop", "reason": reason, "path": path, "quote": quote}))
}

#[track_caller]
fn merged(repo: &Repo, outcome: &Value, path: &str) -> String {
    let commit = outcome["candidate"]["commit"].as_str();
    let commit = commit.unwrap_or_else(|| panic!("no candidate in {outcome:#}"));
    repo.git(&["show", &format!("{commit}:{path}")])
}
