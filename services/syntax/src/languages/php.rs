//! PHP.

use tree_sitter::Node;

use super::common;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{
    Bodies, Imports, Is, Meaning, Names, Profile, Reader, Role, Sharing, Words, nouns, when,
};

pub(super) static PHP: Profile = Profile {
    name: "PHP",
    files: "*.php",
    programs: "php*",
    reader: Reader::Grammar(|| tree_sitter_php::LANGUAGE_PHP.into()),
    traits: &[
        Code,
        GlobalRoot,
        UniqueImports,
        ImportsTypes,
        LooseUnpacking,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        comments: "// /* #",
        ..Words::CODE
    },
    meanings: &[MEANINGS, &common::handlers("catch_clause", WIDE_ERRORS)],
    bodies: Bodies::Braces,
    names: Some(&NAMES),
    ..Profile::PLAIN
};

const WIDE_ERRORS: [&str; 3] = [
    r"^[^{]*\b(?:Runtime|Logic)Exception\b",
    r"^[^{]*\b(?:Exception|Error)\b",
    r"^[^{]*\bThrowable\b",
];

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("namespace_use_declaration qualified_name").matching(r"^(?:use\s+(?:function\s+|const\s+)?\\?|\\)(\w+\\[\w\\]*)")
        .then(&[Has(Needs, nouns::COMPOSER_PACKAGE, AnyCase)]),
    when("class_declaration").in_files("*migrations/*").matching(r"^(?:final\s+)?class\s+(\w+)").then(&[Has(ClaimsInFolder, "migration name", Exact)]),
    when("simple_parameter").matching(r"(\$\w+)").then(&[Plays(Role::Member), Named(Exact)]),
    when("declare_statement").then(&[Leads(2)]),
    when("namespace_definition").matching(r";$").then(&[Leads(1)]),
    when("const_declaration").matching(r"(\w+)\s*=").then(&[Plays(Role::Key), Named(Exact)]),
    when("property_declaration").matching(r"(\$\w+)").then(&[Plays(Role::Key), Named(Exact)]),
    when("method_declaration function_definition").matching(r"\bfunction\s+&?(\w+)").then(&[Plays(Role::Declaration), Named(AnyCase)]),
    // Two spellings are one name, but are not one piece of work.
    when("method_declaration function_definition").matching(r"^[^(]*\bfunction\s+&?(\w+)").then(&[Has(Claims, "function", Exact)]),
    when("array_element_initializer").matching(r#"^["']([^"']*)["']\s*=>"#).then(&[Plays(Role::Key), Named(Exact)]),
    when("expression_statement").matching(r#"^(Route::(?:get|post|put|patch|delete))\(\s*["']/?([^"']*)"#)
        .then(&[Has(Claims, "route", Route), Ranks(0)]),
    when("expression_statement").matching(r"^Route::fallback\(").then(&[Ranks(1)]),
    common::optional("simple_parameter property_promotion_parameter").matching(r"\$\w+\s*="),
    common::rest("variadic_parameter"),
    common::literal_arm("match_conditional_expression"),
    common::constant("const_declaration"),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "namespace_use_declaration"),
    (Is::Declaration, "class_declaration interface_declaration trait_declaration enum_declaration"),
    (Is::Variant, "enum_case"),
    (Is::Branch, "case_statement"),
    (Is::Case, "case_statement default_statement match_conditional_expression match_default_expression catch_clause"),
    (Is::Catch, "catch_clause"),
    (Is::Attribute, "attribute_group"),
    (Is::Array, "array_creation_expression"),
    (Is::List, "array_creation_expression arguments formal_parameters"),
    (Is::String, "string encapsed_string heredoc nowdoc text"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "name"),
    (Is::Scope, "class_declaration interface_declaration trait_declaration enum_declaration method_declaration
        function_definition"),
    (Is::Lambda, "anonymous_function arrow_function"),
    (Is::Importer, "namespace_use_clause"),
    (Is::Namespace, "namespace_definition"),
];

static NAMES: Names = Names {
    family: "PHP",
    sharing: Sharing::Package,
    defines: &[
        (
            "class_declaration interface_declaration trait_declaration enum_declaration",
            Type,
            "name",
        ),
        ("method_declaration function_definition", Function, "name"),
        ("const_element", Variable, ":name"),
        ("property_element", Field, "name"),
        ("enum_case", Variant, "name"),
        (
            "simple_parameter property_promotion_parameter",
            Parameter,
            "name",
        ),
    ],
    binds: &[("assignment_expression", ":variable_name")],
    members: &[
        (
            "member_call_expression member_access_expression",
            "object",
            "name",
        ),
        ("scoped_call_expression", "scope", "name"),
        ("class_constant_access_expression qualified_name", "", ""),
    ],
    calls: &[
        ("function_call_expression", "function", "arguments"),
        (
            "member_call_expression scoped_call_expression",
            "name",
            "arguments",
        ),
    ],
    supertypes: &[
        ("base_clause", "", Extends),
        ("class_interface_clause", "", Implements),
    ],
    labels: &[("argument", "name")],
    named_arguments: &[("argument", "name")],
    imports,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let path = found.text(node.named_child(0)?);
    found.add_last(
        node,
        path.trim_start_matches('\\'),
        "\\",
        found.field(node, "alias").as_deref(),
    );
    Some(())
}
