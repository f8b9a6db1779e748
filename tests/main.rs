//! End-to-end tests of the `umpire` binary, linked once.

mod claims;
mod manual;
mod pipeline;
mod terminal;
