//! C#.

use tree_sitter::Node;

use super::common;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{
    Bodies, ImportNames, Imported, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Sharing,
    Words, nouns, when,
};

pub(super) static C_SHARP: Profile = Profile {
    name: "C#",
    files: "*.cs",
    reader: Reader::Grammar(|| tree_sitter_c_sharp::LANGUAGE.into()),
    traits: &[
        Code,
        ConstantLabels,
        GlobalRoot,
        SeesMembers,
        UniqueLocals,
        NamedArguments,
        MixedSupertypes,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        directives: Some(["#if", "#endif"]),
        ..Words::CODE
    },
    import_names: ImportNames::Whole,
    bodies: Bodies::Braces,
    keywords: &Keywords {
        also_reserved: "bool break catch class continue double finally float foreach int internal long new private protected public readonly string switch throw try using void",
        names_lead: false,
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    meanings: &[MEANINGS, &common::handlers("catch_clause", WIDE_ERRORS)],
    ..Profile::PLAIN
};

const WIDE_ERRORS: [&str; 3] = [
    r"^[^{]*\b(?:IO|Argument|InvalidOperation|OperationCanceled|Arithmetic|Format|NotSupported|Db)Exception\s*\w*\)\s*\{",
    r"^[^{]*\b(?:System|Application)Exception\s*\w*\)\s*\{",
    r"^catch\s*(?:\{|\(\s*(?:System\.)?Exception\b[^)]*\)\s*\{)",
];

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("using_directive").matching(r"using\s+(?:static\s+|\w+\s*=\s*)?([\w.]+)").then(&[Has(Needs, nouns::NUGET_PACKAGE, AnyCase)]),
    when("class_declaration").in_files("*migrations/*").matching(r"\bclass\s+(\w+)\s*:\s*Migration\b").then(&[Has(ClaimsInFolder, "migration name", Exact)]),
    when("using_directive").then(&[Leads(1)]),
    when("property_declaration field_declaration").matching(r"[\[,]\s*(ProtoMember|Key|Id)\(\s*(\d+)").then(&[Has(Claims, "tag", Exact)]),
    when("property_declaration field_declaration").matching(r#"[\[,]\s*(?:JsonProperty(?:Name)?|Column)\(\s*"([^"]+)"#)
        .then(&[Has(Claims, "serialised name", Exact)]),
    when("method_declaration").matching(r#"\[(Http(?:Get|Post|Put|Patch|Delete))\("([^"]+)"#).then(&[Has(Claims, "route", Route)]),
    common::store("expression_statement"),
    common::check("expression_statement", r"^Assert\.\w+\("),
    common::equality("expression_statement", r"^Assert\.\w*Equal\([^,]*,\s*(.*)\)"),
    common::optional("parameter").matching(r"^[^(]*="),
    common::literal_arm("switch_expression_arm"),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "using_directive"),
    (Is::Declaration, "class_declaration struct_declaration interface_declaration
        enum_declaration record_declaration delegate_declaration
        property_declaration event_field_declaration"),
    (Is::Overload, "method_declaration constructor_declaration"),
    (Is::Key, "field_declaration"),
    (Is::Variable, "local_declaration_statement assignment_expression"),
    (Is::Variant, "enum_member_declaration"),
    (Is::Branch, "switch_section"),
    (Is::Case, "switch_section switch_expression_arm catch_clause"),
    (Is::Attribute, "attribute_list"),
    (Is::Wrapper, "expression_statement"),
    (Is::Array, "initializer_expression collection_expression"),
    (Is::List, "argument_list parameter_list initializer_expression enum_member_declaration_list"),
    (Is::String, "string_literal verbatim_string_literal raw_string_literal
        interpolated_string_expression character_literal"),
    (Is::Catch, "catch_clause"),
    (Is::Top, "preproc_if"),
    (Is::NameHolder, "variable_declaration"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier implicit_parameter"),
    (Is::Scope, "block class_declaration struct_declaration interface_declaration
        enum_declaration record_declaration delegate_declaration namespace_declaration
        method_declaration constructor_declaration local_function_statement
        for_statement foreach_statement catch_clause using_statement switch_section"),
    (Is::Lambda, "lambda_expression anonymous_method_expression accessor_declaration
        operator_declaration conversion_operator_declaration indexer_declaration
        destructor_declaration arrow_expression_clause"),
    (Is::Surround, "field_declaration event_field_declaration variable_declaration"),
    (Is::Generic, "generic_name"),
    (Is::Condition, "preproc_if preproc_else"),
    (Is::Importer, "using_directive"),
    (Is::Namespace, "namespace_declaration file_scoped_namespace_declaration"),
    (Is::RestMark, "'params'"),
];

static NAMES: Names = Names {
    family: "C#",
    sharing: Sharing::Package,
    defines: &[
        ("class_declaration", Type, "name"),
        ("struct_declaration", Type, "name"),
        ("interface_declaration", Type, "name"),
        ("enum_declaration", Type, "name"),
        ("record_declaration", Type, "name"),
        ("delegate_declaration", Type, "name"),
        ("method_declaration", Function, "name"),
        ("constructor_declaration", Function, "name"),
        ("local_function_statement", Function, "name"),
        ("property_declaration", Field, "name"),
        ("event_declaration", Field, "name"),
        ("variable_declarator", Variable, "name"),
        ("declaration_expression", Variable, "name"),
        ("enum_member_declaration", Variant, "name"),
        ("parameter", Parameter, "name"),
        ("type_parameter", Parameter, "name"),
    ],
    binds: &[
        ("foreach_statement", "left"),
        ("catch_declaration", "name"),
        ("declaration_pattern", "name"),
        ("lambda_expression", ":implicit_parameter"),
        ("parameter_list", "name"),
        ("from_clause", "name"),
    ],
    members: &[
        ("member_access_expression", "expression", "name"),
        ("member_binding_expression", "expression", "name"),
        ("qualified_name", "qualifier", "name"),
    ],
    calls: &[
        ("invocation_expression", "function", "arguments"),
        ("object_creation_expression", "type", "arguments"),
    ],
    supertypes: &[("base_list", "", Extends)],
    labels: &[("argument", "name")],
    named_arguments: &[("argument", "name")],
    imports,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let path = found.text(node.named_children(&mut node.walk()).last()?);
    match found.field(node, "name") {
        Some(alias) if alias != path => found.add_last(node, &path, ".", Some(&alias)),
        _ => found.add(node, &path, Imported::All, None),
    }
    Some(())
}
