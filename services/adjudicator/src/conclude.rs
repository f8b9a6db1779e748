//! From what the rules decided to the outcome: choices, the model, the review, the second look and
//! mending. Whoever decided a tree, it leaves by this one way.

use std::sync::Arc;

use umpire_contracts::{Candidate, Cause, Finding, Outcome, Tokens};

use crate::case::{Case, Finished, Tally};
use crate::docket::Docket;
use crate::draft::{Draft, Extent};
use crate::mending::Mending;
use crate::off_thread::off_thread;
use crate::review::{self, Hand};
use crate::rung::{Beyond, Rung};
use crate::steps::{checks, choices, format, free, model, regenerate};
use crate::stop::Stop;
use crate::{brief, masking, mend, reports};

/// How far a merge came, and why no further.
struct Reached {
    finished: Option<Finished>,
    verdict: Result<(), Stop>,
}

impl Case {
    /// There are drafts only for an `extent`, and no outcome if it would take more than `top`.
    pub(crate) async fn judge(
        self,
        docket: Docket,
        extent: Option<Extent>,
        top: Rung,
    ) -> Result<Result<(Outcome, Vec<Draft>), Beyond>, Stop> {
        let case = self.clone();
        let (mut docket, chosen) = off_thread(move || Ok(case.choose(docket))).await?;
        let extent = extent.filter(|_| chosen.is_ok());
        let (mut tally, can_mend) = (Tally::default(), chosen.is_ok());
        let mut asked = chosen.and_then(|()| docket.unobstructed());
        if self.is_steered() && asked.is_ok() && docket.needs_model() {
            asked = Err(Stop::new(Cause::Clash, "the hunks are left to the mender"));
        } else if top == Rung::Rules
            && asked.is_ok()
            && self.asker.is_some()
            && docket.needs_model()
        {
            let (needs, spent) = (Rung::Model, Tokens::default());
            return Ok(Err(Beyond { needs, spent }));
        }
        let goes_on = extent == Some(Extent::Partial) && !self.is_steered();
        if asked.is_ok() || goes_on {
            let Case {
                event, view, mask, ..
            } = &self;
            let (asker, warnings) = (self.asker.as_ref(), &mut tally.spent.warnings);
            asked = asked
                .and(model::ask(asker, event, view, mask, &mut docket, warnings, goes_on).await);
        }
        let case = self.clone();
        let (docket, reached) = off_thread(move || {
            let reached = case.review(&mut docket, asked);
            Ok((Arc::new(docket), reached))
        })
        .await?;
        (reports::decided(&docket).iter()).for_each(|it| tally.spent.tokens += it.tokens);
        let reached = match reached {
            Ok(reached) => {
                self.go_on(&docket, reached, can_mend, top, &mut tally)
                    .await
            }
            Err(stop) => Ok(Reached::stopped(stop)),
        };
        let spent = tally.spent.tokens;
        let mut reached = match reached {
            Ok(reached) => reached,
            Err(needs) => return Ok(Err(Beyond { needs, spent })),
        };
        let mut docket = docket;
        if extent == Some(Extent::Partial)
            && reached.verdict.is_err()
            && let Some(without) = self.unseen(&docket, &mut tally).await
        {
            (docket, reached.finished) = (Arc::new(without), None);
        }
        off_thread(move || self.conclude(&docket, reached, tally, extent).map(Ok)).await
    }

    fn is_steered(&self) -> bool {
        self.event.resolution.iter().any(|it| it.steer.is_some())
    }

    /// The mending that can be had for this merge.
    fn mending(&self) -> Option<&Mending> {
        self.settings.mending_for(&self.event.repo).filter(|it| {
            (self.asker.is_some() || !it.needs_model())
                && (self.view.tools().is_some() || !it.needs_checkout())
        })
    }

    /// The docket with the event's choices, and whether those could be made.
    fn choose(&self, mut docket: Docket) -> (Docket, Result<(), Stop>) {
        let chosen = match &self.event.resolution {
            Some(_) if self.is_steered() && self.mending().is_none() => {
                let detail = "an answer is carried out by a mender, and this merge has none";
                Err(Stop::new(Cause::ResolutionRefused, detail))
            }
            Some(resolution) => choices::make(&*self.view, &mut docket, resolution),
            None => Ok(()),
        };
        (docket, chosen)
    }

    /// Puts the files together, runs their tools and reviews the tree. No mending helps an error.
    fn review(&self, docket: &mut Docket, asked: Result<(), Stop>) -> Result<Reached, Stop> {
        let Case { view, settings, .. } = self;
        free::compose(&**view, docket, settings)?;
        if let Err(stop) = asked.and_then(|()| docket.unobstructed()) {
            return Ok(Reached::stopped(stop));
        }
        let mut warnings = Vec::new();
        regenerate::clear(&**view, docket, &mut warnings)?;
        let resolved = view.edited(docket.all_edits()?)?;
        let resolution = self.event.resolution.as_ref();
        let hand = match resolution.is_some_and(|it| it.reviews_choices()) {
            true => Hand::Other,
            false => checks::no_blended_binary(&*resolved).map(|()| Hand::Umpire)?,
        };
        let mut reviewed = review::of(&*resolved, hand, &settings.limits)?;
        reviewed.answer_by_hunks(&*resolved, docket)?;
        reviewed.answer_by_tools(&docket.made, &regenerate::awaited(&**view));
        resolution.iter().for_each(|it| reviewed.answer_by(it));
        let verdict = reviewed.verdict();
        reviewed.notes.extend(warnings);
        let mut finished = Finished {
            resolved: resolved.into(),
            reviewed,
            mended: None,
            drafts: docket.drafts()?,
            regenerated: reports::regenerated(&docket.made),
            formatted: Vec::new(),
        };
        if verdict.is_ok() {
            format::tidy(&mut finished, &settings.limits);
        }
        let finished = Some(finished);
        Ok(Reached { finished, verdict })
    }

