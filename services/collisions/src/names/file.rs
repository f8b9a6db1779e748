//! A source file with its symbols.

use std::ops::Range;

use umpire_syntax::outline::Outline;
use umpire_syntax::symbols::{Definition, Kind, Reference, Symbols};
use umpire_syntax::{Document, Format, Language, Limits, ParseError};

/// One version of a source file.
pub struct File {
    pub path: String,
    pub symbols: Symbols,
    outline: Outline,
    limits: Limits,
}

/// A definition and the file that holds it.
#[derive(Clone, Copy)]
pub struct Defined<'a> {
    pub file: &'a File,
    pub definition: &'a Definition,
}

/// A reference and the file that holds it.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub file: &'a File,
    pub reference: &'a Reference,
}

impl File {
    /// `None` for a file in no supported programming language.
    pub fn parse(path: &str, text: &[u8], limits: Limits) -> Result<Option<File>, ParseError> {
        if !Language::of(path).is_some_and(Language::has_symbols) {
            return Ok(None);
        }
        let outline = Outline::whole(Format::of(path.as_bytes(), text), text.to_vec(), limits)?;
        Ok(File::new(path, outline, limits))
    }

    /// The definitions that other files can use, and all of the functions that touch the sorted `ranges`.
    pub fn around(
        path: &str,
        text: &[u8],
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Option<File>, ParseError> {
        let format = Format::of(path.as_bytes(), text);
        let outline = Outline::of_definitions(format, text.to_vec(), ranges, limits)?;
        Ok(File::new(path, outline, limits))
    }

    /// How many words were parsed, which is what its memory grows with.
    pub fn words(&self) -> usize {
        self.outline.document().map_or(0, Document::words)
    }

    /// Another version of this file, which costs less than parsing it afresh.
    pub fn revised(&self, path: &str, text: &[u8]) -> Result<Option<File>, ParseError> {
        match Language::of(path) == Language::of(&self.path) {
            true => Ok(File::new(
                path,
                self.outline.revised(text.to_vec())?,
                self.limits,
            )),
            false => File::parse(path, text, self.limits),
        }
    }

    pub fn text(&self) -> &[u8] {
        self.outline.text()
    }

    pub fn language(&self) -> Language {
        self.symbols.language
    }

    /// The definitions of `name` that are not private to a function.
    pub fn defining<'a>(&'a self, name: &str) -> impl Iterator<Item = Defined<'a>> + use<'a> {
        let shared = self.symbols.named(name).filter(|found| !found.is_local);
        shared.map(|definition| Defined {
            file: self,
            definition,
        })
    }

    pub fn uses(&self) -> impl Iterator<Item = Use<'_>> {
        self.symbols.references.iter().map(|reference| Use {
            file: self,
            reference,
        })
    }

    /// The members of the type called `owner`.
    pub fn members<'a>(&'a self, owner: &'a str) -> impl Iterator<Item = &'a Definition> {
        let all = self.symbols.definitions.iter();
        all.filter(move |found| found.owner() == Some(owner))
    }

    fn new(path: &str, outline: Outline, limits: Limits) -> Option<File> {
        let mut symbols = outline.symbols()?;
        symbols.name_component(path, outline.text().len());
        Some(File {
            path: path.to_owned(),
            symbols,
            outline,
            limits,
        })
    }
}

impl<'a> Defined<'a> {
    /// The type or `impl` block around a member.
    pub fn holder(&self) -> Option<&'a Definition> {
        let owner = self.definition.owner()?;
        self.file.symbols.definitions.iter().find(|found| {
            matches!(found.kind, Kind::Type | Kind::Extension)
                && found.name == owner
                && found.range.contains(&self.definition.range.start)
        })
    }
}

impl<'a> Use<'a> {
    /// The name of the definition that holds it.
    pub fn within(&self) -> Option<String> {
        let index = self.reference.within?;
        Some(self.file.symbols.definitions[index].qualified_name())
    }
}

/// Languages that can use each other's names have the same family.
pub fn family(language: Language) -> Language {
    language.family()
}

/// Whether a line holds only a comment, in any of the languages.
pub fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    let marks = ["//", "/*", "*/", "* ", "# "];
    matches!(line, b"*" | b"#") || marks.iter().any(|mark| line.starts_with(mark.as_bytes()))
}
