//! What a file is, by its name and by what it holds.

use std::ops::Range;

use bstr::ByteSlice;

use crate::folds;
use crate::genre::Genre;
use crate::language::{self, program};
use crate::languages::Language;
use crate::loaders::Refusal;
use crate::outline::words::words;
use crate::profile::{Blocks, Bond, Effect, Meaning, Reader, Table, Trait};
use crate::wildcard;

/// The elements of HTML that have no end tag.
const VOID: &str = "area base br col embed hr img input link meta source track wbr";

/// How one file is read.
#[derive(Clone, Copy)]
pub struct Format {
    pub(crate) table: &'static Table,
    /// A bit for each of the profile's meanings that holds in this file.
    pub(crate) meanings: u64,
    /// Whether any of those depends on the keys around a part.
    pub(crate) is_scoped: bool,
    /// A bit for each meaning that reads the comments and attributes before a part.
    pub(crate) with_lead: u64,
    /// A bit for each meaning that ties this file to others. They are left out until asked for.
    links: u64,
    language: Option<Language>,
    genre: Genre,
    is_markup: bool,
}

impl Format {
    /// `text` is any version of the file, or empty if none is known.
    pub fn of(path: &[u8], text: &[u8]) -> Format {
        let lower = language::lowered(path);
        let text = text.trim_start_with(|c| c.is_whitespace() || c == '\u{feff}');
        let index = language::detect(&lower, text);
        let table = language::table(index);
        let holds = |files: &str| files.is_empty() || wildcard::any(files, &lower);
        let meanings = table.select(|meaning| {
            holds(meaning.files) && (text.is_empty() || text.contains_str(meaning.holding))
        });
        let links = meanings & table.select(Meaning::is_link);
        Format {
            table,
            meanings: meanings & !links,
            with_lead: table.select(|meaning| meaning.has_lead),
            links,
            is_scoped: meanings
                & table.select(|meaning| meaning.under.is_some() || !meaning.not_under.is_empty())
                != 0,
            language: Language::all().nth(index),
            genre: match Genre::of(path) {
                genre
                    if genre.is_prose()
                        && (program(text).is_some() || table.profile.disguised.is_some()) =>
                {
                    Genre::Other
                }
                genre => genre,
            },
            is_markup: text.starts_with(b"<"),
        }
    }

    /// The same, with parts that show their `bond`s. Nothing if no part here can have one.
    pub fn showing(self, bonds: &[Bond]) -> Option<Format> {
        let gives =
            |effect: &Effect| matches!(effect, Effect::Has(bond, ..) if bonds.contains(bond));
        let wanted = self.links
            & self
                .table
                .select(|meaning| meaning.effects.iter().any(gives));
        (wanted != 0).then_some(Format {
            meanings: self.meanings | wanted,
            ..self
        })
    }

    /// What the format's own parser says of `text`, if there is one to ask.
    pub fn load(&self, text: &[u8]) -> Option<Result<(), Refusal>> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        (self.table.profile.loads)(text)
    }

    /// Whether it has no grammar, and its profile says what each line is.
    pub(crate) fn is_listed(&self) -> bool {
        matches!(self.table.profile.reader, Reader::Lines(blocks) if !matches!(blocks, Blocks::Guessed))
    }

    /// Nothing if it has no grammar.
    pub fn language(&self) -> Option<Language> {
        self.language
    }

    pub fn genre(&self) -> Genre {
        self.genre
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.table.profile.has(wanted)
    }

    /// Whether it is code, or may have blocks of code in it.
    pub fn holds_code(&self) -> bool {
        self.has(Trait::Code) || self.table.profile.embeds.is_some()
    }

    /// Whether it may define functions and call them.
    pub fn may_call(&self) -> bool {
        self.holds_code() || self.is_guessed() || self.has(Trait::Routines)
    }

    /// Whether white space alone may set off the items of a list, as it does a command's words.
    pub fn lists_by_spaces(&self) -> bool {
        let has_commas = self.has(Trait::Code) && !self.table.profile.words.separators.is_empty();
        !has_commas && !self.genre.is_prose()
    }

    /// Whether its parts are only guessed from the look of its lines, so that they prove nothing.
    pub fn is_guessed(&self) -> bool {
        matches!(self.table.profile.reader, Reader::Lines(Blocks::Guessed))
            && self.genre == Genre::Other
    }

    /// The insides of the outermost functions in `text`, in order, as far as its layout shows them.
    pub fn functions(&self, text: &[u8]) -> Vec<Range<usize>> {
        folds::functions(self.table.profile.bodies, text)
    }

    /// Whether `text`, from inside a function, may give the type around it a member.
    pub fn may_define_members(&self, text: &[u8]) -> bool {
        let assigns = |line: &[u8]| {
            let mut words = words(line).map(|word| word.text);
            matches!(
                [words.next(), words.nth(2)],
                [Some(b"self" | b"this"), Some(b"=" | b":")]
            )
        };
        self.has(Trait::AssignedMembers) && text.lines().any(assigns)
    }

    /// Whether `line` starts with a comment. In an unknown format, any common mark counts.
    pub fn starts_comment(&self, line: &[u8]) -> bool {
        let marks = match self.table.profile.words.comments {
            "" if self.language.is_none() => "# // ; -- <!--",
            marks => marks,
        };
        let line = line.trim_ascii_start();
        marks
            .split_ascii_whitespace()
            .any(|mark| line.starts_with_str(mark))
    }

    /// What comes in pairs here that no grammar checks, and how many `text` opens and does not close.
    pub fn left_open(&self, text: &[u8]) -> Option<(&'static str, isize)> {
        let count = |mark: &str| text.find_iter(mark).count() as isize;
        if self.genre.is_prose() {
            let fences = text
                .lines()
                .filter(|line| line.trim_start().starts_with(b"```"));
            Some(("code fence", fences.count() as isize % 2))
        } else if let Some([open, close]) = self.table.profile.words.directives {
            Some(("conditional", count(open) - count(close)))
        } else if self.language.is_some() && !self.has(Trait::LooseTags) {
            None
        } else if self.is_markup || self.has(Trait::LooseTags) {
            let is_void = |tag: &&[u8]| {
                let tag = tag.split_str(">").next().unwrap_or_default();
                let name = tag.fields().next().unwrap_or_default().to_ascii_lowercase();
                self.has(Trait::LooseTags) && wildcard::lists(VOID, &name) && !tag.ends_with(b"/")
            };
            let voids = text.split_str("<").skip(1).filter(is_void).count() as isize;
            let empty = count("/>") + count("<!") + count("<?") + voids;
            Some(("tag", count("<") - 2 * count("</") - empty))
        } else {
            let depths = words(text).map(|word| match word.text {
                b"{" | b"(" | b"[" => 1,
                b"}" | b")" | b"]" => -1,
                _ => 0,
            });
            Some(("bracket", depths.sum()))
        }
    }
}
