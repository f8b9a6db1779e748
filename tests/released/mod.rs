//! Nothing that version 0.1.0 exported or stored breaks. `fixtures/released` says how its data was made.

#[rustfmt::skip]
mod exports;
