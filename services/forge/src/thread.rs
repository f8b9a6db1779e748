//! Umpire's one comment on a request: finding it, and writing it.

use anyhow::ensure;
use umpire_contracts::Outcome;

use crate::api::Request;
use crate::comment::{self, Wording, Words};
use crate::note::{Note, Pair};
use crate::site::{Change, Site, Swept};

pub(crate) struct Thread<'a> {
    pub site: &'a Site,
    pub request: &'a Request,
    pub swept: &'a mut Swept,
    pub note: Option<Note>,
    comment: Option<u64>,
    details: String,
}

impl<'a> Thread<'a> {
    /// Anyone can write what looks like a note, so the author counts too.
    pub(crate) async fn find(
        site: &'a Site,
        request: &'a Request,
        swept: &'a mut Swept,
    ) -> anyhow::Result<Thread<'a>> {
        let comments = site.forge.comments(request.number).await?;
        let mut own = comments
            .into_iter()
            .filter(|it| it.author.as_ref() == Some(&site.user));
        let own = own.find(|it| Note::starts(&it.body));
        let body = own.as_ref().map_or("", |it| &it.body);
        Ok(Thread {
            site,
            request,
            swept,
            note: Note::read(body)?,
            details: comment::details_of(body),
            comment: own.map(|it| it.id),
        })
    }

    pub(crate) fn wording<'b>(&self, pair: &'b Pair) -> Wording<'b>
    where
        'a: 'b,
    {
        Wording {
            request: self.request,
            pair,
            upstream: self.site.setup.address.git(),
        }
    }

    /// The next comment shows this outcome's hunks, or none.
    pub(crate) fn show(&mut self, outcome: Option<&Outcome>) {
        self.details = outcome.map(comment::details).unwrap_or_default();
    }

    pub(crate) async fn write(
        &mut self,
        note: Note,
        words: Words,
        outcome: Option<&Outcome>,
    ) -> anyhow::Result<()> {
        let (site, number) = (self.site, self.request.number);
        let body = comment::body(&note, &words, &self.details);
        match self.comment {
            _ if site.setup.is_dry => {}
            Some(id) => site.forge.edit_comment(number, id, &body).await?,
            None => {
                let added = site.forge.add_comment(number, &body).await?;
                ensure!(
                    added.author.as_ref() == Some(&site.user),
                    "the token is {}'s but comments as another user, so its comments cannot be found again",
                    site.user
                );
                self.comment = Some(added.id);
            }
        }
        self.note = Some(note);
        let earlier = self.swept.changes.pop_if(|it| it.number == number);
        self.swept.changes.push(Change {
            number,
            url: self.request.url.clone(),
            headline: words.headline,
            comment: body,
            outcome: outcome.cloned().or(earlier.and_then(|it| it.outcome)),
        });
        Ok(())
    }
}