    /// The second look and mending, where they are due.
    async fn go_on(
        &self,
        docket: &Arc<Docket>,
        mut reached: Reached,
        can_mend: bool,
        top: Rung,
        tally: &mut Tally,
    ) -> Result<Reached, Rung> {
        if let (Some(finished), Ok(())) = (&mut reached.finished, &reached.verdict)
            && docket.has_a_models_choice()
            && self.takes_second_look()
        {
            top.allows(Rung::Model)?;
            let Finished {
                resolved, reviewed, ..
            } = finished;
            let looked = self.second_look(resolved, docket, reviewed, tally).await;
            reached.verdict = looked.clone().and_then(|()| reviewed.verdict());
            tally.seen = Some(reached.verdict.clone());
            if looked.is_err() {
                return Ok(reached);
            }
        }
        let (Err(stop), Some(mending)) = (&reached.verdict, self.mending().filter(|_| can_mend))
        else {
            return Ok(reached);
        };
        let is_mendable = match stop.cause() {
            Cause::Clash | Cause::Uncertain | Cause::SemanticConflict => true,
            Cause::UnsupportedConflict | Cause::TooLarge => true,
            // With a model, its question has only not been answered yet.
            Cause::NoModel => self.asker.is_none(),
            _ => false,
        };
        if !is_mendable {
            return Ok(reached);
        }
        let (view, own) = (self.view.clone(), docket.clone());
        let can_clear =
            off_thread(move || mend::lasting_obstacle(&*view, &own).map_or(Ok(()), Err));
        if let verdict @ Err(_) = can_clear.await {
            return Ok(Reached { verdict, ..reached });
        }
        top.allows(Rung::Mending)?;
        let findings = reached.finished.iter().flat_map(|it| &it.reviewed.findings);
        let findings: Vec<Finding> = findings.filter(|it| it.refuses()).cloned().collect();
        Ok(
            match mend::mend(self, mending, docket, (stop.clone(), findings), tally).await {
                Ok(finished) => Reached {
                    finished: Some(finished),
                    verdict: Ok(()),
                },
                Err(stop) => Reached {
                    verdict: Err(stop),
                    ..reached
                },
            },
        )
    }

    fn conclude(
        &self,
        docket: &Docket,
        Reached { finished, verdict }: Reached,
        tally: Tally,
        extent: Option<Extent>,
    ) -> Result<(Outcome, Vec<Draft>), Stop> {
        let candidate = verdict.and_then(|()| match &finished {
            Some(finished) => self.propose(finished),
            None => Err(Stop::new(Cause::WorkerFailed, "no tree was finished")),
        });
        let mut outcome = Outcome {
            hunks: reports::decided(docket),
            tokens: tally.spent.tokens,
            warnings: tally.spent.warnings,
            second_look: tally.second_look,
            ..reports::outcome(&self.event, reports::verdict(candidate))
        };
        let drafts = match finished {
            Some(mut finished) => {
                let is_written = self.event.resolution.iter().any(|it| it.reviews_choices());
                outcome.warnings.extend(finished.reviewed.take_warnings());
                outcome.findings =
                    Some(finished.reviewed.listed()).filter(|it| is_written || !it.is_empty());
                outcome.regenerated = finished.regenerated;
                outcome.formatted = finished.formatted;
                finished.drafts
            }
            None => {
                outcome.open = reports::open(docket);
                brief::explain(&self.reader(self.view.clone()), &mut outcome.open);
                extent.map_or(Ok(Vec::new()), |_| docket.drafts())?
            }
        };
        outcome.warnings.sort();
        outcome.warnings.dedup();
        let outcome = masking::hide(&self.mask, &*self.view, outcome);
        Ok((outcome, extent.map_or(Vec::new(), |_| drafts)))
    }

    /// The tree, marked as the work of whoever had a hand in it.
    fn propose(&self, finished: &Finished) -> Result<Candidate, Stop> {
        let resolution = self.event.resolution.as_ref();
        let resolution = resolution.filter(|it| finished.mended.is_some() || !it.is_only_steer());
        let person = resolution.map(|it| it.by.trim().to_owned());
        let (mender, mended) = finished.mended.clone().unzip();
        let by = match (mender, person) {
            (Some(mender), Some(person)) => Some(format!("{mender}, for {person}")),
            (mender, person) => mender.or(person),
        };
        let why = resolution.and_then(|it| it.reason(None).or(it.steer.as_deref()));
        Ok(Candidate {
            why: why.map(str::to_owned),
            mended: mended.unwrap_or_default(),
            resolved_by: by.clone(),
            ..finished.resolved.propose(by.as_deref())?
        })
    }
}

impl Reached {
    fn stopped(stop: Stop) -> Reached {
        Reached {
            finished: None,
            verdict: Err(stop),
        }
    }
}
