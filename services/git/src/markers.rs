//! Turning a file with conflict markers back into the parents' bytes.

use bstr::ByteSlice;
use umpire_contracts::{Segment, Sides};

pub(crate) const MARKER_SIZE: usize = Segment::MARKER_SIZE;

/// Splits what git made of `blobs`. Nothing if its markers cannot be told from the content.
pub fn segments(marked: &[u8], blobs: Sides<&[u8]>) -> Option<Vec<Segment>> {
    // A base that git made from several ancestors may hold longer markers, which are only text.
    let has_run = |blob: &[u8]| {
        blob.lines()
            .any(|line| Segment::marker_sign(line).is_some())
    };
    let has_marker = |blob: &[u8]| blob.lines().any(|line| marker(line).is_some());
    if has_run(blobs.target) || has_run(blobs.source) || has_marker(blobs.base) {
        return None;
    }
    let mut lines = marked.lines_with_terminator();
    // The text up to the next marker, and which one that is.
    let mut stretch = || {
        let mut text = Vec::new();
        for line in lines.by_ref() {
            if let Some(found) = marker(line) {
                return (text, Some(found));
            }
            text.extend_from_slice(line);
        }
        (text, None)
    };
    let mut segments = Vec::new();
    loop {
        let (merged, next) = stretch();
        if !merged.is_empty() {
            segments.push(Segment::Merged(merged));
        }
        match next {
            None => break,
            Some(b'<') => {}
            Some(_) => return None,
        }
        let ((target, Some(b'|')), (base, Some(b'=')), (source, Some(b'>'))) =
            (stretch(), stretch(), stretch())
        else {
            return None;
        };
        segments.push(Segment::Conflict(Sides {
            base,
            target,
            source,
        }));
    }
    if let Some(Segment::Conflict(sides)) = segments.last_mut() {
        *sides = (std::mem::take(sides).zip(blobs)).map(|(text, blob)| ending_as(blob, text));
    }
    Some(segments)
}

/// Git ends a side with a newline before a marker, even if the file had none.
fn ending_as(blob: &[u8], mut text: Vec<u8>) -> Vec<u8> {
    if !blob.ends_with(b"\n") && text.pop_if(|last| *last == b'\n').is_some() {
        text.pop_if(|last| *last == b'\r' && !blob.ends_with(b"\r"));
    }
    text
}

fn marker(line: &[u8]) -> Option<u8> {
    Segment::marker_sign(line).filter(|_| line.get(MARKER_SIZE).is_none_or(u8::is_ascii_whitespace))
}
