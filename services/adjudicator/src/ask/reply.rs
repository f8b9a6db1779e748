//! The form of the model's reply, and what makes one usable.

use serde::Deserialize;
use serde_json::{Value, json};
use umpire_contracts::Label;
use umpire_model::Prompt;

use super::question::{Decision, Question};
use super::reason::{self, Weakness};
use umpire_merge::Hunk;

/// The choice that goes with a clash.
const NONE: &str = "none";

#[derive(Deserialize)]
struct Reply {
    reason: String,
    label: Label,
    choice: String,
}

/// Why a reply counts as doubt. None repeats the reply, which could hold anything.
#[derive(Debug, thiserror::Error)]
pub(super) enum Flaw {
    #[error("the model's reply is not a JSON object with a valid `reason`, `label` and `choice`")]
    Malformed,
    #[error("the model chose an option that was not offered")]
    NotOffered,
    #[error("the model's label `{label}` contradicts its choice `{choice}`")]
    Contradiction { label: &'static str, choice: String },
    #[error("the model's reason {weakness}")]
    Reason {
        weakness: Weakness,
        /// The option that the reason was meant to support.
        option: Option<usize>,
    },
}

/// Written by hand, in the small part of JSON Schema that every provider enforces.
pub(super) fn schema(hunk: &Hunk) -> Value {
    let offered = hunk.surviving().map(|(_, option)| option.name.as_str());
    let choices: Vec<&str> = offered.chain([NONE]).collect();
    let labels = [Label::Independent, Label::Redundant, Label::Clash].map(label_name);
    json!({
        "type": "object",
        // The reason comes first, so that the choice can follow from it.
        "properties": {
            "reason": {"type": "string"},
            "label": {"type": "string", "enum": labels},
            "choice": {"type": "string", "enum": choices},
        },
        "required": ["reason", "label", "choice"],
        "additionalProperties": false,
    })
}

/// Checks everything again, since some servers ignore the schema and still answer 200.
pub(super) fn read(text: &str, question: Question<'_>, prompt: &Prompt) -> Result<Decision, Flaw> {
    // serde would also take a list of three strings.
    let is_object = text.trim_start().starts_with('{');
    let reply = serde_json::from_str(text).ok().filter(|_| is_object);
    let Reply {
        reason,
        label,
        choice,
    } = reply.ok_or(Flaw::Malformed)?;
    let chosen = question.hunk.surviving().find(|(_, it)| it.name == choice);
    let weak = |weakness| Flaw::Reason {
        weakness,
        option: chosen.map(|(option, _)| option),
    };
    match chosen {
        None if choice != NONE => Err(Flaw::NotOffered),
        // A clash escalates whatever its reason, so a weak one does no harm.
        None if label == Label::Clash => Ok(Decision::Clash {
            reason: reason::tidy(&reason).map_err(weak)?,
        }),
        Some((option, resolution)) if resolution.label == label => Ok(Decision::Chosen {
            option,
            reason: reason::check(&reason, question, prompt).map_err(weak)?,
        }),
        _ => Err(Flaw::Contradiction {
            label: label_name(label),
            choice,
        }),
    }
}

pub(super) fn label_name(label: Label) -> &'static str {
    match label {
        Label::Independent => "independent",
        Label::Redundant => "redundant",
        Label::Clash => "clash",
    }
}
