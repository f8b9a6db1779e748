//! Decides whether a merge conflict is real.
//!
//! [`Adjudicator`] drives the steps: admit, path gate, hunks, options, vetoes, rules, the model,
//! whole-tree checks, and then a candidate or an escalation.

mod admit;
pub mod ask;
mod claimed;
mod compat;
mod docket;
mod driver;
mod merging;
mod parallel;
pub mod past;
pub mod policy;
mod precedents;
mod settings;
mod stop;
pub mod trees;
pub mod whole_tree;

pub use compat::judge;
pub use driver::{Adjudicator, Delivery, Repositories, Request};
pub use settings::{Confirm, JudgeConfig, Limits, Settings};
