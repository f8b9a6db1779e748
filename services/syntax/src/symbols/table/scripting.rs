//! Python, JavaScript with TypeScript, and Ruby.

use super::Row;
use crate::symbols::Kind::*;
use crate::symbols::Relation::*;

pub(super) static PYTHON: Row = Row {
    defines: &[
        ("class_definition", Type, "name"),
        ("function_definition", Function, "name"),
        ("assignment", Variable, "left"),
        ("type_alias_statement", Type, "left"),
        ("typed_parameter", Parameter, ""),
        ("typed_default_parameter", Parameter, "name"),
    ],
    binds: &[
        ("parameters", ""),
        ("lambda_parameters", ""),
        ("for_statement", "left"),
        ("for_in_clause", "left"),
        ("named_expression", "name"),
        ("as_pattern", "alias"),
    ],
    members: &[("attribute", "object", "attribute")],
    calls: &[("call", "function", "arguments")],
    supertypes: &[("class_definition", "superclasses", Extends)],
    labels: &[("keyword_argument", "name")],
    names: "identifier",
    member_names: "",
    scopes: "function_definition class_definition",
    lambdas: "lambda list_comprehension set_comprehension dictionary_comprehension
        generator_expression",
    wrappers: "decorated_definition",
    generics: "",
    opaque: "attribute subscript typed_parameter typed_default_parameter",
    conditions: "if_statement elif_clause else_clause try_statement except_clause case_clause",
    imports: "import_statement import_from_statement",
    packages: "",
};

pub(super) static SCRIPT: Row = Row {
    defines: &[
        ("internal_module", Module, "name"),
        ("class_declaration", Type, "name"),
        ("abstract_class_declaration", Type, "name"),
        ("interface_declaration", Type, "name"),
        ("enum_declaration", Type, "name"),
        ("type_alias_declaration", Type, "name"),
        ("function_declaration", Function, "name"),
        ("generator_function_declaration", Function, "name"),
        ("function_signature", Function, "name"),
        ("method_definition", Function, "name"),
        ("method_signature", Function, "name"),
        ("abstract_method_signature", Function, "name"),
        ("variable_declarator", Variable, "name"),
        ("field_definition", Field, "property"),
        ("public_field_definition", Field, "name"),
        ("property_signature", Field, "name"),
        ("enum_body", Variant, "name"),
        ("enum_assignment", Variant, "name"),
        ("required_parameter", Parameter, "pattern"),
        ("optional_parameter", Parameter, "pattern"),
        ("type_parameter", Parameter, "name"),
    ],
    binds: &[
        ("formal_parameters", ""),
        ("arrow_function", "parameter"),
        ("catch_clause", "parameter"),
        ("for_in_statement", "left"),
        ("function_expression", "name"),
        ("mapped_type_clause", "name"),
        ("index_signature", "name"),
        ("infer_type", ":type_identifier"),
    ],
    members: &[
        ("member_expression", "object", "property"),
        ("nested_type_identifier", "module", "name"),
    ],
    calls: &[
        ("call_expression", "function", "arguments"),
        ("new_expression", "constructor", "arguments"),
    ],
    supertypes: &[
        ("class_heritage", "", Extends),
        ("extends_clause", "", Extends),
        ("extends_type_clause", "", Extends),
        ("implements_clause", "", Implements),
    ],
    labels: &[("export_specifier", "alias")],
    names: "identifier type_identifier shorthand_property_identifier
        shorthand_property_identifier_pattern",
    member_names: "property_identifier private_property_identifier",
    scopes: "statement_block class_declaration abstract_class_declaration interface_declaration
        enum_declaration type_alias_declaration function_declaration function_signature
        generator_function_declaration method_definition method_signature
        abstract_method_signature for_statement for_in_statement catch_clause switch_body
        object_type",
    lambdas: "arrow_function function_expression generator_function function_type
        constructor_type call_signature construct_signature class object",
    wrappers: "export_statement lexical_declaration variable_declaration ambient_declaration",
    generics: "generic_type",
    opaque: "member_expression subscript_expression computed_property_name required_parameter
        optional_parameter",
    conditions: "",
    imports: "import_statement export_statement variable_declarator",
    packages: "",
};

pub(super) static RUBY: Row = Row {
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
    labels: &[],
    names: "identifier constant instance_variable class_variable",
    member_names: "",
    scopes: "module class singleton_class method singleton_method",
    lambdas: "block do_block lambda",
    wrappers: "",
    generics: "",
    opaque: "call element_reference",
    conditions: "if unless elsif else when rescue if_modifier unless_modifier singleton_class",
    imports: "call",
    packages: "",
};
