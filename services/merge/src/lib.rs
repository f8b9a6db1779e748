//! Three versions of a file, to hunks with their options, vetoes and proofs. It needs no
//! repository, clock or network.
//!
//! The three versions are aligned once, into a `plan` that says what became of each part.
//! The plan is rendered as `options`, which `vetoes` strike and `rules` prove.

mod carry;
mod diff;
mod drafts;
mod earlier;
mod examine;
mod hunk;
mod layout;
mod line_diff;
mod line_ends;
mod lines;
mod moved;
mod options;
mod parents;
mod plan;
mod render;
pub mod review;
mod rules;
mod verdict;
mod version;
mod vetoes;

pub use carry::{Carried, Home, Origin, Vacated};
pub use examine::{Examined, examine};
pub use hunk::{ConflictedFile, Hunk, Resolution, Ruling, Veto};
pub use lines::{Merged, changed_lines, merge, merge_lines, without_conflict};
pub use umpire_contracts::Segment;
pub use verdict::{Choice, Deed, Difference, Excerpt, Hazard, Proof, Verb};
pub use vetoes::{Fault, faults};
