//! The JSON Schema of each message. `umpire schema --write schemas` saves them.

use schemars::{JsonSchema, Schema, schema_for};
use serde_json::Value;

use crate::VERSION;

/// A message's name, and the way to make its schema.
pub type Entry = (&'static str, fn() -> Schema);

/// One line for each message.
pub const ALL: &[Entry] = &[
    ("conflict-event", of::<crate::ConflictEvent>),
    ("tested", of::<crate::Tested>),
    ("outcome", of::<crate::Outcome>),
    ("rejected", of::<crate::service::Rejected>),
    ("settle", of::<crate::ledger::Settle>),
    ("settled", of::<crate::ledger::Settled>),
    ("request-error", of::<crate::service::RequestError>),
];

fn of<T: JsonSchema>() -> Schema {
    let mut schema = schema_for!(T);
    if let Some(Value::Object(version)) = schema.pointer_mut("/properties/v") {
        version.insert("const".to_owned(), VERSION.into());
    }
    schema
}
