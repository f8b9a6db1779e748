//! Ruby.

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
    ImportNames, Imported, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Sharing, Words,
    nodes, nouns, when,
};

pub(super) static RUBY: Profile = Profile {
    name: "Ruby",
    files: "*.rb *.rake *.gemspec *.gemfile */gemfile */rakefile",
    programs: "ruby",
    reader: Reader::Grammar(|| tree_sitter_ruby::LANGUAGE.into()),
    traits: &[
        Code,
        LabelsEndWithLine,
        SeesMembers,
        ImportsFiles,
        BareFunctions,
        ImpliedResults,
        LooseUnpacking,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        comments: "#",
        loads: "require require_relative gem",
        ..Words::CODE
    },
    import_names: ImportNames::Quoted,
    keywords: &Keywords {
        importers: "attr_reader attr_writer attr_accessor",
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    meanings: &[MEANINGS, &common::handlers("rescue", WIDE_ERRORS)],
    ..Profile::PLAIN
};

const WIDE_ERRORS: [&str; 3] = [
    r"^.*\b(?:IO|SystemCall|Runtime|Name|Index|Range|Argument)Error\b",
    r"^rescue[ \t]*(?:StandardError\b|=>|\r?\n)",
    r"^rescue\s+Exception\b",
];

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("call").in_files("*/gemfile *.gemspec").matching(r#"^(?:gem|\w+\.add_\w*dependency)[\s(]+["']([\w.-]+)"#).then(&[Has(Provides, nouns::GEM, Exact)]),
    when("call scope_resolution").matching(r#"^(?:require[\s(]+["']([\w./-]+)|(?:::)?([A-Z]\w+)(?:\.|::))"#).then(&[Has(Needs, nouns::GEM, Exact)]),
    when("class").in_files("*/migrate/*").matching(r"^class\s+(\w+)\s*<\s*ActiveRecord::Migration").then(&[Has(ClaimsInFolder, "migration name", Exact)]),
    when("call identifier").matching(r"^(?:exit|abort)(?:[ (][^\n]*)?$").then(&[Ends(true)]),
    // These may or may not leave.
    when("if_modifier unless_modifier rescue_modifier").then(&[Ends(false)]),
    when("call").in_files("*/routes.rb").matching(r#"^(get|post|put|patch|delete|match)\s+["']([^"']+)"#)
        .then(&[Has(Claims, "route", Route), Ranks(0)]),
    when("call").in_files("*/routes.rb").matching(r#"^\w+\s+["']/?\*"#).then(&[Ranks(1)]),
    when("call").in_files("*/gemfile *.gemspec").matching(r"^(?:gem|\w+\.add_\w*dependency)\b").then(&[Pins]),
    when("call").in_files("*/gemfile").matching(r#"^gem[\s(]+["']([\w.-]+)"#).then(&[Has(Claims, "gem", Exact)]),
    common::optional("optional_parameter"),
    common::rest("splat_parameter"),
    when("keyword_parameter").then(&[Trails(3)]),
    when("hash_splat_parameter").then(&[Trails(4)]),
    when("block_parameter block_argument").then(&[Trails(5)]),
    common::numbered_row("array"),
    common::literal_arm("when"),
    common::constant("assignment"),
    common::pragma(r"^#\s*(frozen_string_literal|encoding|typed):"),
    when("call").matching(r#"^(\w+)\.on[\s(]+["'](-\w)\b"#).then(&[Has(Claims, "flag", Exact)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Declaration, "method singleton_method class module"),
    (Is::Key, "pair"),
    (Is::Variable, "assignment"),
    (Is::Case, "when in_clause"),
    (Is::Transparent, "body_statement"),
    (Is::Array, "array string_array symbol_array"),
    (Is::List, "argument_list method_parameters array hash"),
    (Is::String, "string heredoc_body regex subshell"),
    (Is::Call, "call"),
    (Is::Top, "program module"),
    (Is::Class, "class"),
    (Is::OfSelf, "singleton_method"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier constant instance_variable class_variable"),
    (Is::Scope, "module class singleton_class method singleton_method"),
    (Is::Lambda, "block do_block lambda"),
    (Is::Opaque, "call element_reference"),
    (Is::Condition, "if unless elsif else when rescue if_modifier unless_modifier
        singleton_class"),
    (Is::Importer, "call"),
    (Is::WholeName, "setter"),
    (Is::Conventional, "assignment call"),
    (Is::KeywordParameter, "keyword_parameter"),
    (Is::NotPassed, "block_parameter block_argument"),
];

static NAMES: Names = Names {
    family: "Ruby",
    sharing: Sharing::Loading,
    defines: &[
        ("module", Type, "name"),
        ("class", Type, "name"),
        ("method", Function, "name"),
        ("singleton_method", Function, "name"),
        ("alias", Function, "name"),
        ("assignment", Variable, "left"),
        ("operator_assignment", Variable, "left"),
    ],
    binds: &[
        ("method_parameters", ""),
        ("block_parameters", ""),
        ("lambda_parameters", ""),
        ("exception_variable", ""),
        ("for", "pattern"),
    ],
    members: &[
        ("call", "receiver", "method"),
        ("scope_resolution", "scope", "name"),
    ],
    calls: &[("call", "method", "arguments")],
    supertypes: &[("superclass", "", Extends)],
    named_arguments: &[("pair", "key")],
    imports,
    conventions,
    resolve,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let method = found.field(node, "method")?;
    let argument = node.child_by_field_name("arguments")?.named_child(0)?;
    let module = match method.as_str() {
        "require" => found.bare(argument),
        "require_relative" => format!("./{}", found.bare(argument)),
        "include" | "extend" | "prepend" => {
            found.mixin = nodes::head_type(&found.text(argument));
            return None;
        }
        _ => return None,
    };
    found.add(node, &module, Imported::All, None);
    Some(())
}

/// `@total = 0`, `self.total = 0` and `attr_reader :total`.
fn conventions(node: Node<'_>, file: &[u8]) -> Vec<String> {
    let field = |name| Some(nodes::of(file, node.child_by_field_name(name)?));
    if field("method").is_some_and(|method| method.starts_with("attr_")) {
        let listed = node
            .child_by_field_name("arguments")
            .map(|list| nodes::children_at(list, ""));
        let name = |symbol| {
            nodes::of(file, symbol)
                .trim_matches([':', '"', '\''])
                .to_owned()
        };
        return listed.into_iter().flatten().map(name).collect();
    }
    match field("left").and_then(|left| nodes::path(&left)) {
        Some(path) if path.len() == 1 && path[0].starts_with('@') => path,
        _ => nodes::own_member(node, file),
    }
}

fn resolve(lookup: Lookup<'_>) -> Reach {
    modules::by_path(lookup, |path| modules::named(path, ".rb", ""))
}
