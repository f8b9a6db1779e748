//! Failed attempts, sorted by what the caller does next.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

/// Error codes that mean the money has run out, though they come with a 429 or a 400.
const OUT_OF_CREDIT: [&str; 7] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "billing_error",
];
const OUT_OF_CREDIT_WORDS: [&str; 2] = ["credit balance", "usage limits"];
const TOO_LARGE: [&str; 2] = ["context_length_exceeded", "exceed_context_size_error"];
const TOO_LARGE_WORDS: [&str; 3] = ["context length", "context size", "prompt is too long"];

#[derive(Debug)]
pub(crate) struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FaultKind {
    /// Turned away unbilled. Try again.
    Busy,
    /// Sent, and perhaps billed, but no reply came. Try again.
    Lost,
    /// No call will work: the credit, the key, the address or the model's name is wrong.
    Closed,
    /// This prompt does not fit.
    TooLarge,
    /// This request is wrong in some other way.
    Refused,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault {
            kind,
            message: message.into(),
            wait: None,
        }
    }

    /// Reads any provider's error. They agree on little but the names of these fields.
    pub(crate) fn of_reply(status: StatusCode, reply: &Value) -> Fault {
        let error = reply.get("error").unwrap_or(reply);
        let words = error["message"].as_str().or(error.as_str());
        let codes = [
            &error["type"],
            &error["code"],
            &error["details"]["error_code"],
        ];
        let has_code = |known: &[&str]| known.iter().any(|name| codes.iter().any(|c| c == name));
        let says = |phrases: &[&str]| phrases.iter().any(|p| words.is_some_and(|w| w.contains(p)));

        let kind = match status.as_u16() {
            _ if has_code(&OUT_OF_CREDIT) => FaultKind::Closed,
            _ if has_code(&TOO_LARGE) || says(&TOO_LARGE_WORDS) => FaultKind::TooLarge,
            400 if says(&OUT_OF_CREDIT_WORDS) => FaultKind::Closed,
            413 => FaultKind::TooLarge,
            300..=399 | 401..=404 => FaultKind::Closed,
            200..=299 | 408 | 409 | 429 | 500.. => FaultKind::Busy,
            _ => FaultKind::Refused,
        };
        let status = status.as_u16();
        let message = match words {
            Some(words) => format!("the server answered {status}: {words}"),
            None => format!("the server answered {status}"),
        };
        Fault::new(kind, message)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::FaultKind::*;
    use super::*;

    #[test]
    fn each_providers_errors_are_sorted() {
        let spend_limit = json!({"error_code": "enforced_spend_limit_reached"});
        for (status, error, kind) in [
            (429, json!({"code": "rate_limit_exceeded"}), Busy),
            (429, json!({"type": "insufficient_quota"}), Closed),
            (
                429,
                json!({"type": "rate_limit_error", "details": spend_limit}),
                Closed,
            ),
            (529, json!({"type": "overloaded_error"}), Busy),
            (
                400,
                json!({"message": "Your credit balance is too low"}),
                Closed,
            ),
            (400, json!({"code": "unsupported_parameter"}), Refused),
            (
                400,
                json!({"code": 400, "type": "exceed_context_size_error"}),
                TooLarge,
            ),
            (
                500,
                json!("the input length exceeds the context length"),
                TooLarge,
            ),
            (404, json!("model 'x' not found"), Closed),
            (502, Value::Null, Busy),
        ] {
            let reply = json!({"error": error});
            let fault = Fault::of_reply(StatusCode::from_u16(status).unwrap(), &reply);
            assert_eq!(fault.kind, kind, "{status} {reply}");
        }
    }
}
