//! The languages and formats, one file each.

mod c;
mod c_sharp;
mod gherkin;
mod go;
mod ini;
mod java;
mod json;
mod markdown;
mod python;
mod ruby;
mod rust;
mod script;
mod toml;
mod yaml;

use crate::profile::Profile;

macro_rules! languages {
    ($($variant:ident => $profile:path,)*) => {
        /// A language that has a grammar.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Language {
            $($variant,)*
        }

        pub(crate) static LANGUAGES: &[(Language, &Profile)] = &[$((Language::$variant, &$profile),)*];
    };
}

languages! {
    Rust => rust::RUST,
    Python => python::PYTHON,
    JavaScript => script::JAVASCRIPT,
    TypeScript => script::TYPESCRIPT,
    Tsx => script::TSX,
    Go => go::GO,
    Java => java::JAVA,
    C => c::C,
    Cpp => c::CPP,
    CSharp => c_sharp::C_SHARP,
    Ruby => ruby::RUBY,
    Json => json::JSON,
    Yaml => yaml::YAML,
    Toml => toml::TOML,
    Markdown => markdown::MARKDOWN,
}

/// The formats that are read by their lines.
pub(crate) static FORMATS: &[&Profile] = &[&gherkin::GHERKIN, &ini::INI];

#[cfg(test)]
mod tests;
