//! Decides whether a merge conflict is real.

pub mod judge;
pub mod trees;
