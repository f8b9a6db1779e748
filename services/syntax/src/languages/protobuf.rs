//! Protocol buffers.

use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::Trait::*;
use crate::profile::{Bodies, ImportNames, Is, Meaning, Profile, Reader, Role, Words, when};

pub(super) static PROTOBUF: Profile = Profile {
    name: "protobuf",
    files: "*.proto",
    reader: Reader::Grammar(|| tree_sitter_proto::LANGUAGE.into()),
    traits: &[Code],
    kinds: &[&[
        (Is::Import, "import"),
        (Is::Package, "package"),
        (Is::String, "string"),
    ]],
    words: Words {
        comments: "// /*",
        ..Words::NONE
    },
    import_names: ImportNames::Quoted,
    meanings: &[MEANINGS],
    bodies: Bodies::Braces,
    ..Profile::PLAIN
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    when("syntax edition").then(&[Leads(1)]),
    when("message enum service rpc oneof").matching(r"^\w+\s+(\w+)").then(&[Plays(Role::Declaration), Named(Exact)]),
    when("option").matching(r"^option\s+([^\s=]+)").then(&[Plays(Role::Key), Named(Exact)]),
    when("field map_field oneof_field enum_field").matching(r"(\w+)\s*=").then(&[Plays(Role::Key), Named(Exact)]),
    // The fields of a `oneof` are numbered with the message's own.
    when("field map_field oneof_field enum_field oneof").matching(r"(?m)^[^=\n/]*=\s*(-?\d+)").then(&[Has(Claims, "number", Exact)]),
    when("reserved").matching(r"(\d+)").then(&[Has(Claims, "number", Exact)]),
];
