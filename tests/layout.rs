//! No source files import each other in a circle.
//!
//! A file imports another if it names an item that the other defines, by whatever path. A `mod`
//! line and a re-export name no item, and a module of unit tests may use anything.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use syn::buffer::{Cursor, TokenBuffer};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, ItemMod, ItemUse, Macro, UseTree, Visibility};

/// A path as written, or a module's path from the crate's root.
type Names = Vec<String>;

/// The modules of one crate that have a file of their own.
struct Crate(BTreeMap<Names, Module>);

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    children: BTreeSet<String>,
    /// What each name that a `use` brings in stands for.
    bound: BTreeMap<String, Names>,
    globs: Vec<Names>,
    named: BTreeSet<Names>,
}

impl Crate {
    fn read(root: &Path) -> Crate {
        let mut modules = BTreeMap::new();
        let mut unread = vec![(Names::new(), root.to_owned())];
        while let Some((path, file)) = unread.pop() {
            let text = fs::read_to_string(&file).expect("a source file");
            let module = Module::of(&syn::parse_file(&text).expect("valid Rust"));
            for child in &module.children {
                let path = [&path[..], std::slice::from_ref(child)].concat();
                let stem = root.with_file_name(path.iter().collect::<PathBuf>());
                let files = [stem.with_extension("rs"), stem.join("mod.rs")];
                unread.extend(
                    files
                        .into_iter()
                        .find(|it| it.exists())
                        .map(|it| (path, it)),
                );
            }
            modules.insert(path, module);
        }
        Crate(modules)
    }

    /// Each set of modules that reach each other, as the imports among them.
    fn circles(&self) -> BTreeSet<String> {
        let imports: BTreeMap<_, _> = self.0.keys().map(|it| (it, self.imports(it))).collect();
        let reaches = |from: &Names, to: &Names| {
            let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
            while let Some(module) = next.pop() {
                next.extend(imports[module].iter().filter(|it| seen.insert(*it)));
            }
            seen.contains(to)
        };
        let name = |path: &Names| ["crate".to_owned()].iter().chain(path).join("::");
        let edges = (imports.iter()).flat_map(|(&from, all)| all.iter().map(move |to| (from, to)));
        edges
            .filter(|(from, to)| reaches(to, from))
            .map(|(from, to)| format!("{} uses {}", name(from), name(to)))
            .collect()
    }

    fn imports(&self, module: &Names) -> BTreeSet<Names> {
        let found = self.0[module].named.iter();
        let found = found.filter_map(|path| self.resolve(module, path, 0));
        found.filter(|home| home != module).collect()
    }

    /// The module that defines an item. Nothing for a module, a local name or another crate's.
    fn resolve(&self, from: &Names, path: &[String], depth: usize) -> Option<Names> {
        let (module, (first, rest)) = (self.0.get(from)?, path.split_first()?);
        // Globs can lead back to where they began.
        let elsewhere =
            |path: &[String]| self.resolve(from, path, (depth < 8).then_some(depth + 1)?);
        let is_child = module.children.contains(first);
        let is_item = module.defined.contains(first) || module.bound.contains_key(first);
        let next = match first.as_str() {
            "crate" => Names::new(),
            "self" => from.clone(),
            "super" => from.split_last()?.1.to_vec(),
            // A function may share its module's name.
            _ if is_child && !(is_item && rest.is_empty()) => [&from[..], &path[..1]].concat(),
            _ if module.defined.contains(first) => return Some(from.clone()),
            _ => {
                let paths = match module.bound.get(first) {
                    Some(bound) => vec![[bound, rest].concat()],
                    None if depth > 0 && module.globs.iter().any(|it| it[0] == *first) => vec![],
                    None => (module.globs.iter().map(|glob| [glob, path].concat())).collect(),
                };
                return paths.iter().find_map(|path| elsewhere(path));
            }
        };
        self.resolve(&next, rest, depth)
    }
}

