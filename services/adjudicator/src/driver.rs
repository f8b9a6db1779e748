//! Takes an event through steps 1 to 9.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

use bstr::{BString, ByteSlice};
use tracing::{Instrument, Span};
use umpire_contracts::{
    Candidate, Cause, ConflictEvent, DecidedBy, Escalation, Label, Outcome, Parent, Side, Skipped,
    Verdict,
};
use umpire_git::{ObjectId, Repository};
use umpire_model::{Account, Budget};

use crate::ask::{Asker, Decision, Question};
use crate::docket::{Decided, Docket};
use crate::merging::{InlineMerge, Merging, RepositoryMerge, intent, lineage};
use crate::stop::Stop;
use crate::{Settings, admit};
use umpire_merge::Hunk;

pub struct Adjudicator {
    pub settings: Arc<Settings>,
    pub repositories: Arc<dyn Repositories>,
    pub budget: Arc<dyn Budget>,
    /// Without one, rules still decide and the rest escalates.
    pub asker: Option<Asker>,
}

/// Finds the repository behind an event's name. It may block.
pub trait Repositories: Send + Sync {
    /// The repository, having fetched `commits` if it is a mirror; or why there is none.
    fn open(&self, name: &str, commits: &[ObjectId; 2]) -> Result<Repository, String>;
}

/// What the caller knows about an event, and wants back.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// How many candidates the merge request has had.
    pub earlier_candidates: usize,
    /// One of them was for this very source, and failed its tests.
    pub failed_before: bool,
    pub delivery: Delivery,
    /// The source is one commit, as in a cherry-pick, so the base is its parent.
    pub picked: bool,
}

/// How a candidate commit reaches the caller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// In the outcome, as a bundle.
    #[default]
    Bundle,
    /// As loose objects in the repository.
    Objects,
}

/// A merge whose hunks are examined.
struct Case {
    merge: Arc<dyn Merging>,
    docket: Docket,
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

    pub async fn judge(&self, event: &ConflictEvent, request: Request) -> Outcome {
        match self.examine(event, request).await {
            Ok(case) => self.finish(event, case).await,
            Err(verdict) => outcome(event, *verdict),
        }
    }

    /// The outcome, or nothing if it would take the model.
    pub async fn without_model(&self, event: &ConflictEvent, request: Request) -> Option<Outcome> {
        match self.examine(event, request).await {
            Ok(case) if self.asker.is_some() && case.is_open() => None,
            Ok(case) => Some(self.finish(event, case).await),
            Err(verdict) => Some(outcome(event, *verdict)),
        }
    }

    /// Steps 1 to 6.
    async fn examine(&self, event: &ConflictEvent, request: Request) -> Result<Case, Box<Verdict>> {
        if let Some(reason) = admit::skip(event) {
            let skipped = Skipped {
                reason: reason.to_owned(),
            };
            return Err(Box::new(Verdict::Skipped { skipped }));
        }
        let examined = async {
            admit::no_loop(request, &self.settings.judge)?;
            admit::solvent(&*self.budget, &account(event)).await?;
            let (settings, repositories) = (self.settings.clone(), self.repositories.clone());
            let event = event.clone();
            off_thread(move || Case::open(&event, &settings, &*repositories, request)).await
        };
        examined.await.map_err(|stop| Box::new(verdict(Err(stop))))
    }

    /// Steps 7 to 9.
    async fn finish(&self, event: &ConflictEvent, mut case: Case) -> Outcome {
        let mut warnings = Vec::new();
        let decided = match case.docket.no_clash() {
            Ok(()) => self.ask(event, &mut case, &mut warnings).await,
            clash => clash,
        };
        let hunks = case.docket.reports();
        let candidate = match decided {
            Ok(()) => off_thread(move || case.merge.conclude(case.docket.compose()?)).await,
            Err(stop) => Err(stop),
        };
        let mut outcome = outcome(event, verdict(candidate));
        hunks.iter().for_each(|hunk| outcome.tokens += hunk.tokens);
        warnings.sort();
        warnings.dedup();
        Outcome {
            hunks,
            warnings,
            ..outcome
        }
    }

