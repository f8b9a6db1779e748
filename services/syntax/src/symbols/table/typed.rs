//! Rust, Go and Java.

use super::Row;
use crate::symbols::Kind::*;
use crate::symbols::Relation::*;

pub(super) static RUST: Row = Row {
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
    names: "identifier type_identifier shorthand_field_identifier",
    member_names: "field_identifier",
    scopes: "block declaration_list function_item function_signature_item struct_item enum_item
        enum_variant union_item impl_item trait_item type_item match_arm for_expression
        if_expression while_expression function_type",
    lambdas: "closure_expression",
    wrappers: "",
    generics: "generic_function generic_type generic_type_with_turbofish",
    opaque: "scoped_identifier range_pattern macro_invocation parameter",
    conditions: "",
    imports: "use_declaration",
    packages: "",
};

pub(super) static GO: Row = Row {
    defines: &[
        ("type_spec", Type, "name"),
        ("type_alias", Type, "name"),
        ("function_declaration", Function, "name"),
        ("method_declaration", Function, "name"),
        ("method_elem", Function, "name"),
        ("const_spec", Variable, "name"),
        ("var_spec", Variable, "name"),
        ("short_var_declaration", Variable, "left"),
        ("field_declaration", Field, "name"),
        ("parameter_declaration", Parameter, "name"),
        ("variadic_parameter_declaration", Parameter, "name"),
        ("type_parameter_declaration", Parameter, "name"),
    ],
    binds: &[
        ("range_clause", "left"),
        ("receive_statement", "left"),
        ("type_switch_statement", "alias"),
    ],
    members: &[
        ("selector_expression", "operand", "field"),
        ("qualified_type", "package", "name"),
    ],
    calls: &[
        ("call_expression", "function", "arguments"),
        ("composite_literal", "type", "body"),
    ],
    supertypes: &[],
    labels: &[],
    names: "identifier type_identifier package_identifier",
    member_names: "field_identifier",
    scopes: "block function_declaration method_declaration method_elem function_type type_spec
        struct_type interface_type if_statement for_statement expression_switch_statement
        type_switch_statement expression_case type_case default_case communication_case",
    lambdas: "func_literal",
    wrappers: "type_declaration const_declaration var_declaration",
    generics: "generic_type",
    opaque: "selector_expression index_expression unary_expression",
    conditions: "",
    imports: "import_spec",
    packages: "package_clause",
};

pub(super) static JAVA: Row = Row {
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
    names: "identifier type_identifier",
    member_names: "",
    scopes: "block constructor_body class_body class_declaration interface_declaration
        enum_declaration record_declaration annotation_type_declaration method_declaration
        constructor_declaration for_statement enhanced_for_statement catch_clause
        try_with_resources_statement switch_block",
    lambdas: "lambda_expression static_initializer object_creation_expression",
    wrappers: "field_declaration constant_declaration local_variable_declaration spread_parameter",
    generics: "generic_type",
    opaque: "formal_parameter spread_parameter",
    conditions: "",
    imports: "import_declaration",
    packages: "package_declaration",
};
