//! Which file an import means, judged by paths alone.

use umpire_syntax::Language;

use super::{File, Link, family};

/// Files that stand for their folder.
const FOLDER_FILES: [&str; 5] = ["mod", "lib", "main", "index", "__init__"];

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last word of an import of the file at `path`.
pub fn module_name(path: &str) -> &str {
    let is_go = Language::of(path) == Some(Language::Go);
    let parts = match is_go {
        true => parts_of(folder(path)),
        false => module_of(path),
    };
    parts.last().copied().unwrap_or_default()
}

impl File {
    /// How surely `module`, as this file writes it, is the file at `path`. A package that holds the
    /// file is `Likely`, since packages pass on their files' names.
    pub fn imports_path(&self, module: &str, path: &str) -> Link {
        match family(self.language()) {
            Language::Rust => rust(&self.path, module, path),
            Language::Python => python(&self.path, module, path),
            Language::JavaScript => script(&self.path, module, path),
            Language::Go => go(module, path),
            Language::Java | Language::CSharp => {
                let named = module.split('.').collect::<Vec<_>>();
                Link::sure_if(parts_of(folder(path)).ends_with(&named))
            }
            _ if module.starts_with('.') => {
                Link::sure_if(relative(&self.path, module) == module_of(path))
            }
            Language::C => Link::sure_if(parts_of(path).ends_with(&parts_of(module))),
            _ => Link::sure_if(module_of(path).ends_with(&parts_of(module))),
        }
    }
}

fn rust(user: &str, module: &str, path: &str) -> Link {
    let home = module_of(path);
    let mut named = module
        .split("::")
        .filter(|part| !part.is_empty())
        .peekable();
    let mut wanted = module_of(user);
    match named.peek().copied() {
        Some("crate") => {
            wanted = crate_root(user);
            named.next();
        }
        Some("self" | "super") => {
            while let Some(step) = named.next_if(|part| matches!(*part, "self" | "super")) {
                wanted.truncate(wanted.len().saturating_sub(usize::from(step == "super")));
            }
        }
        Some("std" | "core" | "alloc") | None => return Link::None,
        Some(first) if home.starts_with(&wanted) && home.get(wanted.len()) == Some(&first) => {}
        Some(first) => {
            wanted = crate_root(path);
            let is_named = match wanted.iter().rev().nth(1) {
                Some(package) => first.ends_with(&package.replace('-', "_")),
                // The package at the top has a name that no path shows.
                None => {
                    !user.starts_with("src/") || user.ends_with("main.rs") || user.contains("/bin/")
                }
            };
            if !is_named {
                return Link::None;
            }
            named.next();
        }
    }
    wanted.extend(named);
    match crate_root(path).len() <= wanted.len() {
        true => within(&wanted, &home),
        false => Link::None,
    }
}

fn crate_root(path: &str) -> Vec<&str> {
    let mut parts = parts_of(folder(path));
    if let Some(at) = parts.iter().rposition(|part| *part == "src") {
        parts.truncate(at + 1);
    }
    parts
}

fn python(user: &str, module: &str, path: &str) -> Link {
    let home = module_of(path);
    let named: Vec<&str> = module.split('.').filter(|part| !part.is_empty()).collect();
    let dots = module.len() - module.trim_start_matches('.').len();
    let mut own = parts_of(folder(user));
    if dots > 0 {
        own.truncate(own.len().saturating_sub(dots - 1));
        own.extend(named);
        return within(&own, &home);
    }
    // Any folder can be on the search path, but one word alone is often a library's name.
    let can_be_root = |root: &[&str]| {
        named.len() > 1 || own.starts_with(root) || matches!(root.last(), Some(&"src" | &"lib"))
    };
    let roots = (0..home.len()).filter(|&at| can_be_root(&home[..at]));
    let links = roots.map(|at| within(&named, &home[at..]));
    links.max().unwrap_or(Link::None)
}

fn script(user: &str, module: &str, path: &str) -> Link {
    let home = module_of(path);
    if module.starts_with('.') {
        return within(&relative(user, module), &home);
    }
    // An alias such as `@/cart`, or a package of the same workspace.
    let named = module_of(module);
    let is_alias = module.starts_with(['@', '~', '#']);
    match &named[usize::from(is_alias).min(named.len())..] {
        [] => Link::None,
        rest if home.ends_with(rest) && named.len() > 1 => Link::Sure,
        [package, ..] => Link::likely_if(parts_of(folder(path)).contains(package)),
    }
}

fn go(module: &str, path: &str) -> Link {
    let (named, home) = (parts_of(module), parts_of(folder(path)));
    match home.is_empty() {
        true => Link::likely_if(named.len() > 1),
        false => Link::sure_if(named.len() > home.len() && named.ends_with(&home)),
    }
}

fn within(module: &[&str], home: &[&str]) -> Link {
    match module == home {
        true => Link::Sure,
        false => Link::likely_if(home.starts_with(module)),
    }
}

fn relative<'a>(user: &'a str, module: &'a str) -> Vec<&'a str> {
    let mut parts = parts_of(folder(user));
    for part in module_of(module) {
        match part {
            "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts
}

fn module_of(path: &str) -> Vec<&str> {
    let stem = match path.rsplit_once('.') {
        Some((stem, _)) if Language::of(path).is_some() => stem.trim_end_matches(".d"),
        _ => path,
    };
    let mut parts = parts_of(stem);
    let is_rust = path.ends_with(".rs");
    parts.pop_if(|last| {
        FOLDER_FILES.contains(last) && is_rust == matches!(*last, "mod" | "lib" | "main")
    });
    parts
}

fn parts_of(path: &str) -> Vec<&str> {
    path.split('/').filter(|part| !part.is_empty()).collect()
}
