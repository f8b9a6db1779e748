//! A source file with its symbols.

use std::collections::HashSet;
use std::ops::Range;

use umpire_syntax::outline::Outline;
use umpire_syntax::symbols::{Definition, Kind, Mark, Owner, Reference, Symbols};
use umpire_syntax::{Document, Format, Language, Limits, ParseError};

/// One version of a source file.
pub struct File {
    pub path: String,
    pub symbols: Symbols,
    text: Vec<u8>,
    /// Nothing once it is [`File::lean`].
    outline: Option<Outline>,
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
        File::read(path, text, limits, |format, text| {
            Outline::whole(format, text, limits)
        })
    }

    /// The definitions that other files can use, and all of the functions that touch the sorted `ranges`.
    pub fn around(
        path: &str,
        text: &[u8],
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Option<File>, ParseError> {
        File::read(path, text, limits, |format, text| {
            Outline::of_definitions(format, text, ranges, limits)
        })
    }

    /// The same, where only the definitions of `names` are sure to be there.
    pub fn about(
        path: &str,
        text: &[u8],
        names: &HashSet<&[u8]>,
        ranges: &[Range<usize>],
        limits: Limits,
    ) -> Result<Option<File>, ParseError> {
        File::read(path, text, limits, |format, text| {
            Outline::of_names(format, text, names, ranges, limits)
        })
    }

    /// The same without its syntax tree, and with only the uses of the names that `is_wanted`.
    pub fn lean(mut self, is_wanted: impl Fn(&str) -> bool) -> File {
        let wanted = self.uses().filter(|it| is_wanted(it.original_name()));
        self.symbols.references = wanted.map(|it| it.reference.clone()).collect();
        self.outline = None;
        self
    }

    /// Its memory, by the number of parsed words that would take as much.
    pub fn words(&self) -> usize {
        const FOR_A_DEFINITION: usize = 3;
        const BYTES_FOR_ONE: usize = 150;
        match &self.outline {
            Some(outline) => outline.document().map_or(0, Document::words),
            None => {
                self.symbols.definitions.len() * FOR_A_DEFINITION
                    + self.symbols.references.len()
                    + self.text.len() / BYTES_FOR_ONE
            }
        }
    }

    /// Another version of this file, which costs less than parsing it afresh.
    pub fn revised(&self, path: &str, text: &[u8]) -> Result<Option<File>, ParseError> {
        match self
            .outline
            .as_ref()
            .filter(|it| it.language() == Language::of(path, text))
        {
            Some(outline) => Ok(File::new(
                path,
                outline.revised(text.to_vec())?,
                self.limits,
            )),
            None => File::parse(path, text, self.limits),
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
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

    /// What it defines for others to use, as against what it only imports or groups.
    pub fn own(&self) -> impl Iterator<Item = Defined<'_>> {
        let own = self.symbols.definitions.iter().filter(|it| {
            let groups = matches!(it.kind, Kind::Module | Kind::Extension);
            !it.is_local && !groups && it.kind != Kind::Import
        });
        own.map(|definition| Defined {
            file: self,
            definition,
        })
    }

    pub fn is_always_built(&self) -> bool {
        !self.language().is_optional(&self.path, self.text())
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

    fn read(
        path: &str,
        text: &[u8],
        limits: Limits,
        outline: impl FnOnce(Format, Vec<u8>) -> Result<Outline, ParseError>,
    ) -> Result<Option<File>, ParseError> {
        let format = Format::of(path.as_bytes(), text);
        if !format.language().is_some_and(Language::has_symbols) {
            return Ok(None);
        }
        Ok(File::new(path, outline(format, text.to_vec())?, limits))
    }

    fn new(path: &str, outline: Outline, limits: Limits) -> Option<File> {
        let mut symbols = outline.symbols()?;
        symbols.name_component(path, outline.text().len());
        Some(File {
            path: path.to_owned(),
            symbols,
            text: outline.text().to_vec(),
            outline: Some(outline),
            limits,
        })
    }
}

impl<'a> Defined<'a> {
    pub fn is(&self, mark: Mark) -> bool {
        self.file.language().marks(self.definition, mark)
    }

    /// The lists of values that it returns.
    pub fn results(&self) -> Vec<Vec<Vec<u8>>> {
        (self.file.language()).results(self.definition, self.file.text())
    }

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
    /// Whether the grammar failed in the definition that holds it.
    pub fn is_unread(&self) -> bool {
        let (symbols, at) = (&self.file.symbols, self.reference.offset);
        let around =
            (self.reference.within).map_or(at..at + 1, |it| symbols.definitions[it].range.clone());
        (symbols.unread.iter()).any(|it| it.start < around.end && around.start <= it.end)
    }

    /// What its own file binds its name to, if nothing stands before it.
    pub fn bound(&self) -> Option<&'a Definition> {
        let found = (self.file.symbols).binding(&self.reference.name, self.reference.offset);
        found.filter(|_| self.reference.owner == Owner::Nothing)
    }

    /// The name of the definition that holds it.
    pub fn within(&self) -> Option<String> {
        let index = self.reference.within?;
        Some(self.file.symbols.definitions[index].qualified_name())
    }
}
