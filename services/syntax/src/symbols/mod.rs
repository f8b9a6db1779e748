//! What a file defines and what it uses.
