//! The languages that have a grammar. A language is a row of [`TABLE`].

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    C,
    Cpp,
    CSharp,
    Ruby,
    Json,
    Yaml,
    Toml,
    Markdown,
}

struct Row {
    language: Language,
    name: &'static str,
    /// File name extensions, or whole names where there is no dot; in lower case.
    endings: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
}

/// In the order of [`Language`].
const TABLE: &[Row] = &[
    Row {
        language: Language::Rust,
        name: "Rust",
        endings: &["rs"],
        grammar: || tree_sitter_rust::LANGUAGE.into(),
    },
    Row {
        language: Language::Python,
        name: "Python",
        endings: &["py", "pyi"],
        grammar: || tree_sitter_python::LANGUAGE.into(),
    },
    Row {
        language: Language::JavaScript,
        name: "JavaScript",
        endings: &["js", "jsx", "mjs", "cjs"],
        grammar: || tree_sitter_javascript::LANGUAGE.into(),
    },
    Row {
        language: Language::TypeScript,
        name: "TypeScript",
        endings: &["ts", "mts", "cts"],
        grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    },
    Row {
        language: Language::Tsx,
        name: "TSX",
        endings: &["tsx"],
        grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    },
    Row {
        language: Language::Go,
        name: "Go",
        endings: &["go"],
        grammar: || tree_sitter_go::LANGUAGE.into(),
    },
    Row {
        language: Language::Java,
        name: "Java",
        endings: &["java"],
        grammar: || tree_sitter_java::LANGUAGE.into(),
    },
    Row {
        language: Language::C,
        name: "C",
        endings: &["c", "h"],
        grammar: || tree_sitter_c::LANGUAGE.into(),
    },
    Row {
        language: Language::Cpp,
        name: "C++",
        endings: &["cc", "cpp", "cxx", "hh", "hpp", "hxx"],
        grammar: || tree_sitter_cpp::LANGUAGE.into(),
    },
    Row {
        language: Language::CSharp,
        name: "C#",
        endings: &["cs"],
        grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    },
    Row {
        language: Language::Ruby,
        name: "Ruby",
        endings: &["rb", "rake", "gemspec", "gemfile", "rakefile"],
        grammar: || tree_sitter_ruby::LANGUAGE.into(),
    },
    Row {
        language: Language::Json,
        name: "JSON",
        endings: &["json", "jsonc"],
        grammar: || tree_sitter_json::LANGUAGE.into(),
    },
    Row {
        language: Language::Yaml,
        name: "YAML",
        endings: &["yaml", "yml"],
        grammar: || tree_sitter_yaml::LANGUAGE.into(),
    },
    Row {
        language: Language::Toml,
        name: "TOML",
        endings: &["toml"],
        grammar: || tree_sitter_toml_ng::LANGUAGE.into(),
    },
    Row {
        language: Language::Markdown,
        name: "Markdown",
        endings: &["md", "markdown"],
        grammar: || tree_sitter_md::LANGUAGE.into(),
    },
];

impl Language {
    pub fn all() -> impl Iterator<Item = Language> {
        TABLE.iter().map(|row| row.language)
    }

    /// The language of the file at `path`, by its name in any letter case.
    pub fn of(path: impl AsRef<[u8]>) -> Option<Language> {
        let ending = path
            .as_ref()
            .rsplit_str("/")
            .next()?
            .rsplit_str(".")
            .next()?;
        let claims = |row: &&Row| {
            row.endings
                .iter()
                .any(|e| e.as_bytes().eq_ignore_ascii_case(ending))
        };
        TABLE.iter().find(claims).map(|row| row.language)
    }

    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// False for data and prose.
    pub fn is_code(self) -> bool {
        !matches!(
            self,
            Language::Json | Language::Yaml | Language::Toml | Language::Markdown
        )
    }

    pub(crate) fn grammar(self) -> tree_sitter::Language {
        (TABLE[self as usize].grammar)()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_in_the_order_of_the_enum() {
        for (index, language) in Language::all().enumerate() {
            assert_eq!(language as usize, index);
        }
    }

    #[test]
    fn a_name_selects_its_language_in_any_case() {
        assert_eq!(Language::of("src/Main.JAVA"), Some(Language::Java));
        assert_eq!(Language::of("a.rs/Gemfile"), Some(Language::Ruby));
        assert_eq!(Language::of("api/order.proto"), None);
    }
}
