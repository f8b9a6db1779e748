//! What committed `.gitattributes` files say against merging a file as text. The scratch
//! repository ignores them, since they could also name a driver.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::{BStr, ByteSlice};
use globset::GlobBuilder;

use super::{generated, unsupported};
use crate::stop::Stop;

/// Stops if the file is marked as binary or as generated. `read` gives a file of the target's.
pub(super) fn allow(
    path: &BStr,
    read: impl Fn(&[u8]) -> Result<Option<Vec<u8>>, Stop>,
) -> Result<(), Stop> {
    let (mut binary, mut generated) = (false, false);
    // The last word wins, and a deeper folder speaks later.
    for start in [0]
        .into_iter()
        .chain(path.find_iter("/").map(|slash| slash + 1))
    {
        let (folder, rest) = path.split_at(start);
        let text = read(&[folder, b".gitattributes"].concat())?.unwrap_or_default();
        let (text, _, _) = encoding_rs::UTF_8.decode(&text);
        for line in text.lines() {
            let mut words = line.split_whitespace();
            let pattern = words.next().unwrap_or("#");
            for word in words {
                let (mark, value) = match word {
                    "binary" | "-merge" | "merge=binary" => (&mut binary, true),
                    "merge" | "merge=text" | "!merge" => (&mut binary, false),
                    "linguist-generated" | "linguist-generated=true" => (&mut generated, true),
                    "-linguist-generated" | "linguist-generated=false" => (&mut generated, false),
                    _ => continue,
                };
                if *mark != value && covers(pattern, rest) {
                    *mark = value;
                }
            }
        }
    }
    if generated {
        Err(generated::stop(path, "a generated file, by its attributes"))
    } else if binary {
        Err(unsupported("binary", &[path.into()]))
    } else {
        Ok(())
    }
}

fn covers(pattern: &str, path: &[u8]) -> bool {
    let glob = if pattern.contains('/') {
        pattern.trim_start_matches('/').to_owned()
    } else {
        format!("**/{pattern}")
    };
    let glob = GlobBuilder::new(&glob).literal_separator(true).build();
    !pattern.starts_with('#')
        && glob.is_ok_and(|glob| glob.compile_matcher().is_match(OsStr::from_bytes(path)))
}
