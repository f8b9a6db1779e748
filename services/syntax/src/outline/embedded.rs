//! Blocks of one language inside a file of another, such as a component's script.

use std::ops::Range;

use crate::{Document, Format, ParseError};

/// Any further blocks are read as lines.
const MOST: usize = 8;

#[derive(Clone)]
pub(crate) struct Embedded {
    pub(crate) range: Range<usize>,
    pub(crate) format: Format,
    /// Of the whole file, with all but the block left unread.
    pub(crate) document: Document,
}

pub(crate) fn find(host: &Document) -> Result<Vec<Embedded>, ParseError> {
    let Some((kind, named)) = host.language().profile().embeds else {
        return Ok(Vec::new());
    };
    let (text, mut found, mut pending) = (host.text(), Vec::new(), vec![host.root()]);
    while let Some(parent) = pending.pop().filter(|_| found.len() < MOST) {
        for node in parent.children(&mut parent.walk()) {
            let opening = || text.get(parent.start_byte()..node.start_byte());
            let Some(name) = (node.kind() == kind)
                .then(opening)
                .flatten()
                .and_then(named)
            else {
                pending.push(node);
                continue;
            };
            let (range, format) = (node.byte_range(), Format::of(name.as_bytes(), b""));
            let unread = vec![0..range.start, range.end..text.len()];
            if let Some(language) = format.language() {
                let document = Document::build(language, text.into(), unread, None, host.limits())?;
                found.push(Embedded {
                    range,
                    format,
                    document,
                });
            }
        }
    }
    Ok(found)
}
