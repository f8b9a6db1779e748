//! Rust.

use tree_sitter::Node;

use super::common;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::modules::{self, Lookup, Reach};
use crate::profile::{
    Bodies, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Role, Words, nodes, when,
};

pub(super) static RUST: Profile = Profile {
    name: "Rust",
    files: "*.rs",
    reader: Reader::Grammar(|| tree_sitter_rust::LANGUAGE.into()),
    traits: &[
        Code,
        CompleteMatches,
        GlobalMacros,
        SpreadMembers,
        CapitalsMatch,
        UniqueImports,
        PassesImportsOn,
        ModulePaths,
        ExactTypes,
        CompleteLiterals,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        layouts: "repr PartialOrd",
        conditional: "#[cfg(",
        ..Words::CODE
    },
    bodies: Bodies::Braces,
    keywords: &Keywords {
        also_reserved: "as async await break continue dyn enum fn impl let loop match mod move ref struct trait unsafe where",
        names_lead: false,
        wrappers: "Result Option",
        relative: "./ super:: self:: include",
        unsaid: "crate self super",
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("attribute_item inner_attribute_item macro_invocation").matching(r#"\bfeature\s*=\s*"([\w-]+)"#).then(&[Has(Needs, "feature", Exact)]),
    when("inner_attribute_item").then(&[Leads(1)]),
    when("field_declaration").with_lead().matching(r"#\[(?:arg|clap|structopt)\([^\]]*?\bshort\s*=\s*.(\w)")
        .then(&[Has(Claims, "short flag", Exact)]),
    when("field_declaration").with_lead().matching(r"(?s)#\[(?:arg|clap|structopt)\([^\]]*?\bshort\s*[,)].*\n\s*(?:pub(?:\(\w+\))? )?(\w)\w*\s*:")
        .then(&[Has(Claims, "short flag", Exact)]),
    when("field_declaration enum_variant").with_lead().matching(r#"#\[serde\([^\]]*?\brename\s*=\s*"([^"]+)"#)
        .then(&[Has(Claims, "serialised name", Exact)]),
    when("field_declaration enum_variant").with_lead().matching(r#"#\[prost\([^\]]*?\btag\s*=\s*"?(\d+)"#)
        .then(&[Has(Claims, "tag", Exact)]),
    when("scoped_identifier scoped_type_identifier scoped_use_list use_wildcard token_tree")
        .matching(r"(?:^|[^\w:])([a-z]\w*)::").then(&[Has(Needs, "crate", Package)]),
    // Arms for distinct constants take distinct values, wherever they stand.
    when("match_arm").matching(r#"^(?:"[^"]*"|[\w:]+::[A-Z]\w*(?:\([\w, ]*\)|\s*\{[\w,\s.]*\})?)\s*=>"#).then(&[Plays(Role::Key)]),
    when("field_pattern").matching(r"^(?:ref\s+)?(?:mut\s+)?(\w+)").then(&[Plays(Role::Key), Named(Exact)]),
    when("let_declaration").matching(r#"^let\s+(?:mut\s+)?\w+\s*(?::[^=]*)?=\s*(?:true|false|None|\d\w*|"[^"]*"|(?:Vec|String|\w+(?:Map|Set))::new\(\));$"#).then(&[Inert]),
    when("or_pattern").then(&[Gathers("*_literal identifier scoped_identifier")]),
    common::store("expression_statement"),
    common::check("expression_statement", r"^assert\w*!"),
    common::equality("expression_statement", r"^assert_eq!\(\s*([^,]+)"),
    common::signature("visibility_modifier parameters"),
    common::rest("base_field_initializer remaining_field_pattern"),
    common::numbered_row("tuple_expression"),
    common::literal_arm("match_arm"),
    when("function_item").with_lead().matching(r#"(?m)^\s*#\[(get|post|put|patch|delete)\("(/[^"]*)"\)\]"#).then(&[Has(Claims, "route", Route)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "use_declaration extern_crate_declaration"),
    (Is::ImportList, "use_list"),
    (Is::Declaration, "function_item function_signature_item struct_item enum_item union_item
        trait_item type_item mod_item macro_definition impl_item associated_type
        field_declaration"),
    (Is::Key, "const_item static_item field_initializer shorthand_field_initializer"),
    (Is::Variable, "let_declaration"),
    (Is::Variant, "enum_variant"),
    (Is::Case, "match_arm"),
    (Is::Attribute, "attribute_item inner_attribute_item"),
    (Is::Prefix, "attribute_item"),
    (Is::Array, "array_expression"),
    (Is::Chain, "or_pattern"),
    (Is::List, "use_list arguments parameters array_expression field_declaration_list
        field_initializer_list enum_variant_list"),
    (Is::String, "string_literal raw_string_literal char_literal"),
    (Is::Extension, "impl_item"),
    (Is::Field, "field_declaration"),
    (Is::Call, "call_expression"),
    (Is::Top, "source_file"),
    (Is::Tokens, "token_tree"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier type_identifier shorthand_field_identifier"),
    (Is::MemberName, "field_identifier"),
    (Is::Scope, "block declaration_list function_item function_signature_item struct_item
        enum_item enum_variant union_item impl_item trait_item type_item match_arm
        for_expression if_expression while_expression function_type"),
    (Is::Lambda, "closure_expression"),
    (Is::Generic, "generic_function generic_type generic_type_with_turbofish"),
    (Is::Opaque, "scoped_identifier range_pattern macro_invocation parameter"),
    (Is::Importer, "use_declaration"),
    (Is::HoldsNames, "string_content"),
    (Is::PassesType, "unary_expression try_expression reference_expression"),
    (Is::Spread, "base_field_initializer"),
    (Is::NotPassed, "self_parameter attribute_item"),
];

static NAMES: Names = Names {
    family: "Rust",
    defines: &[
        ("mod_item", Module, "name"),
        ("struct_item", Type, "name"),
        ("enum_item", Type, "name"),
        ("union_item", Type, "name"),
        ("trait_item", Type, "name"),
        ("type_item", Type, "name"),
        ("associated_type", Type, "name"),
        ("impl_item", Extension, "type"),
        ("function_item", Function, "name"),
        ("function_signature_item", Function, "name"),
        ("macro_definition", Macro, "name"),
        ("const_item", Variable, "name"),
        ("static_item", Variable, "name"),
        ("let_declaration", Variable, "pattern"),
        ("field_declaration", Field, "name"),
        ("enum_variant", Variant, "name"),
        ("parameter", Parameter, "pattern"),
        ("type_parameter", Parameter, "name"),
        ("const_parameter", Parameter, "name"),
    ],
    binds: &[
        ("let_condition", "pattern"),
        ("for_expression", "pattern"),
        ("match_arm", "pattern"),
        ("closure_expression", "parameters"),
    ],
    members: &[
        ("field_expression", "value", "field"),
        ("scoped_identifier", "path", "name"),
        ("scoped_type_identifier", "path", "name"),
    ],
    calls: &[
        ("call_expression", "function", "arguments"),
        ("struct_expression", "name", "body"),
    ],
    supertypes: &[
        ("impl_item", "trait", Implements),
        ("trait_item", "bounds", Extends),
    ],
    labels: &[("type_binding", "name")],
    binds_only: &[("field_pattern", "pattern")],
    named_arguments: &[
        ("field_initializer", "field"),
        ("shorthand_field_initializer", ""),
    ],
    literal_fields: &[
        ("field_initializer", "field", 3, "name"),
        ("field_pattern", "name", 2, "type"),
    ],
    imports,
    in_text,
    module,
    resolve,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    const LONGEST_PATH: usize = 500;
    let mut pending = vec![(String::new(), node.child_by_field_name("argument")?)];
    while let Some((prefix, tree)) = pending.pop() {
        match tree.kind() {
            "use_list" => {
                let items = nodes::children_at(tree, "").into_iter().rev();
                pending.extend(items.map(|item| (prefix.clone(), item)));
            }
            "scoped_use_list" if prefix.len() < LONGEST_PATH => {
                let path = found.field(tree, "path").unwrap_or_default();
                pending.push((
                    format!("{prefix}{path}::"),
                    tree.child_by_field_name("list")?,
                ));
            }
            "use_as_clause" => {
                let path = prefix + &found.field(tree, "path")?;
                found.add_last(tree, &path, "::", found.field(tree, "alias").as_deref());
            }
            _ if tree.is_extra() => {}
            _ => found.add_last(tree, &(prefix + &found.bare(tree)), "::", None),
        }
    }
    Some(())
}

/// A macro's string may name a variable: `"{name}"`.
fn in_text(text: &str, is_in_macro: bool) -> Vec<String> {
    let written = text.replace("{{", "");
    let holes = written.split('{').skip(1).filter(|_| is_in_macro);
    let names = holes.filter_map(|hole| Some(&hole[..hole.find(['}', ':'])?]));
    names.map(String::from).collect()
}

fn module(path: &str) -> Vec<&str> {
    modules::named(path, ".rs", "mod lib main")
}

fn resolve(
    Lookup {
        user,
        module: written,
        home: path,
    }: Lookup<'_>,
) -> Reach {
    let home = module(path);
    let mut named = written
        .split("::")
        .filter(|step| !step.is_empty())
        .peekable();
    let mut wanted = module(user);
    match named.peek().copied() {
        Some("crate") => {
            wanted = crate_root(user);
            named.next();
        }
        Some("self" | "super") => {
            while let Some(step) = named.next_if(|step| matches!(*step, "self" | "super")) {
                wanted.truncate(wanted.len().saturating_sub(usize::from(step == "super")));
            }
        }
        Some("std" | "core" | "alloc") | None => return Reach::None,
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
                return Reach::None;
            }
            named.next();
        }
    }
    wanted.extend(named);
    match crate_root(path).len() <= wanted.len() {
        true => Reach::within(&wanted, &home),
        false => Reach::None,
    }
}

fn crate_root(path: &str) -> Vec<&str> {
    let mut steps = modules::folder(path);
    if let Some(at) = steps.iter().rposition(|step| *step == "src") {
        steps.truncate(at + 1);
    }
    steps
}
