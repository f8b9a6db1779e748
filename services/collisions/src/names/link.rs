//! Whether a use means a definition.

use umpire_syntax::symbols::{Definition, Import, Imported, Kind, Mark, Owner, is_this};
use umpire_syntax::{Reach, Sharing, Trait};

use super::file::{Defined, File, Use};
use super::modules::{folder, module_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    None,
    /// The files are tied, but through a package's re-export or a value whose type is not written.
    Likely,
    Sure,
}

impl Link {
    pub(super) fn sure_if(holds: bool) -> Link {
        if holds { Link::Sure } else { Link::None }
    }

    pub(super) fn likely_if(holds: bool) -> Link {
        if holds { Link::Likely } else { Link::None }
    }
}

impl<'a> Use<'a> {
    pub fn link(self, to: Defined<'_>) -> Link {
        let comparable = self.file.language().family() == to.file.language().family()
            && self.original_name() == to.definition.name
            && (self.file.path == to.file.path || is_exported(to));
        if !comparable {
            return Link::None;
        }
        match &self.reference.owner {
            Owner::Nothing => self.bare(to),
            Owner::This => self.own_member(to),
            Owner::Path(path) => self.through(path, to),
            Owner::Expression if needs_its_type(to) => Link::None,
            Owner::Expression => self.unknown_member(to),
        }
    }

