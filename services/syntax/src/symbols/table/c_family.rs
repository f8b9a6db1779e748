//! C with C++, and C#.

use super::Row;
use crate::symbols::Kind::*;
use crate::symbols::Relation::*;

pub(super) static C: Row = Row {
    defines: &[
        ("namespace_definition", Module, "name"),
        ("struct_specifier", Type, "name"),
        ("union_specifier", Type, "name"),
        ("enum_specifier", Type, "name"),
        ("class_specifier", Type, "name"),
        ("type_definition", Type, "declarator"),
        ("alias_declaration", Type, "name"),
        ("function_definition", Function, "declarator"),
        ("preproc_def", Macro, "name"),
        ("preproc_function_def", Macro, "name"),
        ("declaration", Variable, "declarator"),
        ("field_declaration", Field, "declarator"),
        ("enumerator", Variant, "name"),
        ("parameter_declaration", Parameter, "declarator"),
        ("optional_parameter_declaration", Parameter, "declarator"),
        ("type_parameter_declaration", Parameter, ""),
    ],
    binds: &[("preproc_params", ""), ("for_range_loop", "declarator")],
    members: &[
        ("field_expression", "argument", "field"),
        ("qualified_identifier", "scope", "name"),
    ],
    calls: &[
        ("call_expression", "function", "arguments"),
        ("new_expression", "type", "arguments"),
    ],
    supertypes: &[("base_class_clause", "", Extends)],
    labels: &[("preproc_ifdef", "name"), ("preproc_defined", "")],
    names: "identifier type_identifier namespace_identifier",
    member_names: "field_identifier",
    scopes: "compound_statement function_definition for_statement for_range_loop catch_clause
        field_declaration_list namespace_definition preproc_function_def",
    lambdas: "lambda_expression",
    wrappers: "template_declaration",
    generics: "template_function template_type template_method",
    opaque: "attribute_specifier attribute_declaration trailing_return_type gnu_asm_expression",
    conditions: "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef
        template_declaration",
    imports: "preproc_include using_declaration",
    packages: "",
};

pub(super) static C_SHARP: Row = Row {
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
    names: "identifier implicit_parameter",
    member_names: "",
    scopes: "block class_declaration struct_declaration interface_declaration enum_declaration
        record_declaration delegate_declaration namespace_declaration method_declaration
        constructor_declaration local_function_statement for_statement foreach_statement
        catch_clause using_statement switch_section",
    lambdas: "lambda_expression anonymous_method_expression accessor_declaration
        operator_declaration conversion_operator_declaration indexer_declaration
        destructor_declaration arrow_expression_clause",
    wrappers: "field_declaration event_field_declaration variable_declaration",
    generics: "generic_name",
    opaque: "",
    conditions: "preproc_if preproc_else",
    imports: "using_directive",
    packages: "namespace_declaration file_scoped_namespace_declaration",
};
