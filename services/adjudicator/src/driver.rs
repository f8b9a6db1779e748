//! Admits an event and opens its merge, which is then reviewed or judged.

use std::sync::Arc;

use bstr::BString;

use umpire_contracts::{
    Cause, ConflictEvent, Escalation, InlineFile, Outcome, Regenerated, Side, Sides, Skipped,
    Verdict,
};
use umpire_git::{ObjectId, Repository};
use umpire_model::Budget;

use crate::ask::Asker;
use crate::case::Case;
use crate::draft::{Draft, Extent};
use crate::off_thread::off_thread;
use crate::opening::Opened;
use crate::reports::{self, outcome, verdict};
use crate::request::{Delivery, Repositories, Request};
use crate::rung::{Beyond, Rung};
use crate::settings::Settings;
use crate::steps::{admit, free, regenerate};
use crate::stop::Stop;
use crate::view::{InlineView, Protected, RepositoryView, View};
use crate::{masking, parallel, review};

#[derive(Clone)]
pub struct Adjudicator {
    pub settings: Arc<Settings>,
    pub repositories: Arc<dyn Repositories>,
    pub budget: Arc<dyn Budget>,
    /// Without one, rules still decide and the rest escalates.
    pub asker: Option<Asker>,
}

impl Adjudicator {
    /// Why the event is malformed, in words that quote none of its content.
    pub fn check(event: &ConflictEvent) -> Result<(), String> {
        admit::check(event)
    }

    /// Words an escalation that the caller raises. A detail that holds a secret is withheld.
    pub fn escalation(cause: Cause, detail: String) -> Escalation {
        Stop::new(cause, detail).into()
    }

    /// As [`Adjudicator::judge`], with each conflicted file as far as it was decided.
    pub async fn draft(
        &self,
        event: &ConflictEvent,
        request: Request,
        extent: Extent,
    ) -> (Outcome, Vec<Draft>) {
        let judged = self
            .squashed(event, request, Some(extent), Rung::Mending)
            .await;
        judged.expect("mending is the top rung")
    }

    /// Makes conflicted files again in `tree`, where someone has resolved all the others by hand.
    /// Nothing else is checked, which is a review's job.
    pub async fn regenerate(
        &self,
        event: &ConflictEvent,
        request: Request,
        tree: ObjectId,
        paths: Vec<BString>,
    ) -> Result<(Vec<Regenerated>, Vec<Draft>), Escalation> {
        let (settings, repositories) = (self.settings.clone(), self.repositories.clone());
        let event = event.clone();
        let made = off_thread(move || {
            let view = view(&event, &settings, &*repositories, request)?.replaced(&tree)?;
            let awaited = regenerate::awaited(&*view);
            match paths.iter().all(|path| awaited.contains(path)) {
                true => regenerate::files(&*view, &paths, &mut Vec::new()),
                false => Ok(Vec::new()),
            }
        });
        let made = made.await?;
        let reports = reports::regenerated(&made);
        let drafts = made.into_iter().map(|it| Draft::whole(it.edit, it.clean));
        Ok((reports, drafts.collect()))
    }

