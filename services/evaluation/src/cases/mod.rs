//! Recorded merges. A case is a folder that holds an event, the model's answers and the outcome
//! to expect. It holds no prompt and no rule's sentence, so that rewording them breaks no case.

mod expected;
mod files;
mod format;
mod play;
mod record;
mod replay;
mod script;

pub use play::Player;
pub use record::Recorder;
pub use replay::{Replayed, find_cases};
