//! What a part means beyond its syntax: its identity, its order and its claims.

/// A statement about the parts that it selects, such as
/// `when("pair").in_files("package.json").under("exports > *").matching("^.default").then(Trails)`.
#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    /// Kinds of node, or `block` and `section` in a file with no grammar.
    pub kinds: &'static str,
    /// Patterns for the end of the file's path, in lower case. Any file if empty.
    pub files: &'static str,
    /// Patterns, with `|` between them, for the keys around the part, with ` > ` between those.
    pub under: Option<&'static str>,
    /// A regular expression that the part's text must hold.
    pub pattern: &'static str,
    pub effects: &'static [Effect],
}

#[derive(Clone, Copy)]
pub(crate) enum Effect {
    Plays(Role),
    /// The pattern's groups are its key, and the name that no sibling may share.
    Named(Spelling),
}

/// Which spellings of a name are the same name.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Punctuation or a keyword.
    Token,
    Comment,
    Attribute,
    /// An attribute that wraps what follows it, so that order has meaning.
    Decorator,
    Import,
    /// A function, type or other definition that may stand anywhere among its siblings.
    Declaration,
    /// A named value: a constant, or a key with its value.
    Key,
    /// A definition whose position is part of its value, such as an implicitly numbered variant.
    Member,
    /// A variable of a function.
    Local,
    /// A `case` or a match arm.
    Case,
    /// An item of a bulleted list or of a list of people.
    Entry,
    /// An element of an array or an item of a numbered list.
    Element,
    /// A heading with all that is under it.
    Section,
    Other,
}

pub(crate) const fn when(kinds: &'static str) -> Meaning {
    Meaning {
        kinds,
        files: "",
        under: None,
        pattern: "",
        effects: &[],
    }
}

impl Meaning {
    pub(crate) const fn in_files(self, files: &'static str) -> Meaning {
        Meaning { files, ..self }
    }

    pub(crate) const fn under(self, keys: &'static str) -> Meaning {
        Meaning {
            under: Some(keys),
            ..self
        }
    }

    pub(crate) const fn matching(self, pattern: &'static str) -> Meaning {
        Meaning { pattern, ..self }
    }

    pub(crate) const fn then(self, effects: &'static [Effect]) -> Meaning {
        Meaning { effects, ..self }
    }
}
