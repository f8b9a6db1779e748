//! Which lines differ between two blobs, as git's merge sees them.

use std::ops::Range;

use bstr::ByteSlice;
use umpire_gate::Pass;

use crate::{Error, ObjectId, Result, Scratch};

impl Scratch {
    /// Each run of old lines with the new lines in its place, counted from 0.
    pub fn changed_lines(
        &self,
        old: &ObjectId,
        new: &ObjectId,
        _pass: Pass<'_>,
    ) -> Result<Vec<(Range<u32>, Range<u32>)>> {
        if old == new {
            return Ok(Vec::new());
        }
        // These are the merge's own settings. With no context at all, git first cuts off the
        // common tail, which can put a hunk somewhere else.
        let options = ["--text", "--histogram", "--no-indent-heuristic", "-U1"];
        let patch = self.git("diff").args(options).args([old, new]).run()?;
        parse(&patch).ok_or(Error::Unexpected("diff"))
    }
}

pub(crate) fn parse(patch: &[u8]) -> Option<Vec<(Range<u32>, Range<u32>)>> {
    let mut hunks: Vec<(Range<u32>, Range<u32>)> = Vec::new();
    let (mut old, mut new) = (0_u32, 0_u32);
    for line in patch.lines().skip_while(|line| !line.starts_with(b"@@")) {
        let (removed, added) = match line.first()? {
            b'@' => {
                let mut starts = line.split_str(" ").skip(1).map(start);
                (old, new) = (starts.next()??, starts.next()??);
                continue;
            }
            b' ' => {
                (old, new) = (old.checked_add(1)?, new.checked_add(1)?);
                continue;
            }
            b'-' => (1, 0),
            b'+' => (0, 1),
            _ => continue,
        };
        let joined = hunks.pop_if(|last| (last.0.end, last.1.end) == (old, new));
        let (old_start, new_start) = joined.map_or((old, new), |it| (it.0.start, it.1.start));
        (old, new) = (old.checked_add(removed)?, new.checked_add(added)?);
        hunks.push((old_start..old, new_start..new));
    }
    Some(hunks)
}

/// The first line of `-3,2`, counted from 0. Only an empty file has a run of no lines.
fn start(range: &[u8]) -> Option<u32> {
    let first = range.get(1..)?.split_str(",").next()?;
    Some(first.to_str().ok()?.parse::<u32>().ok()?.saturating_sub(1))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_number_past_the_last_is_refused() {
        for line in [" a\n", "-a\n", "+a\n"] {
            let patch = format!("@@ -4294967295 +4294967295 @@\n{line}{line}");
            assert_eq!(super::parse(patch.as_bytes()), None);
        }
    }
}
