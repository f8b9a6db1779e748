//! Python.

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
    Bodies, ImportNames, Imported, Imports, Is, Keywords, Meaning, Names, Profile, Reader, Role,
    Sort, Words, nodes, nouns, when,
};

pub(super) static PYTHON: Profile = Profile {
    name: "Python",
    files: "*.py *.pyi",
    programs: "python*",
    reader: Reader::Grammar(|| tree_sitter_python::LANGUAGE.into()),
    loads: loaders::python,
    traits: &[
        Code,
        NestsByIndent,
        AssignedMembers,
        LooseQuotes,
        ImportsFiles,
        PassesImportsOn,
        ExplicitReceiver,
        StarredParameters,
        NamedArguments,
    ],
    kinds: &[PARTS, SYMBOLS],
    words: Words {
        comments: "#",
        enums: "Enum Flag",
        ..Words::CODE
    },
    import_names: ImportNames::Paths,
    meanings: &[
        MEANINGS,
        &common::handlers("except_clause", WIDE_ERRORS),
        &common::catalogue("dictionary"),
    ],
    bodies: Bodies::Indented("def async class"),
    keywords: &Keywords {
        also_reserved: "as async await break class continue def del elif except finally lambda pass raise try with yield False True",
        names_lead: false,
        constructors: "__init__",
        records: "dataclass BaseModel NamedTuple",
        tuples: "tuple Tuple",
        unpassed: "ClassVar",
        relative: "./ __file__",
        ..Keywords::COMMON
    },
    names: Some(&NAMES),
    ..Profile::PLAIN
};

