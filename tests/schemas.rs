//! `schemas/` is what the wire types generate.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use crate::terminal::{run, umpire_in};

fn contents(folder: &Path) -> io::Result<BTreeMap<OsString, String>> {
    let read = |entry: fs::DirEntry| Ok((entry.file_name(), fs::read_to_string(entry.path())?));
    fs::read_dir(folder)?.map(|entry| read(entry?)).collect()
}

#[test]
fn the_saved_schemas_have_not_drifted() {
    let fresh = tempfile::tempdir().unwrap();
    run(umpire_in(fresh.path()).args(["schema", "--write=."])).ends(0, "");
    let saved = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    assert!(
        contents(&saved).unwrap() == contents(fresh.path()).unwrap(),
        "run `cargo run -- schema --write schemas`"
    );
}
