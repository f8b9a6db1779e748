//! Letting go of closed requests, and of branches whose candidates are out of date.

use std::collections::BTreeSet;

use umpire_git::{ObjectId, Pushed};

use crate::note::{Note, Place, State, owner_of};
use crate::site::{Survey, Swept};
use crate::sweep::{Sweeper, note_problem};
use crate::thread::Thread;

impl Sweeper {
    pub(crate) async fn tidy(&mut self, survey: &Survey, swept: &mut Swept) -> anyhow::Result<()> {
        let is_in_use = |branch: &str| {
            survey.is_target(branch)
                || survey
                    .requests
                    .iter()
                    .any(|it| !it.is_fork && it.source_branch == branch)
        };
        let branches = survey.branches.iter().filter(|(name, _)| !is_in_use(name));
        let own = Vec::from_iter(
            branches.filter_map(|(name, tip)| Some((owner_of(name, tip)?, name, tip))),
        );
        let is_open = |number| survey.requests.iter().any(|it| it.number == number);
        self.journal.requests.retain(|&number, seen| {
            is_open(number) || seen.note.iter().any(|it| it.offer().is_some())
        });
        let known = self
            .journal
            .requests
            .keys()
            .copied()
            .chain(own.iter().map(|it| it.0));
        let mut closed = BTreeSet::new();
        for number in BTreeSet::from_iter(known.filter(|&it| !is_open(it))) {
            let ended = self.close(number, swept).await;
            note_problem(
                ended.map(|is_closed| closed.extend(is_closed.then_some(number))),
                number,
                swept,
            )?;
        }
        if self.site.setup.is_dry {
            return Ok(());
        }
        for (number, name, tip) in own {
            let removed = async {
                if closed.contains(&number) || self.is_replaced(number, tip, survey, swept).await? {
                    self.remove(name.clone(), tip.clone()).await?;
                }
                Ok(())
            };
            note_problem(removed.await, number, swept)?;
        }
        Ok(())
    }

    /// Whether an open request has no more use for its candidate at `tip`.
    async fn is_replaced(
        &self,
        number: u64,
        tip: &ObjectId,
        survey: &Survey,
        swept: &mut Swept,
    ) -> anyhow::Result<bool> {
        let is_offered = |note: &Option<Note>| {
            let offer = note.as_ref().and_then(Note::offer);
            offer.is_some_and(|it| it.commit == *tip && !it.is_on_request())
        };
        let request = survey.requests.iter().find(|it| it.number == number);
        match request.zip(self.journal.requests.get(&number)) {
            // The journal may be older than another machine's sweep.
            Some((request, seen)) if !is_offered(&seen.note) => Ok(!is_offered(
                &Thread::find(&self.site, request, swept).await?.note,
            )),
            _ => Ok(false),
        }
    }

    async fn remove(&self, branch: String, tip: ObjectId) -> anyhow::Result<()> {
        self.site.clone.repository(&tip).await?;
        let removed = self
            .site
            .clone
            .remote(move |it| it.push(&branch, Some(&tip), None));
        match removed.await? {
            Pushed::Refused(why) => anyhow::bail!("its old candidate's branch stays: {why}"),
            Pushed::Done | Pushed::Moved => Ok(()),
        }
    }

    /// False if it is open after all: a list that changes while it is read can miss one.
    async fn close(&mut self, number: u64, swept: &mut Swept) -> anyhow::Result<bool> {
        let request = match self.site.forge.request(number).await {
            Ok(request) if request.is_open => return Ok(false),
            Err(error) if !error.is_not_found() => return Err(error.into()),
            found => found.ok(),
        };
        self.journal.requests.remove(&number);
        let Some(request) = request else {
            return Ok(true);
        };
        let mut thread = Thread::find(&self.site, &request, swept).await?;
        // A request is often merged as soon as CI has passed.
        if let Some(note) = &thread.note
            && let Some(news) = self.site.news(number, note).await?
        {
            thread.pass_on(news).await?;
        }
        let names_a_branch = |note: &Note| {
            note.offer()
                .is_some_and(|it| matches!(it.place, Place::OwnBranch | Place::Pushing(_)))
        };
        if let Some(note) = thread.note.clone().filter(names_a_branch) {
            let words = thread.wording(&note.pair).closed();
            thread
                .write(
                    Note {
                        state: State::Closed,
                        ..note
                    },
                    words,
                    None,
                )
                .await?;
        }
        Ok(true)
    }
}
