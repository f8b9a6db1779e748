//! One look at every open request of a repository.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Context;
use itertools::Itertools;
use umpire_contracts::VERSION;
use umpire_git::Remote;

use crate::address::Address;
use crate::api::{ApiError, Request};
use crate::journal::{Journal, Seen};
use crate::note::{History, Pair};
use crate::offer::Overtaken;
use crate::site::{Setup, Site, Survey, Swept, digest};
use crate::thread::Thread;
use crate::visit::{Step, Visit};

pub struct Sweeper {
    pub(crate) site: Site,
    pub(crate) journal: Journal,
}

impl Sweeper {
    /// Its journal and its clone get a folder in `state`.
    pub async fn open(setup: Setup, state: &Path) -> anyhow::Result<Sweeper> {
        let folder = state.join(digest(&setup.address.page));
        Ok(Sweeper {
            journal: Journal::open(&folder)?,
            site: Site::open(setup, &folder).await?,
        })
    }

    pub fn address(&self) -> &Address {
        &self.site.setup.address
    }

    /// Judges the requests in `again` afresh. A sweep can be cut short anywhere, and one request's
    /// problem holds up no other.
    pub async fn sweep(&mut self, again: &[u64]) -> Swept {
        let mut swept = Swept {
            v: VERSION,
            repo: self.site.setup.name.clone(),
            ..Swept::default()
        };
        let ended = self.go_through(again, &mut swept).await;
        let saved = match self.site.setup.is_dry {
            true => Ok(()),
            false => self.journal.save(),
        };
        let problems = [ended, saved].into_iter().filter_map(Result::err);
        swept.problems.extend(problems.map(|it| format!("{it:#}")));
        swept
    }

    async fn go_through(&mut self, again: &[u64], swept: &mut Swept) -> anyhow::Result<()> {
        // A page can repeat a request if the list changes meanwhile.
        let requests = self.site.forge.open_requests().await?.into_iter();
        let survey = Survey {
            requests: requests.unique_by(|it| it.number).collect(),
            branches: self.site.clone.remote(Remote::branches).await?,
        };
        swept.open = survey.requests.len();
        for number in again
            .iter()
            .filter(|&&it| survey.requests.iter().all(|open| open.number != it))
        {
            swept.problems.push(format!("request {number} is not open"));
        }
        let in_scope = survey
            .requests
            .iter()
            .filter_map(|it| Some((it, self.pair(it, &survey)?)));
        let (changed, unchanged): (Vec<_>, Vec<_>) = in_scope.partition(|(request, pair)| {
            again.contains(&request.number) || !self.is_settled(request, pair)
        });
        swept.unchanged = unchanged.len();
        swept.left_out = swept.open - unchanged.len() - changed.len();
        let commits = changed.iter().flat_map(|(_, it)| [&it.target, &it.source]);
        let fetched = self.site.clone.fetch(commits.cloned().collect()).await;
        swept.fetched += fetched.context("cannot fetch the requests' commits")?;
        for (request, pair) in &changed {
            let is_again = again.contains(&request.number);
            let visited = self.visit(request, pair, &survey, is_again, swept).await;
            note_problem(visited, request.number, swept)?;
        }
        for (request, _) in changed.iter().chain(&unchanged) {
            let followed = self.follow_ci(request, swept).await;
            note_problem(followed, request.number, swept)?;
        }
        self.tidy(&survey, swept).await?;
        if swept.fetched > 0 {
            let seen = self.journal.requests.values();
            let earlier = seen.filter_map(|it| it.note.as_ref()?.past.unresolved.as_ref());
            let present = changed
                .iter()
                .chain(&unchanged)
                .flat_map(|(_, it)| [&it.target, &it.source]);
            let kept: BTreeSet<_> = earlier.chain(present).cloned().collect();
            self.site
                .clone
                .remote(move |it| it.keep_only(&kept))
                .await?;
        }
        Ok(())
    }

    /// The tips come from git where they can, since a forge's list lags behind a push.
    fn pair(&self, request: &Request, survey: &Survey) -> Option<Pair> {
        let config = &self.site.setup.config;
        let is_own = survey.has_branch_of(request);
        if request.is_draft && !config.drafts || !is_own && !config.forks {
            return None;
        }
        let own = survey
            .branches
            .get(&request.source_branch)
            .filter(|_| is_own);
        Some(Pair {
            target: survey.branches.get(&request.target_branch)?.clone(),
            source: own.or(request.head.as_ref())?.clone(),
        })
    }

    fn is_settled(&self, request: &Request, pair: &Pair) -> bool {
        self.journal
            .requests
            .get(&request.number)
            .is_some_and(|seen| {
                let is_due =
                    (seen.note.iter()).any(|it| self.site.is_due(request.number, pair, it));
                seen.pair == *pair && seen.settings == self.site.settings && !is_due
            })
    }

    async fn visit(
        &mut self,
        request: &Request,
        pair: &Pair,
        survey: &Survey,
        again: bool,
        swept: &mut Swept,
    ) -> anyhow::Result<()> {
        let Sweeper { site, journal } = self;
        let conflicts = site
            .clone
            .ask(pair, |graph, it| graph.conflicts(&it.target, &it.source));
        let conflicts = conflicts.await?;
        // Most of the time the target has moved under a request that merges as it did before.
        if let Some(seen) = journal.requests.get_mut(&request.number)
            && !(again || conflicts || seen.conflicts)
            && seen.pair.source == pair.source
            && !seen.note.iter().any(|it| it.is_due(&site.setup.config))
        {
            (seen.pair, seen.settings) = (pair.clone(), site.settings.clone());
            return Ok(());
        }
        let mut seen = Seen {
            pair: pair.clone(),
            settings: site.settings.clone(),
            conflicts,
            note: None,
        };
        if !conflicts && !request.may_have_comments {
            journal.requests.insert(request.number, seen);
            return Ok(());
        }
        journal.requests.remove(&request.number);
        let mut visit = Visit {
            thread: Thread::find(site, request, swept).await?,
            survey,
            pair: pair.clone(),
            conflicts,
            past: History::default(),
        };
        if visit.run(again).await? == Step::Waiting {
            swept.waiting += 1;
            return Ok(());
        }
        (seen.pair, seen.conflicts, seen.note) = (visit.pair, visit.conflicts, visit.thread.note);
        journal.requests.insert(request.number, seen);
        Ok(())
    }

    async fn follow_ci(&mut self, request: &Request, swept: &mut Swept) -> anyhow::Result<()> {
        let Some(Seen {
            note: Some(note), ..
        }) = self.journal.requests.get_mut(&request.number)
        else {
            return Ok(());
        };
        let Some(news) = self.site.news(request.number, note).await? else {
            return Ok(());
        };
        let mut thread = Thread::find(&self.site, request, swept).await?;
        thread.pass_on(news).await?;
        match thread.note {
            Some(now) => *note = now,
            None => drop(self.journal.requests.remove(&request.number)),
        }
        Ok(())
    }
}

/// Fails only if the other requests would fare no better.
pub(crate) fn note_problem(
    result: anyhow::Result<()>,
    number: u64,
    swept: &mut Swept,
) -> anyhow::Result<()> {
    match result {
        Err(error) if error.downcast_ref().is_some_and(ApiError::ends_the_sweep) => {
            return Err(error);
        }
        Err(error) if !error.is::<Overtaken>() => {
            swept.problems.push(format!("request {number}: {error:#}"))
        }
        _ => {}
    }
    Ok(())
}
