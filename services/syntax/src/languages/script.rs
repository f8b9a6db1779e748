//! JavaScript and TypeScript.

use tree_sitter::Node;

use super::common;
use crate::loaders;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Kind::*;
use crate::profile::Relation::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::modules::{self, Lookup, Reach};
use crate::profile::{
    Bodies, Imported, Imports, Is, Keywords, Markup, Meaning, Names, Profile, Reader, Role, Sort,
    Words, nodes, nouns, when,
};

pub(super) static JAVASCRIPT: Profile = Profile {
    name: "JavaScript",
    files: "*.js *.jsx *.mjs *.cjs",
    programs: "node",
    reader: Reader::Grammar(|| tree_sitter_javascript::LANGUAGE.into()),
    loads: loaders::javascript,
    traits: &[
        Code,
        AssignedMembers,
        LooseQuotes,
        LooseSemicolons,
        UniqueLocals,
        UniqueImports,
        ImportsFiles,
        ExplicitExports,
        LooseMembers,
        LooseUnpacking,
        LooseArity,
    ],
    ..SCRIPT
};

pub(super) static TYPESCRIPT: Profile = Profile {
    name: "TypeScript",
    files: "*.ts *.mts *.cts",
    reader: Reader::Grammar(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    loads: loaders::typescript,
    ..SCRIPT
};

pub(super) static TSX: Profile = Profile {
    name: "TSX",
    files: "*.tsx",
    reader: Reader::Grammar(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
    loads: loaders::tsx,
    ..SCRIPT
};

const SCRIPT: Profile = Profile {
    traits: &[
        Code,
        AssignedMembers,
        LooseQuotes,
        LooseSemicolons,
        UniqueLocals,
        UniqueImports,
        ImportsFiles,
        ExplicitExports,
        LooseMembers,
        LooseUnpacking,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        separators: ", ;",
        ..Words::CODE
    },
    meanings: &[MEANINGS, &common::catalogue("object")],
    bodies: Bodies::Braces,
    keywords: &Keywords {
        also_reserved: "async await break case catch class continue export finally function instanceof let switch throw try typeof undefined var void",
        names_lead: false,
        constructors: "constructor",
        promises: "Promise",
        relative: "./ import.meta __dirname",
        unsaid: "index",
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("pair").in_files("*.component.ts").matching(r#"^selector:\s*["'](\w+-[\w-]+)["']"#).then(&[Has(Provides, nouns::ELEMENT, Exact)]),
    when("hash_bang_line").then(&[Leads(4)]),
    when("comment").matching(r"^///\s*(<(?:reference|amd).*)|^//\s*(@(?:ts-(?:no)?check|flow))\b").then(&[Has(Claims, "directive", Exact), Leads(2)]),
    when("expression_statement").matching(r#"^["'](use [a-z ]+)["']"#).then(&[Plays(Role::Member), Named(Exact), Leads(1)]),
    common::pragma(r"@((?:jest|vitest)-environment|jsx|jsxImportSource|jsxRuntime)\s"),
    // An import of no name is there to run code, so its place matters.
    when("import_statement").matching(r#"^(import\s*['"].*['"])\s*;?$"#).then(&[Plays(Role::Member), Named(Exact)]),
    // A router takes the first route that fits.
    when("expression_statement").matching(r#"^((?:\w*[aA]pp|\w*[rR]outer|server|fastify|routes)\.(?:get|post|put|patch|delete|all))\(\s*["'`]([/*][^"'`]*)"#)
        .then(&[Has(Claims, "route", Route), Ranks(0)]),
    when("expression_statement").matching(r#"^\w+\.(?:get|post|put|patch|delete)\(\s*["'`]/[^"'`]*:"#).then(&[Prefers(1)]),
    when("expression_statement").matching(r#"^\w+\.(?:get|all|use)\(\s*(?:["'`]/?[{(]?\.?\*|\(\s*_?err\w*\b)"#).then(&[Ranks(1)]),
    when("jsx_self_closing_element jsx_element").matching(r#"^<Route\s+path=["']([^"']+)"#).then(&[Has(Claims, "route", Route)]),
    when("expression_statement").matching(r"^process\.exit\(").then(&[Ends(true)]),
    when("import_statement export_statement call_expression")
        .matching(r#"^(?:(?:import|export)\b[^"'=(]*|(?:require|import)\(\s*)["']((?:@[\w.-]+/)?\w[\w.-]*)["'/]"#)
        .then(&[Has(Needs, "npm package", Exact)]),
    when("lexical_declaration").matching(r#"^(?:const|let)\s+\w+\s*(?::[^=]*)?=\s*(?:true|false|null|\d+|\[\]|\{\}|"[^"]*"|'[^']*');?$"#).then(&[Inert]),
    when("object_assignment_pattern").matching(r#"^(\w+)\s*=\s*(?:true|false|null|\d+|\[\]|\{\}|"[^"]*"|'[^']*')$"#).then(&[Plays(Role::Key), Named(Exact)]),
    when("lexical_declaration").playing(Role::Local).matching(r"^(?:let\s+\w+\s*(?::[^=]*)?$|const\s+\w+\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*(?::[^=]*)?=>))").then(&[Inert]),
    when("function_declaration interface_declaration type_alias_declaration").then(&[Inert]),
    // React asks only that hooks keep their order between renders. Effects run in theirs.
    when("lexical_declaration").playing(Role::Local).matching(r"^const\s[^=]+=\s*(?:React\.)?use[A-Z]\w*[<(]").then(&[Commutes(Sort::Hook)]),
    when("expression_statement").matching(r"^use[A-Z]\w*[<(]").unless(r"^\w*Effect").then(&[Commutes(Sort::Hook)]),
    when("expression_statement").matching(r#"^(?:\w*[aA]pp|\w*[rR]outer|server|fastify)\.(?:get|post|put|patch|delete)\(\s*["'](?:/[\w.-]+)+["']"#).then(&[Commutes(Sort::Registration)]),
    common::numbered_row("array"),
    common::spread("spread_element").playing(Role::Other),
    common::store("expression_statement"),
    common::check("expression_statement", r"^(?:expect\(|assert[.(])"),
    common::equality("expression_statement", r"^(?:expect\((.*?)\)\s*\.to(?:Be|\w*Equal|HaveLength|HaveBeenCalledTimes)|assert\.\w*[eE]qual\(\s*([^,]+))"),
    common::signature("formal_parameters type_annotation"),
    when("union_type extends_type_clause implements_clause").then(&[Gathers("*")]),
    when("array").after(r"\bnew Set(?:<.*>)?\($|\bz\.enum\($").then(&[Gathers("string number identifier member_expression")]),
    common::optional("optional_parameter required_parameter").matching(r"^\w+\s*(?:\?|(?::[^=(]+)?=[^>])"),
    common::rest("rest_pattern rest_type required_parameter").matching(r"^\.{3}"),
    when("export_statement").matching(r"^export\s+(?:(default)\b|(?:(?:declare|abstract|async|const)\s+)*(?:function\W+|(?:class|interface|type|enum|namespace|const|let|var)\s+)([\w$]+))")
        .then(&[Has(Exports, "export", Exact)]),
    when("export_statement").matching(r"^export\s+(default)\b").unless(r"^export\s+default\s+(?:async\s+)?(?:function|interface)\b").then(&[Has(Claims, "export", Exact)]),
    when("export_specifier namespace_export").matching(r"([\w$]+)$").then(&[Has(Exports, "export", Exact)]),
    when("object").after(r"^module\.exports\s*=\s*$").matching(r"(?m)(?:^|[{,])\s*(?:async\s+)?([\w$]+)").then(&[Has(Exports, "export", Exact)]),
    when("expression_statement").matching(r"^(?:module\.)?exports\.([\w$]+)\s*=").then(&[Has(Exports, "export", Exact)]),
    when("export_statement expression_statement").matching(r"^(export\s+(?:type\s+)?\*\s+from.*|export\s+(?:=|const\s+[{\[]).*|module\.exports\s*=\s*[^{\s].*|(?s:module\.exports\s*=.*?\.{3}\w+))")
        .then(&[Has(ExportsUnlisted, "export", Exact)]),
    when("expression_statement").matching(r#"^(\w+)\s*\.option\(\s*["'](-\w)\b"#).unless(r"\.command\(").then(&[Has(Claims, "flag", Exact)]),
    when("method_definition").with_lead().matching(r#"(?m)^\s*@(Get|Post|Put|Patch|Delete)\(\s*["']/?([^"']+)"#).unless(r"@Version\(").then(&[Has(Claims, "route", Route)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "import_statement"),
    (Is::ImportList, "named_imports export_clause"),
    (Is::Declaration, "function_declaration generator_function_declaration class_declaration
        method_definition abstract_class_declaration interface_declaration
        type_alias_declaration enum_declaration internal_module
        property_signature"),
    (Is::Overload, "function_signature method_signature abstract_method_signature"),
    (Is::Key, "pair shorthand_property_identifier field_definition public_field_definition
        jsx_attribute shorthand_property_identifier_pattern pair_pattern"),
    (Is::Variable, "lexical_declaration variable_declaration assignment_expression"),
    (Is::Variant, "enum_assignment"),
    (Is::Branch, "switch_case"),
    (Is::Case, "switch_case switch_default"),
    (Is::Decorator, "decorator"),
    (Is::Prefix, "decorator"),
    (Is::Wrapper, "export_statement expression_statement ambient_declaration"),
    (Is::Array, "array"),
    (Is::Chain, "union_type"),
    (Is::List, "named_imports export_clause arguments formal_parameters array object
        object_pattern enum_body"),
    (Is::String, "string template_string regex"),
    (Is::Export, "export_statement"),
    (Is::Call, "call_expression"),
    (Is::Flow, "jsx_element"),
    (Is::Top, "program"),
    (Is::Enum, "enum_body"),
    (Is::Bare, "export_clause namespace_export"),
    (Is::Empty, "empty_statement"),
    (Is::NameHolder, "variable_declaration"),
    (Is::Pattern, "object_pattern array_pattern"),
    (Is::Accessor, "'get' 'set'"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier type_identifier shorthand_property_identifier
        shorthand_property_identifier_pattern"),
    (Is::MemberName, "property_identifier private_property_identifier"),
    (Is::Scope, "statement_block class_declaration abstract_class_declaration
        interface_declaration enum_declaration type_alias_declaration
        function_declaration function_signature generator_function_declaration
        method_definition method_signature abstract_method_signature for_statement
        for_in_statement catch_clause switch_body object_type"),
    (Is::Lambda, "arrow_function function_expression generator_function function_type
        constructor_type call_signature construct_signature class object"),
    (Is::Surround, "export_statement lexical_declaration variable_declaration
        ambient_declaration"),
    (Is::Generic, "generic_type"),
    (Is::Opaque, "member_expression subscript_expression computed_property_name
        required_parameter optional_parameter"),
    (Is::Importer, "import_statement export_statement variable_declarator call_expression"),
    (Is::FunctionValue, "arrow_function function_expression"),
    (Is::Hoisted, "variable_declaration"),
    (Is::Conventional, "assignment_expression required_parameter optional_parameter"),
    (Is::PassesType, "unary_expression"),
    (Is::SoleArgument, "template_string"),
];

static NAMES: Names = Names {
    family: "JavaScript",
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
    binds_only: &[("pair_pattern", "value")],
    imports,
    conventions,
    module,
    resolve,
    ..Names::NONE
};

/// The names of a file whose scripts are in one of these languages.
pub(super) const fn hosted(markup: &'static Markup) -> Names {
    Names {
        family: "JavaScript",
        module,
        resolve,
        markup: Some(markup),
        ..Names::NONE
    }
}

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let (module, mut pending) = match node.kind() {
        "variable_declarator" => (
            loaded(node.child_by_field_name("value")?, "require", found)?,
            nodes::children_at(node, "name"),
        ),
        "call_expression" => {
            let module = loaded(node, "import", found).or_else(|| loaded(node, "require", found));
            (module?, Vec::new())
        }
        _ => (found.field(node, "source")?, nodes::children_at(node, "")),
    };
    if node.kind() == "export_statement" && pending.len() == 1 || is_passed_on(node, found) {
        found.add(node, &module, Imported::All, None);
    } else if pending.len() < 2 && node.kind() != "variable_declarator" {
        found.add(node, &module, Imported::Module, None);
    }
    pending.reverse();
    while let Some(part) = pending.pop() {
        let written = found.text(part);
        let (name, alias) = match part.kind() {
            "identifier" => {
                let whole = match part.parent().is_some_and(|it| it.kind() == "import_clause") {
                    true => Imported::Default,
                    false => Imported::Module,
                };
                let what = component(&module).map_or(whole, Imported::Name);
                found.add(part, &module, what, Some(&written));
                continue;
            }
            "import_specifier" | "export_specifier" => {
                (found.field(part, "name")?, found.field(part, "alias"))
            }
            "pair_pattern" => (found.field(part, "key")?, found.field(part, "value")),
            "shorthand_property_identifier_pattern" => (written, None),
            _ => {
                pending.extend(nodes::children_at(part, "").into_iter().rev());
                continue;
            }
        };
        let binding = alias.unwrap_or_else(|| name.clone());
        found.add(part, &module, Imported::Name(name), Some(&binding));
    }
    Some(())
}

/// The module of `loader("module")`.
fn loaded(call: Node<'_>, loader: &str, found: &Imports<'_>) -> Option<String> {
    let function = call.child_by_field_name("function");
    function.filter(|it| &found.file[it.byte_range()] == loader.as_bytes())?;
    let argument = call.child_by_field_name("arguments")?.named_child(0)?;
    (argument.kind() == "string").then(|| found.bare(argument))
}

/// Whether a call's result is what the file exports, or is spread among that.
fn is_passed_on(call: Node<'_>, found: &Imports<'_>) -> bool {
    let mut around = std::iter::successors(Some(call), Node::parent)
        .take(4)
        .skip(1);
    call.kind() == "call_expression"
        && (around.find(|it| !matches!(it.kind(), "spread_element" | "object")))
            .and_then(|holder| found.field(holder, "left"))
            .is_some_and(|left| left == "module.exports")
}

/// A component has the name of its file.
fn component(module: &str) -> Option<String> {
    let (name, ending) = module.rsplit('/').next()?.rsplit_once('.')?;
    matches!(ending, "vue" | "svelte").then(|| name.to_owned())
}

/// A constructor's parameter with a word such as `private` before it is a member too.
fn conventions(node: Node<'_>, file: &[u8]) -> Vec<String> {
    match node.child_by_field_name("pattern") {
        Some(name) if name.start_byte() > node.start_byte() => vec![nodes::of(file, name).into()],
        _ => nodes::own_member(node, file),
    }
}

fn module(path: &str) -> Vec<&str> {
    modules::named(
        path,
        ".d.ts .d.mts .d.cts .js .jsx .mjs .cjs .ts .mts .cts .tsx",
        "index",
    )
}

fn resolve(lookup: Lookup<'_>) -> Reach {
    // A bundler may find a component without its ending.
    let home = match lookup.module.ends_with(".vue") {
        true => module(lookup.home),
        false => module(lookup.home.trim_end_matches(".vue")),
    };
    // SvelteKit's `$lib` is the folder `lib`.
    let named = module(lookup.module.trim_start_matches('$'));
    if lookup.module.starts_with('.') {
        return Reach::within(&modules::relative(lookup.user, named), &home);
    }
    // An alias such as `@/cart`, or a package of the same workspace.
    let is_alias = lookup.module.starts_with(['@', '~', '#']);
    // A scope that is no folder of the home's is a publisher's, as in `@clack/prompts`.
    let scope = named.first().and_then(|it| it.strip_prefix('@'));
    let is_own = scope.is_none_or(|it| it.is_empty() || home.contains(&it));
    match &named[usize::from(is_alias).min(named.len())..] {
        [] => Reach::None,
        rest if (is_own || rest.len() > 1 || lookup.home.contains("/index."))
            && home.ends_with(rest)
            && (named.len() > 1 || lookup.module == "$lib") =>
        {
            Reach::File
        }
        [package, ..] => Reach::package_if(modules::folder(lookup.home).contains(package)),
    }
}
