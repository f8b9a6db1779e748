//! Java.

use itertools::Itertools;
use tree_sitter::Node;

use super::common;
use super::ties::JVM_IMPORT;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{
    Bodies, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Role, Sharing, Words, nodes,
    nouns, when,
};

pub(super) static JAVA: Profile = Profile {
    name: "Java",
    files: "*.java",
    reader: Reader::Grammar(|| tree_sitter_java::LANGUAGE.into()),
    traits: &[
        Code,
        ConstantLabels,
        ErasedTypes,
        SeesMembers,
        UniqueLocals,
        ImportsTypes,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words::CODE,
    bodies: Bodies::Braces,
    keywords: &Keywords {
        also_reserved: "boolean break catch char class continue double final finally float instanceof int long new private protected public switch throw throws try void",
        names_lead: false,
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    meanings: &[MEANINGS, &common::handlers("catch_clause", WIDE_ERRORS)],
    ..Profile::PLAIN
};

pub(super) const WIDE_ERRORS: [&str; 3] = [
    r"^[^{]*\b(?:IllegalArgument|IllegalState|IndexOutOfBounds|NoSuchElement|UnsupportedOperation|Socket|InterruptedIO|FileSystem)Exception\b",
    r"^[^{]*\b(?:IO|SQL|Runtime|GeneralSecurity|ReflectiveOperation)Exception\b",
    r"^[^{]*\b(?:Exception|Throwable)\b",
];

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("import_declaration").matching(JVM_IMPORT).then(&[Has(Needs, nouns::ARTIFACT, AnyCase)]),
    when("package_declaration").then(&[Leads(2)]),
    when("import_declaration").then(&[Leads(1)]),
    when("formal_parameter").matching(r"(\w+)(?:\[\])*$").then(&[Plays(Role::Member), Named(Exact)]),
    when("field_declaration").matching(r#"@(?:JsonProperty|SerializedName|Column)\(\s*(?:\w+\s*=\s*)?"([^"]+)"#)
        .then(&[Has(Claims, "serialised name", Exact)]),
    when("method_declaration").matching(r#"@((?:Get|Post|Put|Patch|Delete)Mapping)\(\s*(?:\w+\s*=\s*)?"([^"]+)"\s*\)"#)
        .then(&[Has(Claims, "route", Route)]),
    common::store("expression_statement"),
    common::check("expression_statement", r"^assert[A-Z]\w*\("),
    common::equality("expression_statement", r"^(?:assertEquals\([^,]*,\s*(.*)\)|assertThat\((.*?)\)\s*\.isEqualTo)"),
    when("type_list").then(&[Gathers("*")]),
    common::rest("spread_parameter"),
    common::literal_arm("switch_rule"),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "import_declaration"),
    (Is::Declaration, "class_declaration interface_declaration enum_declaration
        record_declaration annotation_type_declaration
        annotation_type_element_declaration"),
    (Is::Overload, "method_declaration constructor_declaration"),
    (Is::Key, "field_declaration constant_declaration element_value_pair"),
    (Is::Variable, "local_variable_declaration assignment_expression"),
    (Is::Member, "enum_constant"),
    (Is::Branch, "switch_block_statement_group"),
    (Is::Case, "switch_block_statement_group switch_rule catch_clause"),
    (Is::Attribute, "annotation marker_annotation"),
    (Is::Wrapper, "expression_statement"),
    (Is::Array, "array_initializer element_value_array_initializer"),
    (Is::List, "argument_list formal_parameters array_initializer
        element_value_array_initializer enum_body"),
    (Is::String, "string_literal character_literal"),
    (Is::Package, "package_declaration"),
    (Is::Catch, "catch_clause"),
    (Is::Top, "program"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier type_identifier"),
    (Is::Scope, "block constructor_body class_body class_declaration interface_declaration
        enum_declaration record_declaration annotation_type_declaration
        method_declaration constructor_declaration for_statement enhanced_for_statement
        catch_clause try_with_resources_statement switch_block"),
    (Is::Lambda, "lambda_expression static_initializer object_creation_expression"),
    (Is::Surround, "field_declaration constant_declaration local_variable_declaration
        spread_parameter"),
    (Is::Generic, "generic_type"),
    (Is::Opaque, "formal_parameter spread_parameter"),
    (Is::Importer, "import_declaration"),
    (Is::Namespace, "package_declaration"),
    (Is::PassesType, "unary_expression"),
    (Is::NotPassed, "receiver_parameter"),
];

static NAMES: Names = Names {
    family: "Java",
    sharing: Sharing::Package,
    defines: &[
        ("class_declaration", Type, "name"),
        ("interface_declaration", Type, "name"),
        ("enum_declaration", Type, "name"),
        ("record_declaration", Type, "name"),
        ("annotation_type_declaration", Type, "name"),
        ("method_declaration", Function, "name"),
        ("constructor_declaration", Function, "name"),
        ("annotation_type_element_declaration", Function, "name"),
        ("variable_declarator", Variable, "name"),
        ("resource", Variable, "name"),
        ("enum_constant", Variant, "name"),
        ("formal_parameter", Parameter, "name"),
        ("catch_formal_parameter", Parameter, "name"),
        ("type_parameter", Parameter, ":type_identifier"),
    ],
    binds: &[
        ("enhanced_for_statement", "name"),
        ("instanceof_expression", "name"),
        ("lambda_expression", "parameters"),
        ("type_pattern", ":identifier"),
    ],
    members: &[
        ("field_access", "object", "field"),
        ("method_invocation", "object", "name"),
        ("scoped_identifier", "scope", "name"),
        ("scoped_type_identifier", "", ""),
        ("method_reference", "", ""),
    ],
    calls: &[
        ("method_invocation", "name", "arguments"),
        ("object_creation_expression", "type", "arguments"),
    ],
    supertypes: &[
        ("superclass", "", Extends),
        ("extends_interfaces", "", Extends),
        ("super_interfaces", "", Implements),
    ],
    labels: &[("element_value_pair", "key")],
    imports,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let steps = nodes::children_at(node, "")
        .into_iter()
        .filter(|step| !step.is_extra());
    let path = steps.map(|step| found.text(step)).join(".");
    found.add_last(node, &path, ".", None);
    Some(())
}
