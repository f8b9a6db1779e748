//! What can be asked of a language.

use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;

use crate::languages::{FORMATS, LANGUAGES, Language};
use crate::profile::modules::{Lookup, Reach};
use crate::profile::{Markup, Names, Profile, Sharing, Table, Trait};
use crate::wildcard;

impl Language {
    pub fn all() -> impl Iterator<Item = Language> {
        LANGUAGES.iter().map(|(language, _)| *language)
    }

    /// The language of the file at `path`, by its name in any letter case.
    pub fn of(path: impl AsRef<[u8]>) -> Option<Language> {
        let path = lowered(path.as_ref());
        Language::all().find(|language| wildcard::any(language.profile().files, &path))
    }

    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// False for data and prose.
    pub fn is_code(self) -> bool {
        self.has(Trait::Code)
    }

    pub fn has_symbols(self) -> bool {
        self.profile().names.is_some()
    }

    pub fn has(self, wanted: Trait) -> bool {
        self.profile().has(wanted)
    }

    /// Languages that can use each other's names have the same family.
    pub fn family(self) -> Language {
        let family = self.names().family;
        Language::all()
            .find(|first| first.name() == family)
            .unwrap_or(self)
    }

    pub fn sharing(self) -> Sharing {
        self.names().sharing
    }

    /// The steps of the name by which the file at `path` is imported.
    pub fn module(self, path: &str) -> Vec<&str> {
        (self.names().module)(path)
    }

    /// How surely `module`, as the file at `user` writes it, is the file at `home`.
    pub fn resolve(self, user: &str, module: &str, home: &str) -> Reach {
        (self.names().resolve)(Lookup { user, module, home })
    }

    /// Whether a file is built for only some platforms, so that another may define the same.
    pub fn is_optional(self, path: &str, text: &[u8]) -> bool {
        (self.names().is_optional)(path, text)
    }

    /// Whether it is markup, whose symbols are those of the scripts in it.
    pub fn hosts_scripts(self) -> bool {
        self.markup().is_some()
    }

    /// The names that words of `text` stand for in another spelling, as `<cart-item>` for `CartItem`.
    pub fn respelled(self, text: &[u8]) -> Vec<String> {
        let Some(markup) = self.markup() else {
            return Vec::new();
        };
        let words = text.fields_with(|it| !it.is_alphanumeric() && !"_$-".contains(it));
        let words = words.filter_map(|word| word.to_str().ok());
        words.flat_map(markup.meant).collect()
    }

    pub(crate) fn markup(self) -> Option<&'static Markup> {
        self.names().markup
    }

    pub(crate) fn profile(self) -> &'static Profile {
        LANGUAGES[self as usize].1
    }

    pub(crate) fn table(self) -> &'static Table {
        table(self as usize)
    }

    fn names(self) -> &'static Names {
        self.profile().names.unwrap_or(&Names::NONE)
    }
}

/// Every profile: the languages in their order, then the formats, and last plain text.
pub(crate) fn profiles() -> impl Iterator<Item = &'static Profile> {
    let languages = LANGUAGES.iter().map(|(_, profile)| profile);
    languages.chain(FORMATS).copied().chain([&Profile::PLAIN])
}

/// The table of the profile at `index` among [`profiles`], which is made when first needed.
pub(crate) fn table(index: usize) -> &'static Table {
    static TABLES: LazyLock<Vec<(&Profile, OnceLock<Table>)>> = LazyLock::new(|| {
        profiles()
            .map(|profile| (profile, OnceLock::new()))
            .collect()
    });
    let (profile, table) = &TABLES[index];
    table.get_or_init(|| Table::new(profile))
}

/// `path` as profiles match it: in lower case, and with a slash before it.
pub(crate) fn lowered(path: &[u8]) -> String {
    format!("/{}", path.to_str_lossy()).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use crate::languages::Language;

    #[test]
    fn a_name_selects_its_language_in_any_case() {
        assert_eq!(Language::of("src/Main.JAVA"), Some(Language::Java));
        assert_eq!(Language::of("a.rs/Gemfile"), Some(Language::Ruby));
        assert_eq!(Language::of("notes/order.txt"), None);
    }
}