    /// Puts the undecided hunks to the model, and stops paying at the first that it does not accept.
    async fn ask(
        &self,
        event: &ConflictEvent,
        Case { merge, docket }: &mut Case,
        warnings: &mut Vec<String>,
    ) -> Result<(), Stop> {
        let account = account(event);
        let mut unanswered = None;
        let mut by_path: HashMap<BString, [Parent; 2]> = HashMap::new();
        for place in docket.undecided() {
            let mut go_unanswered = |docket: &mut Docket, reason: &str| {
                docket.decide(
                    place,
                    Decided::free(None, DecidedBy::Doubt, reason.to_owned()),
                );
                unanswered.get_or_insert_with(|| docket.stop(place, Cause::NoModel, reason));
            };
            let Some(asker) = &self.asker else {
                go_unanswered(docket, "no rule applies, and no model is configured");
                continue;
            };
            let (file, hunk) = docket.at(place);
            let [target, source] = match by_path.entry(file.path.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(parents(event, merge, &file.path).await?),
            };
            let question = Question {
                path: file.path.as_bstr(),
                hunk,
                blobs: &file.blobs,
                target,
                source,
                successor: successor(merge, &file.path, hunk).await?,
                account: &account,
            };
            let answer = asker.ask(question).instrument(docket.span(place)).await;
            warnings.extend(answer.warnings);
            let (option, by, reason, cause) = match answer.decision {
                Decision::Chosen { option, reason } => {
                    (Some(option), DecidedBy::Model, reason, None)
                }
                Decision::Clash { reason } => (None, DecidedBy::Model, reason, Some(Cause::Clash)),
                Decision::Doubt { cause, detail } => (None, DecidedBy::Doubt, detail, Some(cause)),
                Decision::Unanswered => {
                    go_unanswered(
                        docket,
                        "no rule applies, and the question has no answer yet",
                    );
                    continue;
                }
            };
            let stop = cause.map(|cause| docket.stop(place, cause, &reason));
            let (tokens, model, prompt) = (answer.tokens, answer.model, answer.prompt);
            docket.decide(
                place,
                Decided {
                    option,
                    by,
                    reason,
                    tokens,
                    model,
                    prompt,
                },
            );
            stop.map_or(Ok(()), Err)?;
        }
        unanswered.map_or(Ok(()), Err)
    }
}

impl Case {
    fn open(
        event: &ConflictEvent,
        settings: &Settings,
        repositories: &dyn Repositories,
        request: Request,
    ) -> Result<Case, Stop> {
        let gate = settings.gate_for(&event.repo);
        let (merge, files) = match (&event.files, &event.changed_paths) {
            (Some(files), Some(changed)) => InlineMerge::open(files, changed, gate, settings)?,
            _ => {
                let unavailable = |detail| Stop::new(Cause::RepositoryUnavailable, detail);
                let commit = |side| admit::commit(event, side).map_err(unavailable);
                let commits = [commit(Side::Target)?, commit(Side::Source)?];
                let repository = repositories
                    .open(&event.repo, &commits)
                    .map_err(unavailable)?;
                RepositoryMerge::open(&repository, commits, gate, settings, request)?
            }
        };
        let mut docket = Docket::new(files, settings)?;
        if let Some(precedents) = merge.precedents().filter(|_| settings.judge.precedents) {
            crate::precedents::follow(precedents, &mut docket);
        }
        Ok(Case {
            merge: merge.into(),
            docket,
        })
    }

    /// Whether a model's answers could still make a candidate.
    fn is_open(&self) -> bool {
        self.docket.no_clash().is_ok() && !self.docket.undecided().is_empty()
    }
}

/// One repository, whatever an event calls it.
impl Repositories for Repository {
    fn open(&self, _name: &str, _commits: &[ObjectId; 2]) -> Result<Repository, String> {
        Ok(self.clone())
    }
}

/// Runs git and the parsers away from the async threads. A panic there costs one escalation.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> Result<T, Stop> {
    let span = Span::current();
    let done = tokio::task::spawn_blocking(move || span.in_scope(work)).await;
    done.unwrap_or_else(|_| {
        Err(Stop::new(
            Cause::WorkerFailed,
            "Umpire met a fault of its own",
        ))
    })
}

/// The target and the source, each with its intent for the file at `path`.
async fn parents(
    event: &ConflictEvent,
    merge: &Arc<dyn Merging>,
    path: &BString,
) -> Result<[Parent; 2], Stop> {
    let stated = [
        (event.target.clone(), Side::Target),
        (event.source.clone(), Side::Source),
    ];
    let (merge, path) = (merge.clone(), path.clone());
    let fill_in = move |(parent, side)| intent::filled_in(&parent, side, &*merge, path.as_bstr());
    off_thread(move || Ok(stated.map(fill_in))).await
}

/// Looked up only if it could bear on the choice, since it reads a file's history.
async fn successor(
    merge: &Arc<dyn Merging>,
    path: &BString,
    hunk: &Hunk,
) -> Result<Option<Side>, Stop> {
    if hunk
        .surviving()
        .all(|(_, option)| option.label != Label::Redundant)
    {
        return Ok(None);
    }
    let (merge, path, sides) = (merge.clone(), path.clone(), hunk.sides.clone());
    off_thread(move || Ok(lineage::successor(&*merge, path.as_bstr(), &sides))).await
}

fn account(event: &ConflictEvent) -> Account {
    Account {
        convoy: event.convoy.clone(),
        agent: event.source.agent.clone(),
    }
}

fn verdict(candidate: Result<Candidate, Stop>) -> Verdict {
    match candidate {
        Ok(candidate) => Verdict::Candidate { candidate },
        Err(stop) => Verdict::Escalation {
            escalation: stop.into(),
        },
    }
}

fn outcome(event: &ConflictEvent, verdict: Verdict) -> Outcome {
    let echo = |parent: &Parent| Parent {
        intent: (parent.intent.clone())
            .filter(|text| umpire_gate::sensitive(text.as_bytes()).is_none()),
        ..parent.clone()
    };
    let unchecked = event.files.iter().flat_map(|_| InlineMerge::UNCHECKED);
    Outcome {
        target: echo(&event.target),
        source: echo(&event.source),
        unchecked: unchecked.map(str::to_owned).collect(),
        ..Outcome::of(event, verdict)
    }
}
