//! The collision ladder's input and verdict.