impl Module {
    fn of(file: &syn::File) -> Module {
        let mut module = Module::default();
        module.visit_file(file);
        for item in &file.items {
            let name = match item {
                Item::Const(it) => &it.ident,
                Item::Enum(it) => &it.ident,
                Item::Fn(it) => &it.sig.ident,
                Item::Static(it) => &it.ident,
                Item::Struct(it) => &it.ident,
                Item::Trait(it) => &it.ident,
                Item::Type(it) => &it.ident,
                Item::Mod(it) if it.content.is_some() => &it.ident,
                _ => continue,
            };
            module.defined.insert(name.to_string());
        }
        module
    }

    fn bind(&mut self, mut path: Names, tree: &UseTree, is_import: bool) {
        let (name, alias) = match tree {
            UseTree::Path(it) => {
                path.push(it.ident.to_string());
                return self.bind(path, &it.tree, is_import);
            }
            UseTree::Group(it) => {
                return (it.items.iter()).for_each(|it| self.bind(path.clone(), it, is_import));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(it) => (&it.ident, None),
            UseTree::Rename(it) => (&it.ident, Some(it.rename.to_string())),
        };
        path.extend((name != "self").then(|| name.to_string()));
        self.named.extend(is_import.then(|| path.clone()));
        self.bound
            .extend(alias.or(path.last().cloned()).map(|it| (it, path)));
    }

    /// A macro's arguments are only tokens, so any names joined by `::` count as a path.
    fn scan(&mut self, mut tokens: Cursor<'_>) {
        let (mut path, mut colons, mut is_member) = (Names::new(), 0, false);
        while let Some((_, after)) = tokens.token_tree() {
            let mark = tokens.punct().map(|(it, _)| it.as_char());
            if let Some((name, _)) = tokens.ident().filter(|_| !is_member) {
                if colons != 2 {
                    self.named.insert(std::mem::take(&mut path));
                }
                path.push(name.to_string());
            } else if let Some((inside, ..)) = tokens.any_group() {
                self.scan(inside);
            }
            colons = if mark == Some(':') { colons + 1 } else { 0 };
            (is_member, tokens) = (mark == Some('.'), after);
        }
        self.named.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let is_for_tests = |it: &Attribute| {
            it.path().is_ident("cfg") && it.parse_args::<syn::Ident>().is_ok_and(|it| it == "test")
        };
        if item.content.is_none() && !item.attrs.iter().any(is_for_tests) {
            self.children.insert(item.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        let is_import = matches!(item.vis, Visibility::Inherited);
        self.bind(Names::new(), &item.tree, is_import);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|it| it.ident.to_string());
        self.named.insert(names.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &Macro) {
        self.scan(TokenBuffer::new2(call.tokens.clone()).begin());
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let services = Path::new(env!("CARGO_MANIFEST_DIR")).join("services");
    let mut circles = Vec::new();
    for folder in services.read_dir().unwrap().flatten() {
        let name = folder.file_name().display().to_string();
        let roots = ["src/lib.rs", "src/main.rs"].map(|it| folder.path().join(it));
        let root = roots.iter().find(|it| it.exists()).expect("a crate");
        let found = Crate::read(root).circles().into_iter();
        circles.extend(found.map(|import| format!("{name}: {import}")));
    }
    assert!(circles.is_empty(), "\n{}", circles.join("\n"));
}

#[test]
fn a_circle_is_found_through_a_re_export_a_macro_and_a_parent() {
    let circles = |root: &str, a: &str, b: &str| {
        let folder = tempfile::tempdir().unwrap();
        let root = format!("mod a; mod b; pub use a::*; pub use b::B; {root}");
        for (name, text) in [("lib.rs", &*root), ("a.rs", a), ("b.rs", b)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        Crate::read(&folder.path().join("lib.rs")).circles().len()
    };
    let (a, b) = ("use crate::B; pub struct A(B);", "pub struct B;");
    assert_eq!(circles("", a, b), 0);
    assert_eq!(circles("", a, "pub struct B(crate::A);"), 2);
    assert_eq!(circles("", a, "pub struct B; m!((super::a::A));"), 2);
    assert_eq!(
        circles("", a, "pub struct B; #[cfg(test)] mod t { use crate::A; }"),
        0
    );
    let child = "pub struct B(super::Root);";
    assert_eq!(circles("struct Root;", a, child), 0);
    assert_eq!(circles("struct Root(A);", a, child), 3);
}
