//! End-to-end tests of the `umpire` binary, linked once.

mod pipeline;
mod terminal;
