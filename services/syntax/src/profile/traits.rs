//! What code outside this crate may know of a language. It asks for these, and never for a name.

/// A fact that holds in some languages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait {
    /// It is for programs, as against data and prose.
    Code,

    /// It is not for programs, but has functions that take their arguments by place.
    Routines,

    /// Its statements change tables that other files use.
    AltersTables,

    /// Nearly all of its words are the language's own, so a word alone shows no use of a name.
    FixedWords,

    /// Each line starts with a pattern for paths, and of those that fit a path the last decides.
    LastFitWins,

    // Layout
    /// Indentation alone shows what is inside what.
    NestsByIndent,
    /// `'a'` and `"a"` are the same.
    LooseQuotes,
    /// The `;` that ends a statement may be left out.
    LooseSemicolons,
    /// The grammar takes a tag that is never closed.
    LooseTags,
    /// A case's labels end with their line, and may have colons in them.
    LabelsEndWithLine,
    /// A case's label is known when the program is built, and no two may be equal.
    ConstantLabels,

    /// A match on an enum must have an arm for every variant.
    CompleteMatches,

    // Scopes
    /// A variable is set as `name`, and read as `$name`.
    SigilReads,
    /// A method can name the other members of its type with nothing before them.
    SeesMembers,
    /// An enum's variants are names of the scope around it.
    GlobalVariants,
    /// A macro can be used where it is not imported.
    GlobalMacros,
    /// What is in no package belongs to the whole program, whatever its folder.
    GlobalRoot,
    /// A type's members may be defined away from it.
    SpreadMembers,
    /// Assigning to `self.name` defines a member.
    AssignedMembers,
    /// A capitalised name in a pattern is a constant, and binds nothing.
    CapitalsMatch,
    /// A variable may be declared only once in its block.
    UniqueLocals,

    /// Prototypes of one name may differ in their parameters.
    OverloadedPrototypes,

    /// Overloads must differ in more than the arguments of their types.
    ErasedTypes,

    // Imports
    /// A name may be imported only once.
    UniqueImports,
    /// An import that nothing uses is an error.
    RefusesUnusedImports,
    /// An import names a file, which must be there.
    ImportsFiles,
    /// An import names one type of a package, and gives no access to the rest.
    ImportsTypes,
    /// What a file imports, others can import from it.
    PassesImportsOn,
    /// Only what a file exports can be imported from it.
    ExplicitExports,
    /// A path such as `a::b::name` reaches a module that is not imported.
    ModulePaths,

    // Calls
    /// A function with no body is still a definition, and one with no list takes nothing.
    BareFunctions,
    /// An empty list of parameters says nothing about them.
    OpenEmptyLists,
    /// A method's first parameter is its receiver.
    ExplicitReceiver,
    /// `*name` takes the other arguments, and what follows it is passed by name.
    StarredParameters,
    /// A caller may pass any parameter by its name.
    NamedArguments,
    /// A parameter is passed by its label, unless that is `_`.
    ArgumentLabels,
    /// A caller may leave arguments out.
    LooseArity,
    /// A member may implement one that has other parameters.
    LooseMembers,
    /// One call can return several values, and so supply every argument of another.
    ManyResults,
    /// A function returns its last expression, and no type says what that is.
    ImpliedResults,
    /// A pattern may take fewer values than there are.
    LooseUnpacking,
    /// Every type is written, and none converts to another unasked.
    ExactTypes,
    /// A literal of a type must set every field.
    CompleteLiterals,
    /// One list names both a base class and interfaces.
    MixedSupertypes,
}

/// How a name reaches another file without an import of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sharing {
    /// It does not.
    Imports,
    /// Within a folder whose files declare one package.
    Folder,
    /// Within a package that files declare, wherever they lie.
    Package,
    /// Through headers and the linker, which know one space of names.
    Linker,
    /// Once its file is loaded, by anyone.
    Loading,
    /// Throughout the program, unless it is private.
    Program,
}
