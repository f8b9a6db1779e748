//! A merge that has been opened for judging, with all that the steps need of it.

use std::sync::Arc;

use umpire_contracts::{Cause, ConflictEvent, DecidedBy, Mended, Regenerated, SecondLook};
use umpire_gate::Mask;

use crate::ask::Asker;
use crate::brief::{Reader, Scene, Spent};
use crate::docket::Docket;
use crate::draft::Draft;
use crate::off_thread::off_thread;
use crate::review::Reviewed;
use crate::settings::Settings;
use crate::stop::Stop;
use crate::view::View;
use crate::{mend, second_look};

#[derive(Clone)]
pub(crate) struct Case {
    /// Its merged version is git's.
    pub(crate) view: Arc<dyn View>,
    pub(crate) mask: Arc<Mask>,
    pub(crate) event: Arc<ConflictEvent>,
    pub(crate) settings: Arc<Settings>,
    pub(crate) asker: Option<Asker>,
    /// See [`Request`](crate::Request).
    pub(crate) is_answer_spent: bool,
}

/// A tree with no conflict left, and its review.
pub(crate) struct Finished {
    pub(crate) resolved: Arc<dyn View>,
    pub(crate) reviewed: Reviewed,
    /// Who mended it, and how.
    pub(crate) mended: Option<(String, Vec<Mended>)>,
    pub(crate) drafts: Vec<Draft>,
    pub(crate) regenerated: Vec<Regenerated>,
    pub(crate) formatted: Vec<Regenerated>,
}

/// What an outcome tells of the work on it, however that ended.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) spent: Spent,
    pub(crate) second_look: Option<SecondLook>,
    /// What came of the second look at the docket's own choices, if there was one.
    pub(crate) seen: Option<Result<(), Stop>>,
}

impl Case {
    pub(crate) fn reader(&self, view: Arc<dyn View>) -> Reader {
        let mask = self.mask.clone();
        Reader { view, mask }
    }

    pub(crate) fn scene(&self, tree: Arc<dyn View>, docket: &Arc<Docket>) -> Scene {
        Scene {
            reader: self.reader(tree),
            by_git: self.view.clone(),
            event: self.event.clone(),
            docket: docket.clone(),
        }
    }

    pub(crate) fn takes_second_look(&self) -> bool {
        self.asker.is_some() && self.settings.judge.second_look
    }

    /// Nothing later reads what is written to a work tree with a model's eyes. So a model's choices
    /// stand in a partial result only if a second look passes them; otherwise this gives the docket
    /// without them.
    pub(crate) async fn unseen(&self, docket: &Docket, tally: &mut Tally) -> Option<Docket> {
        let asker = self.asker.as_ref();
        let asker = asker.filter(|_| self.takes_second_look() && docket.has_a_models_choice())?;
        let seen = match tally.seen.take() {
            Some(seen) => seen,
            None => self.look_at_part(asker, docket, tally).await,
        };
        let why = format!("a model's choice was not kept: {}", seen.err()?.reason());
        Some(docket.without(DecidedBy::Model, &why))
    }

    async fn look_at_part(
        &self,
        asker: &Asker,
        docket: &Docket,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        (self.settings.progress)("Taking a second look at what is decided");
        // Without a person's choices, the question stays the same from one pick to the next.
        let docket = Arc::new(docket.without(DecidedBy::Choice, ""));
        let (view, own) = (self.view.clone(), docket.clone());
        let tree = off_thread(move || mend::as_decided(view, &own)).await?;
        let scene = self.scene(tree, &docket);
        let (look, objection) = second_look::take(asker, &scene, None, &mut tally.spent).await?;
        tally.second_look = Some(look);
        objection.map_or(Ok(()), |it| {
            Err(Stop::new(Cause::SemanticConflict, it.detail))
        })
    }

    /// Adds the model's objection, if it has one, to the findings. A person may have overruled it.
    pub(crate) async fn second_look(
        &self,
        resolved: &Arc<dyn View>,
        docket: &Arc<Docket>,
        reviewed: &mut Reviewed,
        tally: &mut Tally,
    ) -> Result<(), Stop> {
        let Some(asker) = self.asker.as_ref().filter(|_| self.takes_second_look()) else {
            return Ok(());
        };
        (self.settings.progress)("Taking a second look at the whole merge");
        let scene = self.scene(resolved.clone(), docket);
        let taken = second_look::take(asker, &scene, Some(&reviewed.findings), &mut tally.spent);
        let (look, objection) = taken.await?;
        tally.second_look = Some(look);
        objection.into_iter().for_each(|it| reviewed.add(it));
        (self.event.resolution.iter()).for_each(|it| reviewed.answer_by_ids(it));
        Ok(())
    }
}
