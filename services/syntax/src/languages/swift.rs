//! Swift.

use super::common;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{
    Bodies, ImportNames, Imported, Is, Meaning, Names, Profile, Reader, Role, Sharing, Words, when,
};

pub(super) static SWIFT: Profile = Profile {
    name: "Swift",
    files: "*.swift",
    reader: Reader::Grammar(|| tree_sitter_swift::LANGUAGE.into()),
    traits: &[
        Code,
        CompleteMatches,
        SeesMembers,
        UniqueLocals,
        ArgumentLabels,
        SpreadMembers,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        directives: Some(["#if", "#endif"]),
        tests: "",
        ..Words::CODE
    },
    import_names: ImportNames::Whole,
    meanings: &[MEANINGS],
    bodies: Bodies::Braces,
    names: Some(&NAMES),
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("import_declaration").matching(r"\bimport\s+(\w+)").then(&[Has(Needs, "Swift package", AnyCase)]),
    when("property_declaration").in_files("*/package.swift").matching(r#"\.package\([^)]*?/([\w-]+)(?:\.git)?"|\.(?:product|target)\(\s*name:\s*"(\w+)"#)
        .then(&[Has(Provides, "Swift package", AnyCase)]),
    // Overloads may differ in labels, types or result.
    when("function_declaration protocol_function_declaration").matching(r"\bfunc\s+([^{]+)")
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    when("init_declaration subscript_declaration").matching(r"\b((?:init|subscript)\b[^{]+)")
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    when("class_declaration protocol_declaration typealias_declaration")
        .matching(r"\b(?:class|struct|enum|actor|protocol|typealias|extension)\s+([\w.`]+)")
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    // A type may be extended any number of times.
    when("class_declaration").matching(r"^[^{]*\b(extension\s[^{]*)").then(&[Keyed(Exact)]),
    // The order of plain stored properties is that of the initialiser's parameters. These are not among them.
    when("property_declaration").matching(r"^(?:@\w+(?:\([^)]*\))?\s+)*(?:(?:public|internal|nonisolated)\s+)*(?:(?:private|fileprivate)(?:\(set\))?\s[^=]*=|static\s|lazy\s)")
        .then(&[Plays(Role::Key)]),
    when("property_declaration").matching(r"^[^=\n]*\bvar\s+\w+\s*:[^=\n]*\{").then(&[Plays(Role::Declaration)]),
    when("value_argument").matching(r"^(\w+):").then(&[Plays(Role::Member), Named(Exact)]),
    when("enum_entry").matching(r#"=\s*(?:(-?\d\w*)|"([^"]*)")|^case (\w+)$"#).then(&[Has(Claims, "raw value", Value)]),
    when("switch_entry").then(&[Ranks(0)]),
    when("switch_entry").matching(r"^(?:@unknown\s+)?default\b").then(&[Ranks(1)]),
    when("call_expression").matching(r"^(?:fatalError|exit)\(").then(&[Ends(true)]),
    when("switch_entry").matching(r#"^case (?:(?:\.\w+|"[^"]*")(?:,\s*)?)+:"#).then(&[Plays(Role::Key)]),
    when("switch_entry").matching(r"\bfallthrough\b").then(&[Plays(Role::Case)]),
    when("switch_entry").then(&[Gathers("switch_pattern")]),
    // A case's position counts only where the enum has numbers for raw values, or is `Comparable`.
    when("enum_class_body")
        .after(r"\benum \w+(?:[:,] (?:String|CodingKey|\w*Error|Sendable|Equatable|Hashable|Identifiable|CaseIterable|Codable|Decodable|Encodable))* $")
        .then(&[Gathers("enum_entry")]),
    when("array_literal").after(r": Set<\w+> = $|\bSet\($").then(&[Gathers("*")]),
    when("property_declaration").playing(Role::Local).matching(r#"^(?:let|var) \w+(?::[^=]+)? = (?:true|false|nil|\d+|\[\]|"[^"\\]*")$"#).then(&[Inert]),
    common::store("assignment"),
    common::check("macro_invocation call_expression", r"^(?:#expect|XCTAssert\w*)\("),
    common::equality("macro_invocation call_expression", r"^(?:#expect\((.*?) == |XCTAssertEqual\(\s*([^,]+))"),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "import_declaration"),
    (Is::Variable, "property_declaration"),
    (Is::Declaration, "protocol_property_declaration"),
    (Is::Member, "enum_entry"),
    (Is::Case, "switch_entry"),
    (Is::Attribute, "attribute"),
    (Is::Transparent, "statements"),
    (Is::Top, "source_file"),
    (Is::Class, "class_body enum_class_body"),
    (Is::Array, "array_literal"),
    (Is::List, "array_literal dictionary_literal value_arguments"),
    (Is::Pairs, "dictionary_literal"),
    (Is::String, "line_string_literal multi_line_string_literal raw_string_literal"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Importer, "import_declaration"),
    (Is::Name, "simple_identifier type_identifier"),
    (Is::Scope, "class_declaration protocol_declaration function_declaration protocol_function_declaration
        statements for_statement if_statement switch_entry catch_block"),
    (Is::Lambda, "lambda_literal init_declaration subscript_declaration computed_property"),
    (Is::Opaque, "user_type"),
];

static NAMES: Names = Names {
    family: "Swift",
    sharing: Sharing::Program,
    defines: &[
        ("class_declaration", Type, ":type_identifier"),
        ("protocol_declaration", Type, "name"),
        ("typealias_declaration", Type, ":type_identifier"),
        ("function_declaration", Function, ":simple_identifier"),
        (
            "protocol_function_declaration",
            Function,
            ":simple_identifier",
        ),
        ("property_declaration", Variable, "name"),
        ("protocol_property_declaration", Field, "name"),
        ("enum_entry", Variant, "name"),
        ("parameter", Parameter, "name"),
        ("lambda_parameter", Parameter, "name"),
    ],
    binds: &[
        ("for_statement", "item"),
        (
            "if_statement guard_statement while_statement pattern",
            "bound_identifier",
        ),
    ],
    members: &[
        ("navigation_suffix", "target", "suffix"),
        ("navigation_expression", "target", "suffix"),
        ("prefix_expression", "operation", "target"),
    ],
    bodies: &["computed_value"],
    parameters: Some(""),
    calls: &[("call_expression", "", ":value_arguments")],
    named_arguments: &[("value_argument", "name")],
    supertypes: &[("inheritance_specifier", "", Extends)],
    labels: &[("value_argument_label", ""), ("parameter", "external_name")],
    imports: |node, found| {
        let module = found.bare(node.named_children(&mut node.walk()).last()?);
        found.add(node, &module, Imported::All, None);
        Some(())
    },
    ..Names::NONE
};
