//! HCL, as Terraform uses it.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{Bodies, Is, Meaning, Profile, Reader, Role, Words, when};

pub(super) static HCL: Profile = Profile {
    name: "HCL",
    files: "*.tf *.tfvars *.hcl",
    reader: Reader::Grammar(|| tree_sitter_hcl::LANGUAGE.into()),
    traits: &[Code],
    kinds: &[PARTS],
    words: Words {
        comments: "# // /*",
        ..Words::NONE
    },
    meanings: &[MEANINGS],
    bodies: Bodies::Braces,
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("block").under("").matching(r#"^(resource|data|variable|output|module)\s+"([^"]+)"(?:\s+"([^"]+)")?"#)
        .then(&[Plays(Role::Declaration), Named(Exact)]),
    when("block").under("").matching(r#"^(resource|data|variable|output|module)\s+"([^"]+)"(?:\s+"([^"]+)")?"#)
        .then(&[Has(ClaimsInFolder, "block", Exact)]),
    when("attribute object_elem").matching(r#"^"?([^\s=:"]+)"#).then(&[Plays(Role::Key), Named(Exact)]),
    when("block").matching(r#"^variable\s+"([^"]+)"#).then(&[Has(Provides, "variable", Exact)]),
    when("attribute").matching(r"\bvar\.([\w-]+)").then(&[Has(Needs, "variable", Exact)]),
];

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Mark, "block_start block_end tuple_start tuple_end object_start object_end"),
    (Is::Transparent, "body"),
    (Is::Array, "tuple"),
    (Is::List, "tuple"),
    (Is::String, "string_lit template_expr"),
];
