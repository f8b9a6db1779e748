//! YAML.

use bstr::ByteSlice;

use super::ties::{RUNS_MAKE, RUNS_SCRIPT};
use crate::limits::ParseError;
use crate::loaders;
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Is, Meaning, Profile, Reader, Role, Sort, Trait, Words, nouns, when};

pub(super) static YAML: Profile = Profile {
    name: "YAML",
    files: "*.yaml *.yml",
    reader: Reader::Grammar(|| tree_sitter_yaml::LANGUAGE.into()),
    admit,
    kinds: &[PARTS],
    loads: loaders::yaml,
    traits: &[Trait::NestsByIndent],
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    ..Profile::PLAIN
};

const WORKFLOWS: &str = "*/workflows/*";

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("block_mapping_pair").in_files("*/pubspec.yaml").under("*dependencies").matching(r"^(\w+)").then(&[Has(Provides, "Dart package", Exact)]),
    when("block_mapping_pair").in_files("*gitlab-ci* */.gitlab/*").under("").matching(r"^([\w.:-]+):").then(&[Has(Provides, nouns::JOB, Exact)]),
    when("flow_node").matching(r"^!reference\s*\[\s*([\w.:-]+)").then(&[Has(Needs, nouns::JOB, Exact)]),
    when("plain_scalar *_quote_scalar").in_files("*gitlab-ci*").under("stages").matching(r"(\w[\w .-]*)").then(&[Has(Provides, "CI stage", Exact)]),
    when("block_mapping_pair").in_files("*gitlab*").matching(r#"^stage:\s*["']?(\w[\w .-]*)"#).then(&[Has(Needs, "CI stage", Exact)]),
    when("*_scalar").in_files(WORKFLOWS).matching(r"\bneeds\.([\w-]+)\.").then(&[Has(Needs, nouns::JOB, Exact)]),
    when("block_mapping_pair").in_files("*/.circleci/*").under("jobs").matching(r"^([\w-]+)").then(&[Has(ProvidesHere, nouns::JOB, Exact)]),
    when("block_sequence_item").in_files("*/.circleci/*").under("workflows > * > jobs").matching(r"^-\s+([\w-]+)").then(&[Has(Needs, nouns::JOB, Exact)]),
    when("block_mapping_pair").in_files("*pipeline*").under("*jobs | stages").matching(r"^(?:job|deployment|stage):\s*(\w+)")
        .then(&[Has(ProvidesHere, nouns::JOB, Exact)]),
    when("plain_scalar *_quote_scalar").under("* > requires | * > dependsOn").matching(r"([\w-]+)").then(&[Has(Needs, nouns::JOB, Exact)]),
    when("block_mapping_pair").in_files("*compose*").under("volumes").matching(r"^([\w.-]+)").then(&[Has(ProvidesHere, "volume", Exact)]),
    when("plain_scalar *_quote_scalar").under("services > * > volumes").matching(r#"^["']?(\w[\w.-]*):"#).then(&[Has(Needs, "volume", Exact)]),
    when("block_mapping_pair").in_files("*compose*").under("networks").matching(r"^([\w.-]+)").then(&[Has(ProvidesHere, "network", Exact)]),
    when("plain_scalar *_quote_scalar").under("services > * > networks*").matching(r"([\w.-]+)").then(&[Has(Needs, "network", Exact)]),
    when("*_scalar").under("*run | *script | *command").matching(RUNS_MAKE).then(&[Has(Needs, nouns::MAKE_TARGET, Exact)]),
    when("*_scalar").under("*run | *script | *command").matching(RUNS_SCRIPT).then(&[Has(Needs, "script", Exact)]),
    when("block_mapping_pair").in_files("*compose*").under("services")
        .matching(r#"(?m)^\s*-\s*["']?(?:0\.0\.0\.0:|127\.0\.0\.1:)?(\d+):\d+(?:/tcp|(/udp))?["']?\s*(?:#.*)?$"#)
        .then(&[Has(Claims, "host port", Exact)]),
    when("block_mapping_pair").in_files("*compose*").under("services").matching(r#"(?m)^\s*container_name:\s*["']?([\w.-]+)"#)
        .then(&[Has(Claims, "container name", Exact)]),
    when("block_sequence_item").in_files(WORKFLOWS).under("*steps").matching(r"(?m)^(?:-|\s*) id:\s*([\w-]+)")
        .then(&[Has(Claims, "step id", Exact)]),
    when("block_mapping_pair").in_files("*/pubspec.yaml */pnpm-workspace.yaml").under("*dependencies | catalog*").then(&[Pins]),
    when("block_mapping_pair").in_files(WORKFLOWS).under("jobs").matching(r"^([\w-]+)").then(&[Has(ProvidesHere, nouns::JOB, Exact)]),
    when("block_mapping_pair").in_files("*gitlab-ci*").under("").matching(r"^([\w.:-]+):").then(&[Has(ProvidesHere, nouns::JOB, Exact)]),
    when("plain_scalar *_quote_scalar").under("* > needs* | * > extends | * > dependencies")
        .matching(r"([\w.:-]+)").then(&[Has(Needs, nouns::JOB, Exact)]),
    when("block_mapping_pair").in_files("*compose*").under("services").matching(r"^([\w.-]+)").then(&[Has(ProvidesHere, "service", Exact)]),
    when("plain_scalar *_quote_scalar").under("services > * > depends_on*").matching(r"([\w.-]+)").then(&[Has(Needs, "service", Exact)]),
    // An alias means the last anchor of its name before it, anywhere in the document.
    when("block_mapping_pair block_sequence_item").in_files_with(" &").matching(r"(?m)^\s*(?:- +|[\w.<\x22'-]+: +)+&([\w.-]+)").then(&[Has(Claims, "anchor", Exact)]),
    // These lists are sets.
    when("flow_node").in_files(WORKFLOWS).under("jobs > * > needs").matching(r"^([\w-]+)$").then(&[Plays(Role::Key), Named(Exact)]),
    when("block_sequence_item").in_files("*/workflows/* *compose*").under("jobs > * > needs | services > * > depends_on")
        .matching(r"^-\s+([\w-]+)$").then(&[Plays(Role::Key), Named(Exact)]),
    // The items of these lists are looked up by name, unless one expands another.
    when("block_sequence_item").under("* > env | * > volumes | * > volumeMounts | * > ports | * > parameters | builds | tags")
        .matching(r"^-\s+(?:name|id):\s*(\S+)").unless(r"\$\(").then(&[Keyed(Exact), Commutes(Sort::Record)]),
    when("block_sequence flow_sequence").in_files(WORKFLOWS).under("on > * > branches* | on > * > paths* | on > * > types | on > * > tags*").unless("!").then(&[Gathers("*")]),
    // A node's port belongs to the whole cluster.
    when("").in_files_with("nodePort:").matching(r"(?m)^[ -]*nodePort: *(\d+)").then(&[Has(ClaimsInFile, "node port", Exact)]),
    when("block_sequence_item").under("spec > ports").matching(r"(?m)^(?:-|\s*) (port|nodePort):\s*(\d+)").unless("UDP|SCTP").then(&[Has(Claims, "port", Exact)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Key, "block_mapping_pair flow_pair"),
    (Is::Array, "block_sequence flow_sequence"),
    (Is::List, "flow_sequence flow_mapping"),
    (Is::String, "double_quote_scalar single_quote_scalar block_scalar plain_scalar"),
];

/// The scanner counts rows in 16 bits, and aborts once its stack of indents outgrows a fixed buffer.
fn admit(text: &[u8]) -> Result<(), ParseError> {
    const LONGEST: usize = i16::MAX as usize;
    const DEEPEST: usize = 120;
    if text
        .find_iter("\n")
        .count()
        .max(text.find_iter("\r").count())
        >= LONGEST
    {
        return Err(ParseError::TooLong(LONGEST));
    }
    let mut open = Vec::new();
    for line in text
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.trim_ascii().is_empty())
    {
        let lead = line
            .iter()
            .take_while(|byte| b" \t-?:".contains(byte))
            .count();
        let mut columns = (0..line.len().min(lead + 1))
            .filter(|&at| line[at] != b' ' && (at == 0 || matches!(line[at - 1], b' ' | b'\t')))
            .peekable();
        if let Some(&first) = columns.peek().filter(|&&first| line[first] != b'#') {
            open.truncate(open.partition_point(|&column| column < first));
            open.extend(columns);
        }
        if open.len() > DEEPEST {
            return Err(ParseError::TooDeep(DEEPEST));
        }
    }
    Ok(())
}