const WIDE_ERRORS: [&str; 3] = [
    r"^[^:]*\b(?:Connection|Unicode)Error\b",
    r"^[^:]*\b(?:OS|IO|Lookup|Arithmetic|Value|Runtime|Import)Error\b",
    r"^except(?:\s+(?:Base)?Exception\b|\s*:)",
];

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    common::spread("dictionary_splat"),
    when("string").in_files("*/setup.py").under("*install_requires* | *extras_require*").matching(r#"^["']([\w.-]+)"#)
        .then(&[Has(Provides, nouns::PYTHON_PACKAGE, Package)]),
    when("tuple").in_files("*/migrations/*").under("* > dependencies").matching(r#"^\(\s*["'](\w+)["'],\s*["'](\w+)"#)
        .then(&[Has(ClaimsInFolder, "parent migration", Exact), Has(Needs, nouns::MIGRATION, Exact)]),
    when("tuple").in_files("*/migrations/*").under("* > replaces").matching(r#"^\(\s*["'](\w+)["'],\s*["'](\w+)"#)
        .then(&[Has(Provides, nouns::MIGRATION, Exact)]),
    when("expression_statement").in_files_with("down_revision").under("").matching(r#"^revision\b[^=]*=\s*["']([^"']+)"#)
        .then(&[Has(ClaimsInFolder, nouns::MIGRATION, Exact), Has(Provides, nouns::MIGRATION, Exact)]),
    when("string").in_files_with("down_revision").under("down_revision").matching(r#"^["']([^"']+)"#)
        .then(&[Has(ClaimsInFolder, "parent migration", Exact), Has(Needs, nouns::MIGRATION, Exact)]),
    when("expression_statement").under("").matching(r#"^[ru]?("""|\x27{3})"#).then(&[Leads(2)]),
    when("future_import_statement").then(&[Leads(1)]),
    when("import_from_statement").then(&[Prefers(-1)]),
    // What a star brings in depends on what stands before it.
    when("import_from_statement").matching(r"(?s)^(.*\*)$").then(&[Plays(Role::Member), Named(Exact)]),
    when("if_statement").under("").matching(r"^if __name__ ==").then(&[Ranks(3)]),
    when("function_definition class_definition").under("").then(&[Ranks(0)]),
    when("expression_statement").matching(r"^(?:sys\.)?exit\(").then(&[Ends(true)]),
    when("function_definition").with_lead()
        .matching(r#"(?m)^\s*@(?:(\w+)\.get|(\w+\.(?:post|put|patch|delete|websocket)))\(\s*["'](/[^"']*)"#)
        .then(&[Has(Claims, "route", Route)]),
    when("function_definition").with_lead()
        .matching(r#"(?m)^\s*@(\w+)\.route\(\s*["'](/[^"']*)["']\s*(?:\)|,\s*(methods=[^)]*))"#)
        .then(&[Has(Claims, "route", Route)]),
    when("function_definition").with_lead().matching(r#"(?m)^\s*@\w+\.\w+\(\s*["']/\{\w+:path\}"#).then(&[Ranks(2)]),
    when("decorator expression_statement").matching(r#"^(@\w+|\w+)\.(?:option|add_argument)\((?:\s*["']--[\w-]+["'],)?\s*["'](-\w)["']"#)
        .then(&[Has(Claims, "flag", Exact)]),
    when("string").in_files("*/setup.py").under("*install_requires* | *extras_require*").then(&[Pins]),
    when("import_statement import_from_statement").matching(r"^(?:import|from)\s+(\w+)")
        .then(&[Has(Needs, nouns::PYTHON_PACKAGE, Package)]),
    // A model's fields are set by name.
    when("expression_statement").matching(r"^\w+\s*:[^=\n]*=\s*(?:Field|mapped_column)\(|^\w+\s*=\s*(?:models\.\w+(?:Field|Key)|(?:\w+\.)?Column)\(").then(&[Plays(Role::Key)]),
    when("string").under("__all__").matching(r#"^["'](\w+)"#).then(&[Plays(Role::Import), Named(Exact)]),
    when("function_definition").with_lead().matching(r"^(?:#.*\s+)*(?:async )?def ").then(&[Inert]),
    when("expression_statement").playing(Role::Local).matching(r#"^\w+\s*(?::[^=]+)?=\s*(?:True|False|None|\d+|"[^"]*"|'[^']*')$"#).then(&[Inert]),
    when("expression_statement").matching(r#"^(\w+)\.add_argument\(\s*(?:["']-\w["'],\s*)?["'](--[\w-]+)"#)
        .then(&[Has(Claims, "flag", Exact), Commutes(Sort::Registration)]),
    // Of a list of routes, one that fits every path goes last.
    when("call").playing(Role::Element).matching(r#"^\w+\(\s*r?["'](?:\^(?:\(\?P<\w+>|\()?\.\*\)?\$?|/?<path:\w+>)["']"#).then(&[Trails(1)]),
    common::numbered_row("tuple list"),
    common::store("expression_statement"),
    common::check("assert_statement expression_statement", r"^(?:assert\b|self\.assert\w+\(|[\w.]+\.assert_\w+\()"),
    common::equality("assert_statement expression_statement", r"^(?:assert\s+(.*?)\s+(?:==|is)\s|self\.assertEqual\(\s*([^,]+))"),
    common::signature("parameters type"),
    when("set union_pattern").then(&[Gathers("*")]),
    when("list tuple").after(r"\b(?:frozen)?set\($|^\s*(?:if|elif) [\w.]+ (?:not )?in $").then(&[Gathers("string integer identifier attribute")]),
    common::optional("default_parameter typed_default_parameter keyword_argument"),
    common::rest("list_splat_pattern typed_parameter").matching(r"^\*"),
    when("dictionary_splat_pattern typed_parameter").matching(r"^\*\*").then(&[Trails(3)]),
    when("expression_statement").matching(r#"^(\w+)\.add_argument\((?:\s*["'][\w-]+["'],)+\s*["'](--[\w-]+)"#).then(&[Has(Claims, "flag", Exact)]),
    common::pragma(r"^#.*?(coding)[:=]\s*(?:utf|latin|ascii|iso|cp)"),
    common::literal_arm("case_clause"),
    when("expression_statement").matching(r#"^\w+\s*:[^=\n]*=\s*Field\([^\n]*\balias=["']([^"']+)"#).then(&[Has(Claims, "serialised name", Exact)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Import, "import_statement import_from_statement future_import_statement"),
    (Is::ImportList, "import_statement import_from_statement future_import_statement"),
    (Is::Declaration, "function_definition class_definition"),
    (Is::Key, "pair keyword_argument"),
    (Is::Variable, "assignment"),
    (Is::Case, "case_clause except_clause"),
    (Is::Decorator, "decorator"),
    (Is::Prefix, "decorator"),
    (Is::Wrapper, "expression_statement"),
    (Is::Transparent, "decorated_definition"),
    (Is::Array, "list set tuple"),
    (Is::List, "argument_list parameters list set tuple dictionary"),
    (Is::String, "string"),
    (Is::Call, "call"),
    (Is::Top, "module"),
    (Is::Class, "class_definition"),
];

#[rustfmt::skip]
const SYMBOLS: &[(Is, &str)] = &[
    (Is::Name, "identifier"),
    (Is::Scope, "function_definition class_definition"),
    (Is::Lambda, "lambda list_comprehension set_comprehension dictionary_comprehension
        generator_expression"),
    (Is::Surround, "decorated_definition"),
    (Is::Opaque, "attribute subscript typed_parameter typed_default_parameter"),
    (Is::Condition, "if_statement elif_clause else_clause try_statement except_clause
        case_clause"),
    (Is::Importer, "import_statement import_from_statement"),
    (Is::Decorated, "decorated_definition"),
    (Is::Conventional, "assignment"),
    (Is::NameFirst, "typed_parameter"),
    (Is::KeywordMark, "keyword_separator"),
    (Is::NotPassed, "positional_separator"),
    (Is::SoleArgument, "generator_expression"),
];

static NAMES: Names = Names {
    family: "Python",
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
    named_arguments: &[("keyword_argument", "name")],
    maker: Some(""),
    conventions: nodes::own_member,
    imports,
    module,
    resolve,
    ..Names::NONE
};

fn imports<'a>(node: Node<'a>, found: &mut Imports<'a>) -> Option<()> {
    let from = found.field(node, "module_name");
    let names = nodes::children_at(node, "name");
    if names.is_empty() {
        found.add(node, from.as_deref()?, Imported::All, None);
    }
    for item in names {
        let alias = found.field(item, "alias");
        let name = found
            .field(item, "name")
            .unwrap_or_else(|| found.text(item));
        match (&from, &alias) {
            (Some(from), _) => {
                let binding = alias.as_deref().unwrap_or(&name);
                found.add(item, from, Imported::Name(name.clone()), Some(binding));
            }
            (None, Some(alias)) => found.add(item, &name, Imported::Module, Some(alias)),
            // `import a.b` binds `a`.
            (None, None) => {
                let first = name.split('.').next()?;
                found.add(item, first, Imported::Module, Some(first));
            }
        }
    }
    Some(())
}

fn module(path: &str) -> Vec<&str> {
    modules::named(path, ".py .pyi", "__init__")
}

fn resolve(lookup: Lookup<'_>) -> Reach {
    let (home, written) = (module(lookup.home), lookup.module);
    let named: Vec<&str> = written.split('.').filter(|step| !step.is_empty()).collect();
    let dots = written.len() - written.trim_start_matches('.').len();
    let mut own = modules::folder(lookup.user);
    if dots > 0 {
        own.truncate(own.len().saturating_sub(dots - 1));
        own.extend(named);
        return Reach::within(&own, &home);
    }
    // Any folder can be on the search path, but one word alone is often a library's name.
    let can_be_root = |root: &[&str]| {
        named.len() > 1 || own.starts_with(root) || matches!(root.last(), Some(&"src" | &"lib"))
    };
    let roots = (0..home.len()).filter(|&at| can_be_root(&home[..at]));
    let reaches = roots.map(|at| Reach::within(&named, &home[at..]));
    reaches.max().unwrap_or(Reach::None)
}
