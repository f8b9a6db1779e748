//! The languages and formats, one file each.

mod c;
mod c_sharp;
mod cmake;
mod common;
mod css;
mod dockerfile;
mod gherkin;
mod go;
mod graphql;
mod hcl;
mod html;
mod ignore;
mod ini;
mod java;
mod json;
mod kotlin;
mod make;
mod markdown;
mod php;
mod prose;
mod protobuf;
mod python;
mod records;
mod requirements;
mod ruby;
mod rust;
mod script;
mod shell;
mod sql;
mod swift;
mod templates;
mod ties;
mod toml;
mod unparsed;
mod xml;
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
    Swift => swift::SWIFT,
    Kotlin => kotlin::KOTLIN,
    Php => php::PHP,
    Shell => shell::SHELL,
    Css => css::CSS,
    Scss => css::SCSS,
    Html => html::HTML,
    Vue => html::VUE,
    Svelte => html::SVELTE,
    Xml => xml::XML,
    Sql => sql::SQL,
    Protobuf => protobuf::PROTOBUF,
    Hcl => hcl::HCL,
    Dockerfile => dockerfile::DOCKERFILE,
    CMake => cmake::CMAKE,
}

/// The formats that are read by their lines. The last is for any other file.
pub(crate) static FORMATS: &[&Profile] = &[
    &gherkin::GHERKIN,
    &graphql::GRAPHQL,
    &ignore::BY_PATH,
    &ignore::IGNORE,
    &ini::INI,
    &make::MAKE,
    &records::GETTEXT,
    &records::JSON_LINES,
    &records::PROPERTIES,
    &records::SNAPSHOTS,
    &records::SORTED_TABLE,
    &records::STRINGS,
    &requirements::GO_MOD,
    &requirements::PIP,
    &unparsed::DART,
    &unparsed::GRADLE,
    &prose::TEXT,
];

#[cfg(test)]
mod tests;
