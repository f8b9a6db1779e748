//! What the node kinds of each grammar mean to a merge. Lists are kinds with spaces between.

use super::part::Role;
use crate::Language;

pub(super) struct Profile {
    pub imports: &'static str,
    /// Kinds whose elements are imported names.
    pub import_lists: &'static str,
    pub declarations: &'static str,
    /// Declarations that may share a name if their parameters differ.
    pub overloads: &'static str,
    pub keys: &'static str,
    /// Keys at the top of a file, members in a class, locals in a function.
    pub variables: &'static str,
    pub members: &'static str,
    /// Members that are keys once they state their number.
    pub variants: &'static str,
    pub cases: &'static str,
    pub attributes: &'static str,
    pub decorators: &'static str,
    /// Attributes and decorators that stand before what they apply to, as its siblings.
    pub prefixes: &'static str,
    /// Kinds that are what their children are.
    pub wrappers: &'static str,
    /// Kinds that are left out, with their children in their place.
    pub transparent: &'static str,
    /// Kinds whose children are data in a row.
    pub arrays: &'static str,
    /// Kinds whose children have commas between them.
    pub lists: &'static str,
    pub separators: &'static str,
    pub strings: &'static str,
    pub prose: &'static str,
    /// Whether `'a'` and `"a"` are the same.
    pub loose_quotes: bool,
    pub loose_semicolons: bool,
}

pub(super) fn has(list: &str, kind: &str) -> bool {
    // Most lookups miss, and a plain search tells that quickly.
    list.contains(kind) && list.split_ascii_whitespace().any(|listed| listed == kind)
}

impl Profile {
    pub(super) fn of(language: Language) -> &'static Profile {
        match language {
            Language::Rust => &RUST,
            Language::Python => &PYTHON,
            Language::JavaScript | Language::TypeScript | Language::Tsx => &SCRIPT,
            Language::Go => &GO,
            Language::Java => &JAVA,
            Language::C => &C,
            Language::Cpp => &CPP,
            Language::CSharp => &C_SHARP,
            Language::Ruby => &RUBY,
            Language::Json => &JSON,
            Language::Yaml => &YAML,
            Language::Toml => &TOML,
            Language::Markdown => &MARKDOWN,
        }
    }

    pub(super) fn role(&self, kind: &str) -> Option<Role> {
        let roles = [
            (self.imports, Role::Import),
            (self.declarations, Role::Declaration),
            (self.overloads, Role::Declaration),
            (self.keys, Role::Key),
            (self.variables, Role::Local),
            (self.members, Role::Member),
            (self.variants, Role::Member),
            (self.cases, Role::Case),
            (self.attributes, Role::Attribute),
            (self.decorators, Role::Decorator),
        ];
        roles
            .into_iter()
            .find(|(list, _)| has(list, kind))
            .map(|(_, role)| role)
    }
}

const NONE: Profile = Profile {
    imports: "",
    import_lists: "",
    declarations: "",
    overloads: "",
    keys: "",
    variables: "",
    members: "",
    variants: "",
    cases: "",
    attributes: "",
    decorators: "",
    prefixes: "",
    wrappers: "",
    transparent: "",
    arrays: "",
    lists: "",
    separators: ",",
    strings: "",
    prose: "",
    loose_quotes: false,
    loose_semicolons: false,
};

const RUST: Profile = Profile {
    imports: "use_declaration extern_crate_declaration",
    import_lists: "use_list",
    declarations: "function_item function_signature_item struct_item enum_item union_item trait_item type_item
        mod_item macro_definition impl_item associated_type field_declaration",
    keys: "const_item static_item field_initializer shorthand_field_initializer",
    variables: "let_declaration",
    variants: "enum_variant",
    cases: "match_arm",
    attributes: "attribute_item inner_attribute_item",
    prefixes: "attribute_item",
    arrays: "array_expression",
    lists: "use_list arguments parameters array_expression field_declaration_list field_initializer_list
        enum_variant_list",
    strings: "string_literal raw_string_literal char_literal",
    ..NONE
};

const PYTHON: Profile = Profile {
    imports: "import_statement import_from_statement future_import_statement",
    import_lists: "import_statement import_from_statement future_import_statement",
    declarations: "function_definition class_definition",
    keys: "pair keyword_argument",
    variables: "assignment",
    cases: "case_clause except_clause",
    decorators: "decorator",
    prefixes: "decorator",
    wrappers: "expression_statement",
    transparent: "decorated_definition",
    arrays: "list set tuple",
    lists: "argument_list parameters list set tuple dictionary",
    strings: "string",
    loose_quotes: true,
    ..NONE
};

const SCRIPT: Profile = Profile {
    imports: "import_statement",
    import_lists: "named_imports export_clause",
    declarations: "function_declaration generator_function_declaration class_declaration method_definition
        abstract_class_declaration interface_declaration type_alias_declaration enum_declaration internal_module
        property_signature",
    overloads: "function_signature method_signature abstract_method_signature",
    keys: "pair shorthand_property_identifier field_definition public_field_definition jsx_attribute
        shorthand_property_identifier_pattern pair_pattern",
    variables: "lexical_declaration variable_declaration assignment_expression",
    variants: "enum_assignment",
    cases: "switch_case switch_default",
    decorators: "decorator",
    prefixes: "decorator",
    wrappers: "export_statement expression_statement ambient_declaration",
    arrays: "array",
    lists: "named_imports export_clause arguments formal_parameters array object object_pattern enum_body",
    separators: ", ;",
    strings: "string template_string regex",
    loose_quotes: true,
    loose_semicolons: true,
    ..NONE
};

