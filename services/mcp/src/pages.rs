//! Replies in pieces that fit an agent's context.

use std::collections::VecDeque;

/// About 2,000 tokens.
const PAGE_BYTES: usize = 8_000;
const KEPT_REPLIES: usize = 16;

/// The last few long replies. Paging reads these, so that it runs no tool again.
#[derive(Default)]
pub(crate) struct Pages {
    replies: VecDeque<(u64, String)>,
    count: u64,
}

impl Pages {
    pub(crate) fn first(&mut self, reply: String) -> String {
        if reply.len() <= PAGE_BYTES {
            return reply;
        }
        self.count += 1;
        let page = page(self.count, &reply, 0);
        self.replies.truncate(KEPT_REPLIES - 1);
        self.replies.push_front((self.count, reply));
        page
    }

    pub(crate) fn at(&self, cursor: &str) -> Option<String> {
        let (id, start) = cursor.split_once(':')?;
        let (id, start) = (id.parse().ok()?, start.parse().ok()?);
        let (_, reply) = self.replies.iter().find(|(known, _)| *known == id)?;
        reply
            .is_char_boundary(start)
            .then(|| page(id, reply, start))
    }
}

fn page(id: u64, reply: &str, start: usize) -> String {
    let rest = &reply[start..];
    if rest.len() <= PAGE_BYTES {
        return rest.to_owned();
    }
    let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
    let end = most.rfind('\n').map_or(most.len(), |at| at + 1);
    let (left, next) = (rest.len() - end, start + end);
    format!(
        "{}[{left} more bytes: call `more` with the cursor {id}:{next}]",
        &rest[..end]
    )
}
