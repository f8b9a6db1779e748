//! The labels of a case or a match arm.

use bstr::ByteSlice;
use tree_sitter::Node;

use super::reader::Reader;
use crate::outline::part::Part;
use crate::outline::words;
use crate::profile::{Is, Trait};

impl<'a> Reader<'a> {
    pub(super) fn case(&self, part: &mut Part<'a>, node: Node<'a>) {
        let text = self.text(node);
        let mut labels = vec![Vec::new()];
        let mut depth = 0;
        let mut last = 0;
        // A guard holds for every label before it.
        let mut is_guarded = false;
        for word in words::words(text) {
            let is_path = text[word.range.start.saturating_sub(1)..].starts_with(b"::")
                || text[word.range.start..].starts_with(b"::");
            let is_symbol = self.table.profile.has(Trait::LabelsEndWithLine);
            let broke_line = text[last..word.range.start].contains(&b'\n') && is_symbol;
            last = word.range.end;
            match word.text {
                _ if broke_line => break,
                b":" if depth == 0 && !is_path && !is_symbol => break,
                b"=>" | b"->" | b"then" if depth == 0 => break,
                b"{" if self.is(node, Is::Catch) => break,
                b"case" | b"when" => {}
                b"," | b"|" if depth == 0 && !is_guarded => labels.push(Vec::new()),
                other => {
                    depth += i32::from(matches!(other, b"(" | b"[" | b"{"))
                        - i32::from(matches!(other, b")" | b"]" | b"}"));
                    is_guarded |= depth == 0 && other == b"if";
                    let own = if is_guarded { 0 } else { labels.len() - 1 };
                    for label in &mut labels[own..] {
                        label.extend(other.replace("\"", "'"));
                    }
                }
            }
        }
        labels.retain(|label| !label.is_empty());
        part.is_final = matches!(&labels[..], [only] if matches!(&only[..], b"_" | b"except"));
        part.names = labels
            .iter()
            .map(|label| format!("case {}", label.as_bstr()))
            .collect();
        part.key = part.names.first().cloned();
    }
}
