//! Text that people and their programs write for Umpire, and text that it shows them.

pub mod message;
pub mod shown;
pub mod text_file;
pub mod toml_text;