const GO: Profile = Profile {
    imports: "import_declaration import_spec",
    declarations: "function_declaration method_declaration type_declaration type_spec type_alias field_declaration
        method_elem",
    keys: "const_spec var_spec keyed_element",
    variables: "const_declaration var_declaration short_var_declaration assignment_statement",
    cases: "expression_case type_case default_case communication_case",
    transparent: "statement_list",
    arrays: "literal_value",
    lists: "argument_list parameter_list literal_value expression_list",
    strings: "interpreted_string_literal raw_string_literal rune_literal",
    ..NONE
};

const JAVA: Profile = Profile {
    imports: "import_declaration",
    declarations: "class_declaration interface_declaration enum_declaration record_declaration
        annotation_type_declaration annotation_type_element_declaration",
    overloads: "method_declaration constructor_declaration",
    keys: "field_declaration constant_declaration element_value_pair",
    variables: "local_variable_declaration assignment_expression",
    members: "enum_constant",
    cases: "switch_block_statement_group switch_rule catch_clause",
    attributes: "annotation marker_annotation",
    wrappers: "expression_statement",
    arrays: "array_initializer element_value_array_initializer",
    lists: "argument_list formal_parameters array_initializer element_value_array_initializer enum_body",
    strings: "string_literal character_literal",
    ..NONE
};

const C: Profile = Profile {
    imports: "preproc_include",
    declarations:
        "function_definition type_definition struct_specifier union_specifier enum_specifier
        preproc_function_def",
    keys: "preproc_def initializer_pair",
    variables: "declaration assignment_expression",
    members: "field_declaration",
    variants: "enumerator",
    cases: "case_statement",
    wrappers: "expression_statement",
    arrays: "initializer_list",
    lists: "argument_list parameter_list initializer_list enumerator_list",
    separators: ", ;",
    strings: "string_literal char_literal system_lib_string",
    ..NONE
};

const CPP: Profile = Profile {
    imports: "preproc_include using_declaration",
    declarations: "type_definition struct_specifier union_specifier enum_specifier class_specifier
        preproc_function_def alias_declaration",
    overloads: "function_definition",
    wrappers: "expression_statement template_declaration",
    strings: "string_literal raw_string_literal char_literal system_lib_string",
    ..C
};

const C_SHARP: Profile = Profile {
    imports: "using_directive",
    declarations: "class_declaration struct_declaration interface_declaration enum_declaration record_declaration
        delegate_declaration property_declaration event_field_declaration",
    overloads: "method_declaration constructor_declaration",
    keys: "field_declaration",
    variables: "local_declaration_statement assignment_expression",
    variants: "enum_member_declaration",
    cases: "switch_section switch_expression_arm catch_clause",
    attributes: "attribute_list",
    wrappers: "expression_statement",
    arrays: "initializer_expression collection_expression",
    lists: "argument_list parameter_list initializer_expression enum_member_declaration_list",
    strings: "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression
        character_literal",
    ..NONE
};

const RUBY: Profile = Profile {
    declarations: "method singleton_method class module",
    keys: "pair",
    variables: "assignment",
    cases: "when in_clause",
    transparent: "body_statement",
    arrays: "array string_array symbol_array",
    lists: "argument_list method_parameters array hash",
    strings: "string heredoc_body regex subshell",
    ..NONE
};

const JSON: Profile = Profile {
    keys: "pair",
    arrays: "array",
    lists: "array object",
    strings: "string",
    ..NONE
};

const YAML: Profile = Profile {
    keys: "block_mapping_pair flow_pair",
    arrays: "block_sequence flow_sequence",
    lists: "flow_sequence flow_mapping",
    strings: "double_quote_scalar single_quote_scalar block_scalar plain_scalar",
    ..NONE
};

const TOML: Profile = Profile {
    declarations: "table",
    keys: "pair",
    arrays: "array",
    lists: "array inline_table",
    strings: "string",
    ..NONE
};

const MARKDOWN: Profile = Profile {
    keys: "link_reference_definition",
    transparent: "list",
    arrays: "pipe_table",
    separators: "",
    strings: "code_fence_content indented_code_block html_block minus_metadata",
    prose: "paragraph inline pipe_table_cell",
    ..NONE
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_named_exists_in_a_grammar_that_uses_the_profile() {
        for language in Language::all() {
            let p = Profile::of(language);
            let grammars: Vec<_> = Language::all()
                .filter(|other| {
                    Profile::of(*other).keys == p.keys && Profile::of(*other).strings == p.strings
                })
                .map(Language::grammar)
                .collect();
            let lists = [
                p.imports,
                p.import_lists,
                p.declarations,
                p.overloads,
                p.keys,
                p.variables,
                p.members,
                p.variants,
                p.cases,
                p.attributes,
                p.decorators,
                p.prefixes,
                p.wrappers,
                p.transparent,
                p.arrays,
                p.lists,
                p.strings,
                p.prose,
            ];
            for kind in lists.iter().flat_map(|list| list.split_ascii_whitespace()) {
                assert!(
                    grammars
                        .iter()
                        .any(|grammar| grammar.id_for_node_kind(kind, true) != 0),
                    "{language:?}: {kind}"
                );
            }
        }
    }
}
