//! The JSON Schema of each message. `umpire schema --write schemas` saves them.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};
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
    ("ladder-input", of::<crate::ladder::LadderInput>),
    ("ladder-verdict", of::<crate::ladder::LadderVerdict>),
    ("radar-report", of::<crate::radar::Report>),
    ("radar-reply", of::<crate::radar::ReportReply>),
    ("radar-end", of::<crate::radar::End>),
    ("radar-act", of::<crate::radar::Act>),
    ("radar-acted", of::<crate::radar::ActReply>),
    ("radar-look", of::<crate::radar::Look>),
    ("radar-view", of::<crate::radar::View>),
    ("collision", of::<crate::radar::Collision>),
    ("request-error", of::<crate::service::RequestError>),
];

fn of<T: JsonSchema>() -> Schema {
    // Draft 7 is the one that AsyncAPI tools, and nearly every validator, read.
    let generator = SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    if let Some(Value::Object(version)) = schema.pointer_mut("/properties/v") {
        version.insert("const".to_owned(), VERSION.into());
    }
    schema
}
