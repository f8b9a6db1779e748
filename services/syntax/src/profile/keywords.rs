//! The words by which a line or a header is read where no tree is at hand.

/// Each list has white space between its words.
pub(crate) struct Keywords {
    /// What stands right before the name that a line defines.
    pub definers: &'static str,
    /// What is never a name: in most languages, and in this one besides.
    pub reserved: &'static str,
    pub also_reserved: &'static str,
    /// Whether the name that a line defines may come before its type or value, with no mark between.
    pub names_lead: bool,
    /// What starts a line that defines nothing.
    pub controls: &'static str,
    /// What shows, among a line's first words, that all of its names are brought in.
    pub importers: &'static str,
    /// Calls that do the same, wherever they stand.
    pub loaders: &'static str,
    /// What may have brackets after it before a definition's name, as a receiver or a visibility.
    pub bracketed: &'static str,
    /// What opens a type whose members its users must all give.
    pub shapes: &'static str,
    /// What opens a type that is called to make a value.
    pub classes: &'static str,
    /// What opens a function.
    pub functions: &'static str,
    /// What makes a variable's value a function.
    pub lambdas: &'static str,
    /// What hands back a function's result.
    pub returns: &'static str,
    /// What stands between a loop's variables and what it runs through.
    pub loops: &'static str,
    /// What may stand around a call without changing how many values it gives.
    pub passing: &'static str,
    /// What each word before a definition's name says of it.
    pub marks: &'static [(Mark, &'static str)],
    /// The members that run when their type is called, besides one with the type's name.
    pub constructors: &'static str,
    /// The decorators and base classes that make a constructor out of a class's fields.
    pub records: &'static str,
    /// What keeps a field out of such a constructor.
    pub unpassed: &'static str,
    /// Names that each file of a package or a program may define for itself.
    pub entries: &'static str,
    /// Types of a result that has to be awaited.
    pub promises: &'static str,
    /// The ends of the names of types that wrap a result.
    pub wrappers: &'static str,
    /// Types that are a tuple of those that they are given.
    pub tuples: &'static str,
    /// How the names of types that take anything start.
    pub open_types: &'static str,
    /// What is in the names of types that convert to each other.
    pub numbers: &'static str,
    /// Results that are none.
    pub voids: &'static str,
    /// Signs of a path or module that is found from the file's own place.
    pub relative: &'static str,
    /// Steps of a module's name that the path of its file need not have.
    pub unsaid: &'static str,
    /// Patterns for the files that others take in as text.
    pub headers: &'static str,
}

/// What a definition's header says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Public,
    Private,
    Static,
    /// It replaces a member that a supertype has too.
    Override,
    /// It may leave members for another to give.
    Abstract,
    Async,
    Unsafe,
    Getter,
    Setter,
    /// A member that an implementation may leave out.
    Optional,
    Constructor,
    /// A class whose constructor is made from its fields.
    Record,
    /// A field that such a constructor takes.
    Passed,
    /// Each file may have its own.
    Entry,
}

impl Keywords {
    /// What holds in several languages, and so is the best guess in an unknown one.
    pub(crate) const COMMON: Keywords = Keywords {
        definers: "fn def class struct enum trait interface type function define mod module record
            union macro_rules let var case",
        reserved: "if else for while return self this in not and or is true false null nil None
            const func pub mut import from use static",
        also_reserved: "",
        names_lead: true,
        controls: "if else for while return await assert throw",
        importers: "import use",
        loaders: "require",
        bracketed: "func pub",
        shapes: "struct trait interface",
        classes: "class",
        functions: "fn def func fun",
        lambdas: "=> function async",
        returns: "return yield",
        loops: "in of",
        passing: "await try unwrap",
        marks: &[
            (Mark::Public, "pub public export"),
            (Mark::Private, "private fileprivate"),
            (Mark::Static, "static"),
            (Mark::Override, "override Override"),
            (Mark::Abstract, "abstract interface partial"),
            (Mark::Async, "async"),
            (Mark::Unsafe, "unsafe"),
            (Mark::Getter, "get"),
            (Mark::Setter, "set"),
        ],
        constructors: "",
        records: "",
        unpassed: "",
        entries: "",
        promises: "",
        wrappers: "",
        tuples: "",
        open_types: "any unknown object interface impl dyn void self auto",
        numbers: "int long short size signed bool char",
        voids: "void None",
        relative: "./ ]( include require_relative",
        unsaid: "",
        headers: "",
    };
}