    /// The verdict with a candidate of one commit, whatever shape the event asks for. There are
    /// drafts only for an `extent`, and no outcome if it would take more than `top`.
    pub(crate) async fn squashed(
        &self,
        event: &ConflictEvent,
        request: Request,
        extent: Option<Extent>,
        top: Rung,
    ) -> Result<(Outcome, Vec<Draft>), Beyond> {
        if let Some(reason) = admit::skip(event) {
            let reason = reason.to_owned();
            let skipped = Skipped { reason };
            return Ok((outcome(event, Verdict::Skipped { skipped }), Vec::new()));
        }
        let settings = match event.untrusted {
            // A command can run whatever the source's files tell it to.
            true => Arc::new(self.settings.without_commands()),
            false => self.settings.clone(),
        };
        let is_written = event.resolution.iter().any(|it| it.is_written());
        let judged = async {
            self.admit(event, request).await?;
            let (mut event, repositories) = (event.clone(), self.repositories.clone());
            let asker = self.asker.clone();
            let case = off_thread(move || {
                let view = view(&event, &settings, &*repositories, request)?;
                let (docket, mask) = parallel::join(
                    || (!is_written).then(|| free::decide(&*view, &settings)),
                    || Arc::new(masking::of(&*view, settings.limits.merge_bytes)),
                );
                let excuses = event.resolution.iter().flat_map(|it| &it.excuses);
                excuses.for_each(|it| mask.spare(it.id.as_bytes()));
                let real = |it| masking::restore(&mask, &*view, it);
                event.resolution = event.resolution.as_ref().map(real).transpose()?;
                let event = Arc::new(event);
                let case = Case {
                    view,
                    mask,
                    event,
                    settings,
                    asker,
                    is_answer_spent: request.is_answer_spent,
                };
                Ok((case, docket.transpose()?))
            });
            let (case, docket) = case.await?;
            let resolution = match (docket, &case.event.resolution) {
                (Some(docket), _) => return case.judge(docket, extent, top).await,
                (None, resolution) => resolution.clone().expect("only a resolution has no docket"),
            };
            off_thread(move || {
                let Case { view, event, .. } = &case;
                let outcome = review::written(&**view, event, &resolution, &case.settings)?;
                Ok(Ok((
                    masking::hide(&case.mask, &**view, outcome),
                    Vec::new(),
                )))
            })
            .await
        };
        judged.await.unwrap_or_else(|stop| {
            let outcome = Outcome {
                findings: is_written.then(Vec::new),
                ..outcome(event, verdict(Err(stop)))
            };
            Ok((outcome, Vec::new()))
        })
    }

    /// Someone's own resolution is the very answer to a failed candidate or a spent budget.
    async fn admit(&self, event: &ConflictEvent, mut request: Request) -> Result<(), Stop> {
        request.failed_before &= event.resolution.is_none();
        admit::no_loop(request, &self.settings.judge)?;
        match event.resolution {
            Some(_) => Ok(()),
            None => admit::solvent(&*self.budget, &admit::account(event)).await,
        }
    }
}

/// Step 2: only a merge that passes the gate has a view.
fn view(
    event: &ConflictEvent,
    settings: &Settings,
    repositories: &dyn Repositories,
    request: Request,
) -> Result<Arc<dyn View>, Stop> {
    if let (Some(files), Some(changed)) = (&event.files, &event.changed_paths) {
        let versions = |file: &InlineFile| {
            let InlineFile {
                path,
                base,
                target,
                source,
            } = file.clone();
            let sides = Sides {
                base,
                target,
                source,
            };
            (path.into(), sides.map(|text| text.map(String::into_bytes)))
        };
        let files = files.iter().map(versions).collect();
        let gate = Opened::gate_without_repository(&event.repo, settings);
        return Ok(Arc::new(InlineView::open(files, changed, gate, settings)?));
    }
    let (repository, commits) = repository_of(event, repositories)?;
    // On this machine git has merged the protected files already, and the commit is at hand.
    let is_at_hand = request.delivery == Delivery::Objects
        && event.resolution.iter().any(|it| it.commit.is_some());
    let protected = match request.checks_past_gate || is_at_hand && !request.stops_at_gate {
        true => Protected::IsLeftOut,
        false => Protected::Stops,
    };
    let repo = &event.repo;
    let view = RepositoryView::open(&repository, commits, repo, settings, request, protected)?;
    Ok(Arc::new(view))
}

/// The event's repository, which then has its target and its source. A mirror fetches them.
pub(crate) fn repository_of(
    event: &ConflictEvent,
    repositories: &dyn Repositories,
) -> Result<(Repository, [ObjectId; 2]), Stop> {
    let unavailable = |detail| Stop::new(Cause::RepositoryUnavailable, detail);
    let commit = |side| admit::commit(event, side).map_err(unavailable);
    let commits = [commit(Side::Target)?, commit(Side::Source)?];
    let repository = (repositories.open(&event.repo, &commits)).map_err(unavailable)?;
    if let Some(resolved) = event.resolution.as_ref().and_then(|it| it.commit.as_ref()) {
        let wanted = [commits[0].clone(), resolved.parse()?];
        (repositories.open(&event.repo, &wanted)).map_err(unavailable)?;
    }
    Ok((repository, commits))
}
