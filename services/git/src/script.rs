//! Writing input for `git fast-import`.

use bstr::ByteVec;

use crate::Mode;

/// The path is written in octal, so that no byte of it has a meaning to git.
pub(crate) fn push_file(script: &mut Vec<u8>, mode: Mode, path: &[u8], content: &[u8]) {
    let path: String = path.iter().map(|byte| format!("\\{byte:03o}")).collect();
    script.push_str(format!("M {} inline \"{path}\"\n", mode.octal()));
    push_data(script, content);
}

pub(crate) fn push_data(script: &mut Vec<u8>, data: &[u8]) {
    script.push_str(format!("data {}\n", data.len()));
    script.push_str(data);
    script.push(b'\n');
}
