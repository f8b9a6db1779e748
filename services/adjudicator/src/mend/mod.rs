//! Mending: a model or the operator's command edits the whole merge, and its work is checked.

mod bench;
mod by_model;
mod by_resolver;
mod edits;
mod reply;
mod tries;

pub(crate) use bench::{as_decided, lasting_obstacle};
pub(crate) use tries::mend;
