//! What a side removed or put in another order, and the result has as it was.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_contracts::Side;
use umpire_syntax::outline::words::{squeezed, terms};
use umpire_syntax::outline::{Role, Sign, Token, Voice};

use super::comparison::Viewpoint;
use super::loss::{How, Lead, Remark};
use super::tokens::{common, less, same};
use super::versions::{imported, uses};

impl<'t> Viewpoint<'_, '_, 't> {
    /// A statement of the base's that the side did away with, and the result has from the other.
    pub(super) fn kept(self, origin: usize) -> Option<Remark<'t>> {
        let (other, old) = (self.other(), &self.base[origin]);
        let theirs = other.became(origin)?;
        let heir = other.heir(theirs)?;
        let own = self.became(origin);
        let own_heir = own.and_then(|it| self.heir(it));
        if self.source(heir).is_some()
            || own.is_some() && own_heir.is_none()
            || self.result[heir].is_dead
            || self.is_namesake(origin, theirs, heir)
        {
            return None;
        }
        let mut left = common(&old.tokens, &self.result[heir].tokens);
        let has_terms = left.iter().any(Token::is_term);
        left.retain(|it| it.is_term() || !has_terms && !old.is_line && it.sign != Sign::Mark);
        let doubled = left.iter().filter(|it| self.all.surplus.has(it)).count();
        // Text that the other side has mostly written anew is no longer the base's.
        let said = old.tokens.iter().filter(|it| it.is_term()).count();
        if 2 * doubled <= left.len() || self.is_running(old) && 3 * left.len() < 2 * said {
            return None;
        }
        let is_edited = |view: Self, at: usize| view.own.whole[at] != self.base.whole[origin];
        let mut around = self.base.around(origin).chain([origin]);
        if around.any(|it| self.base[it].part.role == Role::Import) {
            let is_needed = |name: &&[u8]| uses(self.result, name) > 1;
            if own.is_some() || imported(self.result, heir).iter().any(is_needed) {
                return None;
            }
        }
        let line = self.result.first_line(heir);
        match own {
            Some(own) if is_edited(self, own) && is_edited(other, theirs) => {
                (self.side == Side::Target).then(|| self.base.remark(origin, How::Stacked, line))
            }
            // A second copy of what the side left alone loses nothing of the side's.
            Some(own) if !self.wrote(own) && !self.is_carried(own) => None,
            _ => Some(Remark {
                side: Some(self.side),
                ..self.base.remark(origin, How::Kept, line)
            }),
        }
    }

    /// Whether the result's statement only looks like the base's, which the other side has as `theirs`.
    fn is_namesake(self, origin: usize, theirs: usize, heir: usize) -> bool {
        let (other, old, now) = (self.other(), &self.base[origin], &self.result[heir]);
        let digest = self.base.whole[origin];
        if digest == self.result.whole[heir] {
            // Of several that read alike, no more are left than the two sides meant.
            let [base, own, others, result] =
                [self.base, self.own, other.own, self.result].map(|it| it.copies(digest));
            return base > 1 && own > 0 && result + base <= own + others;
        }
        let is_rewritten = !same(&other.own[theirs].tokens, &now.tokens);
        let is_elsewhere = other.heir(other.own[theirs].parent) != Some(now.parent);
        let removed = less(&old.tokens, self.tokens(self.became(origin)));
        is_rewritten
            && (is_elsewhere
                || !removed.is_empty() && !common(&removed, &now.tokens).iter().any(Token::is_term))
    }

    /// A statement that the side removed from a definition which the other side took out of the file.
    pub(super) fn left_behind(self, origin: usize) -> Option<Remark<'t>> {
        let (old, home) = (&self.base[origin], self.base.home(origin));
        let name = self.base[home].part.key.as_deref().filter(|_| home > 0)?;
        let is_left = self.became(origin).is_none()
            && self.became(old.parent).is_some()
            && self.other().became(home).is_none()
            && self.other().became(origin).is_none()
            && old.voice != Voice::Comment;
        let text = is_left.then(|| squeezed(old.part.bare_text()))?;
        let line = self.base.lines.in_result(self.base.first_line(origin));
        let line = self.result.lines.within(line.unwrap_or_else(|near| near));
        Some(Remark {
            side: Some(self.side),
            lead: Lead {
                left_with: Some(terms(name.as_bytes()).last()?.to_vec()),
                text,
                ..Lead::default()
            },
            ..self.base.remark(origin, How::KeptElsewhere, line)
        })
        .filter(|_| !self.own.lines.text.contains_str(old.part.bare_text()))
    }

    /// Whether the side moved it, or something around it.
    fn is_carried(self, at: usize) -> bool {
        self.own.around(at).chain([at]).any(|it| self.moved(it))
    }

    /// The statements whose order the side changed, and the result has as the base did.
    pub(super) fn unsorted(self) -> impl Iterator<Item = Remark<'t>> {
        let placed = move |&at: &usize| {
            let (origin, heir) = (self.origin(at)?, self.heir(at)?);
            let is_in_place =
                !self.moved(at) && self.heir(self.own[at].parent) == Some(self.result[heir].parent);
            let is_alone = self.own.copies(self.own.whole[at]) == 1;
            (self.own.has_order(at) && is_in_place && is_alone).then_some((at, origin, heir))
        };
        let blocks = self
            .own
            .all
            .iter()
            .filter(move |_| self.all.format.holds_code());
        blocks.filter_map(move |block| {
            let mut pairs = block.children.iter().filter_map(placed).tuple_windows();
            let ((at, _, heir), _) = pairs.find(|(one, next)| one.1 > next.1 && one.2 > next.2)?;
            Some(Remark {
                side: Some(self.side),
                ..(self.own).remark(at, How::Unsorted, self.result.first_line(heir))
            })
        })
    }
}