    /// The name as its home has it, which an import may have changed.
    pub fn original_name(&self) -> &'a str {
        let name = &self.reference.name;
        match self.bound().and_then(|binding| self.import(binding)) {
            Some(Import {
                what: Imported::Name(original),
                ..
            }) => original,
            _ => name,
        }
    }

    fn binding(self, name: &str) -> Option<&'a Definition> {
        self.file.symbols.binding(name, self.reference.offset)
    }

    fn import(self, binding: &Definition) -> Option<&'a Import> {
        self.file.symbols.imports.get(binding.import?)
    }

    fn bare(self, to: Defined<'_>) -> Link {
        let Some(binding) = self.binding(&self.reference.name) else {
            return self.unbound(to);
        };
        let is_here = self.file.path == to.file.path;
        match self.import(binding) {
            Some(Import {
                module,
                what: Imported::Name(_),
            }) if to.definition.kind != Kind::Import || !is_here => self.in_module(module, to),
            Some(_) => Link::None,
            None if binding.is_local => Link::None,
            // A prototype stands for a definition elsewhere.
            None if binding.is_declaration && self.file.language().sharing() == Sharing::Linker => {
                self.unbound(to)
            }
            None => Link::sure_if(is_here && binding.container == to.definition.container),
        }
    }

    /// A bare name that the file neither defines nor imports by name.
    fn unbound(self, to: Defined<'_>) -> Link {
        let (definition, language) = (to.definition, self.file.language());
        let is_constant =
            language.family().has(Trait::GlobalVariants) && definition.kind == Kind::Variant;
        if definition.is_member && !is_constant {
            let inherited = match self.file.symbols.sees_members() {
                true => self.own_member(to),
                false => Link::None,
            };
            return inherited.max(self.in_a_glob(to));
        }
        if definition.kind == Kind::Import && !language.has(Trait::ModulePaths) {
            return self
                .in_a_glob(to)
                .min(Link::likely_if(language.has(Trait::PassesImportsOn)));
        }
        let around = match language.sharing() {
            Sharing::Folder | Sharing::Package => Link::sure_if(self.file.shares_package(to.file)),
            Sharing::Linker if self.file.reaches(to.file) => Link::Sure,
            Sharing::Linker => {
                Link::likely_if(is_distinctive(&definition.name) && !is_private_header(to))
            }
            Sharing::Loading | Sharing::Program => Link::likely_if(self.file.reaches(to.file)),
            _ => {
                Link::likely_if(language.has(Trait::GlobalMacros) && definition.kind == Kind::Macro)
            }
        };
        around.max(self.in_a_glob(to))
    }

    fn in_a_glob(self, to: Defined<'_>) -> Link {
        let imports = self.file.symbols.imports.iter();
        let globs = imports.filter(|import| import.what == Imported::All);
        let links = globs.map(|import| self.in_module(&import.module, to));
        links.max().unwrap_or(Link::None)
    }

    /// Whether `module` is the definition's file, followed by its containers.
    fn in_module(self, module: &str, to: Defined<'_>) -> Link {
        let mut module = module;
        for container in to
            .definition
            .container
            .rsplit('.')
            .filter(|c| !c.is_empty())
        {
            match module.strip_suffix(container) {
                Some(rest) if rest.ends_with(['.', ':']) => {
                    module = rest.trim_end_matches(['.', ':'])
                }
                _ => return Link::None,
            }
        }
        match self.file.module_link(module, to.file) {
            // A package passes on what its files define, and not what they import.
            Link::Likely if to.definition.kind == Kind::Import => Link::None,
            link => link,
        }
    }

    fn own_member(self, to: Defined<'_>) -> Link {
        let Some(own) = self.file.symbols.enclosing_type(self.reference) else {
            return Link::None;
        };
        let is_overridden = || {
            let mut members = self.file.members(own);
            members.any(|member| member.name == self.reference.name)
        };
        let mut types = self.file.symbols.named(own);
        let inherits = to.definition.owner().is_some_and(|owner| {
            types.any(|found| found.supertypes.iter().any(|name| name == owner))
        });
        match to.definition.owner() {
            Some(owner) if inherits && !is_overridden() => self.member_of(owner, to),
            _ => self.member_of(own, to),
        }
    }

    fn through(self, path: &[String], to: Defined<'_>) -> Link {
        let [first, rest @ ..] = path else {
            return Link::None;
        };
        let is_this = is_this(first);
        let binding = self.binding(first).filter(|_| !is_this);
        let has_paths = self.file.language().has(Trait::ModulePaths);
        let separator = if has_paths { "::" } else { "." };
        if let Some(import) = binding.and_then(|binding| self.import(binding)) {
            let mut module = import.module.clone();
            let name = match &import.what {
                Imported::Name(name) => Some(name),
                _ => None,
            };
            for part in name.into_iter().chain(rest) {
                module += if module.ends_with('.') { "" } else { separator };
                module += part;
            }
            return self.in_module(&module, to);
        }
        let value_type = match (binding, rest) {
            (Some(found), []) if matches!(found.kind, Kind::Type) => Some(first.as_str()),
            (Some(found), []) => found.type_name.as_deref(),
            (Some(found), [field]) => self.field_type(found.type_name.as_deref(), field),
            (None, [field]) if is_this => {
                self.field_type(self.file.symbols.enclosing_type(self.reference), field)
            }
            (None, []) if first.starts_with(char::is_uppercase) => Some(first.as_str()),
            _ => None,
        };
        let is_module = binding.is_none_or(|found| found.kind == Kind::Module) && !is_this;
        match value_type {
            Some(name) => self.member_of(name, to),
            None if is_module && has_paths => self.in_module(&path.join(separator), to),
            None if is_module && to.definition.container == path.join(".") => {
                Link::sure_if(self.file.reaches(to.file))
            }
            None => self.unknown_member(to),
        }
    }

    fn field_type(self, owner: Option<&str>, field: &str) -> Option<&'a str> {
        let fields = self.file.symbols.named(field);
        let mut own = fields.filter(|found| owner.is_some() && found.owner() == owner);
        own.find_map(|found| found.type_name.as_deref())
    }

    /// The use is of a member of the type that this file calls `name`.
    fn member_of(self, name: &str, to: Defined<'_>) -> Link {
        let binding = self.binding(name);
        if let Some(Import {
            module,
            what: Imported::Name(original),
        }) = binding.and_then(|binding| self.import(binding))
        {
            let is_owner = to.definition.owner() == Some(original);
            return Link::sure_if(is_owner).min(self.file.module_link(module, to.file));
        }
        if to.definition.owner() != Some(name) {
            return Link::None;
        }
        let defines_it = |file: &File| file.symbols.named(name).any(|d| d.kind == Kind::Type);
        // Where files are loaded into one program, a second definition adds to the first.
        let is_namesake = self.file.language().sharing() != Sharing::Loading
            && self.file.path != to.file.path
            && defines_it(self.file)
            && defines_it(to.file);
        let is_global = self.file.language().sharing() == Sharing::Linker;
        Link::sure_if(!is_namesake && (is_global || self.file.reaches(to.file)))
    }

    /// With no type to go by, only a name that is unlikely to belong to anything else counts.
    fn unknown_member(self, to: Defined<'_>) -> Link {
        let definition = to.definition;
        let is_called = self.reference.arguments.is_some();
        Link::likely_if(
            definition.is_member
                && (definition.kind == Kind::Function || !is_called)
                && is_distinctive(&definition.name)
                && self.file.reaches(to.file),
        )
    }
}

