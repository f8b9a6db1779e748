//! What a worker does with each message.
//!
//! It takes an event, has it judged, then stores, publishes and acknowledges, in that order. Every
//! step can be repeated, and only the first stored verdict is ever published. So a worker may die
//! anywhere, and two may hold the same event.

mod adjudicating;
mod claims;
mod config;
mod conflict;
mod history;
mod judge;
mod lanes;
mod pool;
mod radar;
mod recording;
mod reject;
mod session_diff;
mod tested;
mod worker;

pub use adjudicating::QueueJudge;
pub use config::WorkerConfig;
pub use history::Past;
pub use judge::{Judge, Observer};
pub use radar::answer_radar;
pub use recording::Recording;
pub use session_diff::Work;
pub use worker::Worker;
