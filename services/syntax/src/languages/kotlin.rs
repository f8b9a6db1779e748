//! Kotlin.

use tree_sitter::Node;

use super::ties::{IN_CATALOGUE, IN_GRADLE, JVM_IMPORT};
use super::{common, java};
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{
    Bodies, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Role, Sharing, Words, nouns,
    when,
};

pub(super) static KOTLIN: Profile = Profile {
    name: "Kotlin",
    files: "*.kt *.kts",
    reader: Reader::Grammar(|| tree_sitter_kotlin_ng::LANGUAGE.into()),
    traits: &[
        Code,
        CompleteMatches,
        SeesMembers,
        UniqueLocals,
        NamedArguments,
        LooseUnpacking,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words::CODE,
    meanings: &[
        MEANINGS,
        &common::handlers("catch_block", java::WIDE_ERRORS),
    ],
    bodies: Bodies::Braces,
    keywords: &Keywords {
        tuples: "Pair Triple",
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("import").matching(JVM_IMPORT).then(&[Has(Needs, nouns::ARTIFACT, AnyCase)]),
    when("call_expression").in_files("*.gradle.kts").matching(IN_GRADLE).then(&[Has(Provides, nouns::ARTIFACT, AnyCase)]),
    when("call_expression").in_files("*.gradle.kts").matching(IN_CATALOGUE).then(&[Has(Needs, nouns::CATALOGUE_ENTRY, Package)]),
    when("file_annotation").then(&[Leads(3)]),
    when("package_header").then(&[Leads(2)]),
    when("import").then(&[Leads(1)]),
    when("function_declaration").matching(r"\bfun\s+(?:<[^(]*?>\s*)?([^(]+\([^)]*\))").then(&[Plays(Role::Declaration), Named(Exact)]),
    when("companion_object").matching(r"\b(companion object)").then(&[Plays(Role::Declaration), Named(Exact)]),
    when("enum_entry class_parameter").matching(r"(?:\bva[lr]\s+|^)(\w+)\s*(?:[:(]|$)").then(&[Plays(Role::Member), Named(Exact)]),
    when("value_argument").matching(r"^(\w+)\s*=[^=]").then(&[Plays(Role::Key), Named(Exact)]),
    when("when_entry").then(&[Ranks(0)]),
    when("when_entry").matching(r"^else\b").then(&[Ranks(1)]),
    when("property_declaration class_parameter").matching(r#"@(?:SerialName|SerializedName|JsonProperty)\(\s*"([^"]+)"#)
        .then(&[Has(Claims, "serialised name", Exact)]),
    when("call_expression").in_files("*.gradle.kts").matching(r#"^(\w*(?:[iI]mplementation|[aA]pi|Only))\("([\w.-]+:[\w.-]+)"#)
        .then(&[Plays(Role::Key), Named(Exact), Pins]),
    when("infix_expression").in_files("*.gradle.kts").matching(r#"^((?:kotlin|id)\("[^"]+"\))\s+version\s"#).then(&[Plays(Role::Member), Named(Exact), Pins]),
    when("property_declaration class_parameter").matching(r"@(ProtoNumber)\(\s*(\d+)").then(&[Has(Claims, "tag", Exact)]),
    when("value_arguments").after(r"\b(?:s|mutableS|hashS)etOf$").then(&[Gathers("value_argument")]),
    when("value_arguments").in_files("*/settings.gradle.kts").after(r"^include$").then(&[Gathers("value_argument")]),
    common::store("assignment"),
    common::check("call_expression", r"^assert[A-Z]\w*\("),
    common::equality("call_expression", r"^assertEquals\([^,]*,\s*(.*)\)"),
    when("value_arguments").after(r"\b(?:map|mutableMap|hashMap)Of(?:<.*>)?$").then(&[Gathers("value_argument")]),
    when("value_argument").matching(r#"^("[^"]*"|[\w.]+) to "#).then(&[Has(Claims, "key", Exact)]),
    common::literal_arm("when_entry"),
    common::constant("property_declaration"),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "import"),
    (Is::Package, "package_header"),
    (Is::Declaration, "class_declaration object_declaration"),
    (Is::Variable, "property_declaration"),
    (Is::Case, "when_entry"),
    (Is::Attribute, "annotation"),
    (Is::Top, "source_file class_body"),
    (Is::NameHolder, "variable_declaration"),
    (Is::List, "value_arguments function_value_parameters class_parameters"),
    (Is::String, "string_literal multiline_string_literal character_literal"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier"),
    (Is::Scope, "class_declaration object_declaration function_declaration block for_statement"),
    (Is::Lambda, "lambda_literal anonymous_function secondary_constructor anonymous_initializer getter setter"),
    (Is::Importer, "import"),
    (Is::Namespace, "package_header"),
];

static NAMES: Names = Names {
    family: "Kotlin",
    sharing: Sharing::Package,
    defines: &[
        ("class_declaration object_declaration", Type, "name"),
        ("type_alias", Type, "type"),
        ("function_declaration", Function, "name"),
        ("variable_declaration", Variable, ":identifier"),
        ("class_parameter", Field, ":identifier"),
        ("enum_entry", Variant, ":identifier"),
        ("parameter", Parameter, ":identifier"),
    ],
    members: &[("navigation_expression user_type", "", "")],
    bodies: &[":function_body"],
    parameters: Some(":function_value_parameters"),
    calls: &[("call_expression", "", ":value_arguments")],
    supertypes: &[("delegation_specifier", "", Extends)],
    imports,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let text = found.text(node);
    let mut words = text.trim_end_matches(';').split_whitespace().skip(1);
    found.add_last(node, words.next()?, ".", words.nth(1));
    Some(())
}
