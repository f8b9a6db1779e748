//! What a part means beyond its syntax: its identity, its order and its claims.

/// A statement about the parts that it selects, such as
/// `when("pair").in_files("*/package.json").under("dependencies").then(&[Pins])`.
#[derive(Clone, Copy)]
pub(crate) struct Meaning {
    /// Kinds of node, or `block` and `section` in a file with no grammar. None for a whole file.
    pub kinds: &'static str,
    /// Patterns for the end of the file's path, in lower case. Any file if empty.
    pub files: &'static str,
    /// A text that the file must hold, if its text is known.
    pub holding: &'static str,
    /// Patterns, with `|` between them, for the keys around the part, with ` > ` between those.
    pub under: Option<&'static str>,
    /// A regular expression that the part's text must hold.
    pub pattern: &'static str,
    /// One that it must not hold.
    pub unless: &'static str,
    /// One that the text before it on its line must hold.
    pub after: &'static str,
    /// One that the nearest key around it must not hold.
    pub not_under: &'static str,
    /// The role that it must have so far.
    pub role: Option<Role>,
    /// Whether that text starts with the comments and attributes before the part.
    pub has_lead: bool,
    pub effects: &'static [Effect],
}

/// Where an effect takes a name, that is the pattern's groups, with a space between them.
#[derive(Clone, Copy)]
pub(crate) enum Effect {
    // Identity
    Plays(Role),
    /// The name is its key, and no sibling may have it too.
    Named(Spelling),
    /// The name is its key, which siblings may share.
    Keyed(Spelling),
    /// The name is its number or its code, which may be one of a series.
    Numbered,
    /// It belongs to the part after it.
    Joins,

    // Order
    /// It must come before all that does not lead, and before what leads by a lower number.
    Leads(u8),
    /// It must come after all that does not trail, and after what trails by a lower number.
    Trails(u8),
    /// Among the siblings that have a rank, a lower one must come first.
    Ranks(i8),
    /// Where nothing else decides, a lower number goes first.
    Prefers(i8),
    /// It only binds a name, to a constant or a function, and so does the same wherever it stands.
    Inert,
    /// It may change places with a sibling of the same sort.
    Commutes(Sort),
    /// Its children of these kinds are a set.
    Gathers(&'static str),
    /// Whether nothing after it is reached.
    Ends(bool),

    // Coupling
    /// Its value is a version that is asked for, and a higher release may serve as well.
    Pins,

    // Claims and uses: each match of the pattern gives a name, of the sort that the noun says.
    Has(Bond, &'static str, Spelling),
}

/// What a part has to do with a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bond {
    /// No sibling may claim it too.
    Claims,
    /// Nothing else in the file may claim it too. The pattern is sought in all of its text.
    ClaimsInFile,
    /// No other file in the folder may claim it too.
    ClaimsInFolder,
    /// To its own file.
    ProvidesHere,
    /// To the files in and below its folder.
    Provides,
    Needs,
    /// To the files that import its own.
    Exports,
    /// It exports names that it does not list.
    ExportsUnlisted,
    /// It gives the name a value, so the order matters if a sibling does too.
    Sets,
}

/// Siblings whose order among themselves means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sort {
    /// Of a set, such as a union type or a case's labels.
    Member,
    /// Of a catalogue, where it is looked up by its name.
    Record,
    /// A statement that makes a flag, a command or a route known under its name.
    Registration,
    /// A statement that stores a plain value in a member.
    Store,
    Assertion,
    /// A call of one of React's hooks.
    Hook,
    /// A style sheet's rule.
    Style,
    /// A function's parameters, result or visibility.
    Signature,
    /// Of a table that is kept in the order of its keys.
    Row,
    /// A pattern for paths, which may cover another.
    Pattern,
}

/// Which spellings of a name are the same name.
#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    Exact,
    AnyCase,
    /// In any case, and with `-`, `_` and `.` alike.
    Package,
    /// As a whole number in any base, if it is one.
    Value,
    /// In any case, and whatever its parameters are called.
    Route,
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
        holding: "",
        under: None,
        pattern: "",
        unless: "",
        after: "",
        not_under: "",
        role: None,
        has_lead: false,
        effects: &[],
    }
}

impl Meaning {
    pub(crate) const fn in_files(self, files: &'static str) -> Meaning {
        Meaning { files, ..self }
    }

    pub(crate) const fn in_files_with(self, holding: &'static str) -> Meaning {
        Meaning { holding, ..self }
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

    pub(crate) const fn unless(self, unless: &'static str) -> Meaning {
        Meaning { unless, ..self }
    }

    pub(crate) const fn after(self, after: &'static str) -> Meaning {
        Meaning { after, ..self }
    }

    pub(crate) const fn not_under(self, not_under: &'static str) -> Meaning {
        Meaning { not_under, ..self }
    }

    pub(crate) const fn playing(self, role: Role) -> Meaning {
        Meaning {
            role: Some(role),
            ..self
        }
    }

    pub(crate) const fn with_lead(self) -> Meaning {
        Meaning {
            has_lead: true,
            ..self
        }
    }

    /// Whether it speaks only of what ties one file to another, which a merge of one does not need.
    pub(crate) fn is_link(&self) -> bool {
        (self.effects.iter())
            .all(|effect| matches!(effect, Effect::Has(bond, ..) if !matches!(bond, Bond::Claims | Bond::Sets)))
    }

    pub(crate) const fn then(self, effects: &'static [Effect]) -> Meaning {
        Meaning { effects, ..self }
    }
}
