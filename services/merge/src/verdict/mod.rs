//! What the judge concludes, as types, and the one place that puts it in words.

mod kinds;
mod sentences;

pub(crate) use kinds::Making;
pub use kinds::{Choice, Deed, Difference, Excerpt, Hazard, Proof, Verb};
pub(crate) use sentences::SINCE_SHARED_PAST;
