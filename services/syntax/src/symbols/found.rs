//! The definitions, uses and imports of a file.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use crate::languages::Language;
use crate::profile::{Imported, Kind, Relation, Trait};

/// The names in one version of one file, each list in the order of the text.
#[derive(Clone, Debug)]
pub struct Symbols {
    /// For a page or a component, that of its scripts.
    pub language: Language,
    /// The package or namespace that the file declares.
    pub package: Option<String>,
    pub definitions: Vec<Definition>,
    pub references: Vec<Reference>,
    pub imports: Vec<Import>,
    /// The bytes that the grammar could not read. Names there may be missing or misread.
    pub unread: Vec<Range<usize>>,
    /// Where the scripts of a page or a component lie.
    pub(super) scripts: Option<Vec<Range<usize>>>,
    pub(super) by_name: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    /// The definitions around it, outermost first, joined by dots. Empty at the top of a file.
    pub container: String,
    pub kind: Kind,
    /// Belongs to a type.
    pub is_member: bool,
    /// Lies inside a function, so no other file can name it.
    pub is_local: bool,
    /// Only announces a definition: a prototype, an overload's header, an abstract method.
    pub is_declaration: bool,
    /// The declaration without its body or value, on one line. Empty for a local variable.
    pub signature: String,
    /// What a caller passes, without the receiver. `None` where that is not stated.
    pub parameters: Option<Vec<Parameter>>,
    /// The type that a function returns, without spaces. Empty where none is written.
    pub result: String,
    /// The type of a variable or field, where it is written or constructed on the spot.
    pub type_name: Option<String>,
    /// What can set it apart from another of the same name: attributes, decorators, the conditions
    /// around it, the trait that it implements.
    pub guard: String,
    /// The types that it extends or implements.
    pub supertypes: Vec<String>,
    /// For [`Kind::Import`], its place in [`Symbols::imports`].
    pub import: Option<usize>,
    pub range: Range<usize>,
    /// Counted from 1.
    pub lines: RangeInclusive<u32>,
    /// The bytes in which the name is in force.
    pub scope: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// As written, without spaces. Empty where none is.
    pub type_text: String,
    pub need: Need,
    pub by_name_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Required,
    Optional,
    /// Takes any number of arguments.
    Rest,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub name: String,
    pub owner: Owner,
    pub relation: Relation,
    /// Present where the name is called or constructed.
    pub arguments: Option<Arguments>,
    /// The innermost definition around it that is not local, in [`Symbols::definitions`].
    pub within: Option<usize>,
    pub offset: usize,
    pub line: u32,
}

/// What stands before the name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Nothing,
    /// `self`, `this` or the like.
    This,
    /// A chain of names, as in `a.b.name` or `a::b::name`. The first may be `self`.
    Path(Vec<String>),
    Expression,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arguments {
    pub positional: usize,
    pub named: Vec<String>,
    /// Some are spread from a collection, so their number is unknown.
    pub is_open: bool,
    /// They are the fields of a literal, as in `Point { x: 1 }`.
    pub is_literal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// As written: `a.b`, `crate::a`, `../a`, `a/b.h`.
    pub module: String,
    pub what: Imported,
}

impl Symbols {
    pub(super) fn empty(language: Language) -> Symbols {
        Symbols {
            language,
            package: None,
            definitions: Vec::new(),
            references: Vec::new(),
            imports: Vec::new(),
            unread: Vec::new(),
            scripts: None,
            by_name: HashMap::new(),
        }
    }

    pub(super) fn index(&mut self) {
        self.by_name.clear();
        for (index, definition) in self.definitions.iter().enumerate() {
            if definition.kind != Kind::Extension {
                let namesakes = self.by_name.entry(definition.name.clone());
                namesakes.or_default().push(index);
            }
        }
    }

    /// Whether any of these bytes are a page's or a component's own, and in none of its scripts.
    pub fn has_markup(&self, bytes: Range<usize>) -> bool {
        let holds = |script: &Range<usize>| script.start <= bytes.start && bytes.end <= script.end;
        (self.scripts.as_ref()).is_some_and(|scripts| !scripts.iter().any(holds))
    }

    /// Every definition of `name`, in any scope.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Definition> + use<'a> {
        let places = self.by_name.get(name).into_iter().flatten();
        places.map(|&index| &self.definitions[index])
    }

    /// The definition that a bare `name` at `offset` means, if this file holds it.
    pub fn binding(&self, name: &str, offset: usize) -> Option<&Definition> {
        let sees_members = self.sees_members();
        self.named(name)
            .filter(|found| found.scope.contains(&offset))
            .filter(|found| {
                !found.is_member
                    || sees_members
                    || (found.kind == Kind::Variant && self.language.has(Trait::GlobalVariants))
            })
            .min_by_key(|found| {
                let start = found.range.start;
                (found.scope.len(), start > offset, start.abs_diff(offset))
            })
    }

    /// Whether a method can name the other members of its type with nothing before them.
    pub fn sees_members(&self) -> bool {
        self.language.has(Trait::SeesMembers)
    }

    /// The name of the type whose member holds `reference`.
    pub fn enclosing_type(&self, reference: &Reference) -> Option<&str> {
        let within = &self.definitions[reference.within?];
        match within.kind {
            Kind::Type | Kind::Extension => Some(&within.name),
            _ => within.owner(),
        }
    }
}

impl Definition {
    /// One at the top of its file, of which nothing more is known.
    pub(super) fn bare(name: String, kind: Kind, range: Range<usize>) -> Definition {
        Definition {
            name,
            container: String::new(),
            kind,
            is_member: false,
            is_local: false,
            is_declaration: false,
            signature: String::new(),
            parameters: None,
            result: String::new(),
            type_name: None,
            guard: String::new(),
            supertypes: Vec::new(),
            import: None,
            scope: range.clone(),
            range,
            lines: 1..=1,
        }
    }

    /// `Container.name`.
    pub fn qualified_name(&self) -> String {
        match self.container.as_str() {
            "" => self.name.clone(),
            container => format!("{container}.{}", self.name),
        }
    }

    /// The type that it is a member of.
    pub fn owner(&self) -> Option<&str> {
        self.container.rsplit('.').next().filter(|_| self.is_member)
    }
}
