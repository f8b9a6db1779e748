//! Files as modules, by their paths alone.

use umpire_syntax::Language;

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last word of an import of the file at `path`.
pub fn module_name(path: &str) -> &str {
    let last = match Language::of(path) {
        Some(language) => language.module(path).pop(),
        None => path.rsplit('/').next(),
    };
    last.unwrap_or_default()
}
