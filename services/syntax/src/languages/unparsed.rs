//! Code that is read as plain text, and of which only its ties to other files are known.

use super::ties::{IN_CATALOGUE, IN_GRADLE};
use crate::profile::Bond::*;
use crate::profile::Effect::*;
use crate::profile::Spelling::*;
use crate::profile::{Meaning, Profile, nouns, when};

pub(super) static DART: Profile = Profile {
    name: "Dart",
    files: "*.dart",
    meanings: &[IMPORTS],
    ..Profile::PLAIN
};

pub(super) static GRADLE: Profile = Profile {
    name: "Gradle",
    files: "*.gradle",
    meanings: &[DEPENDENCIES],
    ..Profile::PLAIN
};

#[rustfmt::skip]
const IMPORTS: &[Meaning] = &[
    when("block").under("").matching(r"^library\b").then(&[Leads(3)]),
    when("block").under("").matching(r"^(?:import|export)\s").then(&[Leads(2)]),
    when("block").under("").matching(r#"^import\s+["']dart:"#).then(&[Prefers(-1)]),
    when("block").under("").matching(r"^part\s").then(&[Leads(1)]),
    when("block").matching(r#"^(?:import|export)\s+["']package:(\w+)/"#).then(&[Has(Needs, "Dart package", Exact)]),
];

#[rustfmt::skip]
const DEPENDENCIES: &[Meaning] = &[
    when("block").matching(IN_GRADLE).then(&[Has(Provides, nouns::ARTIFACT, AnyCase)]),
    when("block").matching(IN_CATALOGUE).then(&[Has(Needs, nouns::CATALOGUE_ENTRY, Package)]),
];