impl File {
    /// Whether this file is `other`, shares its package, or imports it.
    pub fn reaches(&self, other: &File) -> bool {
        self.path == other.path
            || self.shares_package(other)
            || self.symbols.imports.iter().any(|import| {
                let inner = match &import.what {
                    Imported::Name(name) => name.as_str(),
                    _ => "",
                };
                match self.module_link(&import.module, other) {
                    Link::None => false,
                    Link::Sure if !self.language().has(Trait::ImportsTypes) => true,
                    _ => {
                        inner.is_empty()
                            || inner == module_name(&other.path)
                            || other
                                .defining(inner)
                                .any(|d| d.definition.kind != Kind::Import)
                    }
                }
            })
    }

    pub fn shares_package(&self, other: &File) -> bool {
        let same_folder = folder(&self.path) == folder(&other.path);
        let same_name = self.symbols.package == other.symbols.package;
        match self.language().sharing() {
            Sharing::Folder => same_folder && same_name,
            Sharing::Package if self.language().has(Trait::GlobalRoot) => same_name,
            Sharing::Package => same_name && (same_folder || self.symbols.package.is_some()),
            Sharing::Linker | Sharing::Loading => same_folder,
            Sharing::Program => true,
            _ => false,
        }
    }

    /// How surely `module`, as this file writes it, is the file at `path`. A package that holds the
    /// file is `Likely`, since packages pass on their files' names.
    pub fn imports_path(&self, module: &str, path: &str) -> Link {
        match self.language().resolve(&self.path, module, path) {
            Reach::None => Link::None,
            Reach::Package => Link::Likely,
            Reach::File => Link::Sure,
        }
    }

    fn module_link(&self, module: &str, home: &File) -> Link {
        let package = home.symbols.package.as_deref();
        match self.language().sharing() {
            Sharing::Package => Link::sure_if(package == Some(module)),
            Sharing::Folder if folder(&home.path).is_empty() => {
                Link::sure_if(module.contains('/') && module.rsplit('/').next() == package)
            }
            _ => self.imports_path(module, &home.path),
        }
    }
}

/// Whether another file may name it.
fn is_exported(defined: Defined<'_>) -> bool {
    let Defined { file, definition } = defined;
    match file.language().sharing() {
        Sharing::Linker => {
            file.language().is_header(&file.path)
                || !(defined.is(Mark::Static) || is_compiled_in(definition))
        }
        Sharing::Package => !defined.is(Mark::Private) && definition.kind != Kind::Import,
        Sharing::Program => !defined.is(Mark::Private),
        Sharing::Folder => definition.kind != Kind::Import,
        _ if file.language().has(Trait::ExplicitExports) && definition.kind == Kind::Import => {
            definition.is_declaration
        }
        _ => true,
    }
}

/// No value has a static member. The type's name can be left out only before one that gives that
/// type, as in Swift's `.shared`.
fn needs_its_type(member: Defined<'_>) -> bool {
    member.is(Mark::Static) && !member.definition.gives_its_owner()
}

/// What a C source file keeps to itself without saying `static`.
fn is_compiled_in(definition: &Definition) -> bool {
    !matches!(definition.kind, Kind::Function | Kind::Variable)
}

/// A header that is not included by name may still come in through another, but hardly one that
/// sits beside its own sources in another folder.
fn is_private_header(defined: Defined<'_>) -> bool {
    defined.file.language().is_header(&defined.file.path) && !defined.file.path.contains("include/")
}

/// Made of several words, as `charge_card` and `getDocument` are and `len` is not.
pub fn is_distinctive(name: &str) -> bool {
    let name = name.trim_matches(['_', '@', '#']);
    let has_hump = (name.chars().zip(name.chars().skip(1)))
        .any(|(first, second)| first.is_lowercase() && second.is_uppercase());
    name.len() >= 8 && (name.contains('_') || has_hump)
}
