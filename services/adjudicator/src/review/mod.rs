//! The review of a resolution that someone else wrote, with no model.

mod files;
mod subjects;
mod verdict;

pub(crate) use verdict::{Reviewed, review, review_edits};
