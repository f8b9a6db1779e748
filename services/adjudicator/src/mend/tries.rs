//! A mender's tries. What is wrong with each goes back to it for the next.

use std::collections::HashMap;
use std::sync::Arc;

use umpire_contracts::{Cause, Finding, FindingKind};

use super::bench::Bench;
use super::reply::Tried;
use super::{by_model, by_resolver};
use crate::ask::sentence;
use crate::brief::{Rounds, Scene, Section, numbered};
use crate::case::{Case, Finished, Tally};
use crate::docket::Docket;
use crate::draft::Draft;
use crate::mending::Mending;
use crate::off_thread::off_thread;
use crate::review::{self, Hand};
use crate::steps::{admit, format, regenerate};
use crate::stop::Stop;
use crate::view::View;

/// Why a tree is no candidate yet.
#[derive(Clone)]
enum Wrong {
    Findings(Vec<Finding>),
    /// What stopped the merge, where that was no finding.
    Doubt(String),
    Tests(String),
    /// The try was not taken at all.
    Refused(String),
}

struct Mend<'a> {
    case: &'a Case,
    mending: &'a Mending,
    docket: &'a Arc<Docket>,
    /// The mender's reasons, by the ids of findings.
    why: HashMap<String, String>,
}

/// `stop` is what the merge would escalate with, and `findings` are what led to that, if any did.
pub(crate) async fn mend(
    case: &Case,
    mending: &Mending,
    docket: &Arc<Docket>,
    (stop, findings): (Stop, Vec<Finding>),
    tally: &mut Tally,
) -> Result<Finished, Stop> {
    let (view, own) = (case.view.clone(), docket.clone());
    let start = off_thread(move || Bench::new(view, &own)).await?;
    let mut rounds = case.asker.as_ref().map(|asker| {
        Rounds::new(
            &by_model::TASK,
            asker,
            asker.first(),
            admit::account(&case.event),
        )
    });
    let why = HashMap::new();
    let mut mend = Mend {
        case,
        mending,
        docket,
        why,
    };
    let mut wrong = vec![
        match findings.is_empty() && stop.cause() == Cause::SemanticConflict {
            true => Wrong::Doubt(stop.reason().to_owned()),
            false => Wrong::Findings(findings),
        },
    ];
    let (mut bench, mut tries, mut is_free) = (start.clone(), 0, false);
    while tries < mending.tries || is_free {
        tries += usize::from(!is_free);
        (case.settings.progress)(&format!("Mending, try {tries} of {}", mending.tries));
        let (scenes, told) = (
            (mend.scene(&start).await?, mend.scene(&bench).await?),
            wrong.clone(),
        );
        let (scene, is_afresh) = (scenes.1.clone(), mending.resolver.is_some());
        let brief = off_thread(move || {
            let (first, last) = scenes;
            let mut lead = vec![section(&last, &told)];
            if is_afresh && tries > 1 {
                lead.push(last.last_try(&first));
            }
            Ok(if is_afresh { first } else { last }.brief(lead))
        });
        let brief = brief.await?;
        let tried = match (&mending.resolver, &mut rounds) {
            (Some(resolver), _) => {
                by_resolver::attempt(resolver, &brief, &start, &case.settings.scratch).await
            }
            (None, Some(rounds)) => {
                let most = case.settings.limits.file_bytes as usize;
                by_model::attempt(rounds, &scene, &brief, &bench, most, &mut tally.spent).await
            }
            (None, None) => return Err(stop),
        };
        let fail = |why: Stop| match why.cause() {
            Cause::RepositoryUnavailable => why,
            cause => stop.clone().then(cause, why.reason()),
        };
        let (was_free, shown) = (std::mem::take(&mut is_free), wrong.clone());
        match tried.map_err(fail)? {
            Tried::Asks(question) => {
                let question = scene.reader.remark(&sentence(&question));
                return Err(if question.is_empty() {
                    stop
                } else {
                    stop.asking(question)
                });
            }
            Tried::Refused(why) => {
                wrong.retain(|it| !matches!(it, Wrong::Refused(_)));
                wrong.insert(0, Wrong::Refused(why));
            }
            Tried::Edited(edited, why) => {
                bench = edited;
                mend.why.extend(
                    why.into_iter()
                        .map(|(id, why)| (id.trim().to_owned(), sentence(&why))),
                );
                match mend.check(&bench, tally).await.map_err(fail)? {
                    Ok(finished) => return Ok(finished),
                    Err(found) => {
                        // A model learns a loss's id only now, so giving its reason is no new try.
                        is_free = !is_afresh && !was_free && found.is_only_new_losses(&shown);
                        wrong = vec![found];
                    }
                }
            }
        }
    }
    let (cause, last) = match &wrong[0] {
        Wrong::Tests(report) => (Cause::TestsFailed, report.clone()),
        Wrong::Refused(why) | Wrong::Doubt(why) => (unfinished(&stop), why.clone()),
        Wrong::Findings(findings) => {
            let is_objection = findings.iter().any(|it| it.kind == FindingKind::Objection);
            let told = findings
                .first()
                .map(|it| format!("{}: {}", it.path, it.detail));
            (
                if is_objection {
                    Cause::SemanticConflict
                } else {
                    unfinished(&stop)
                },
                told.unwrap_or_default(),
            )
        }
    };
    Err(stop.then(
        cause,
        format!("mending did not finish it either, as its last try showed: {last}"),
    ))
}

fn unfinished(stop: &Stop) -> Cause {
    match stop.cause() {
        Cause::NoModel | Cause::TooLarge => Cause::Uncertain,
        cause => cause,
    }
}

fn section(scene: &Scene, wrong: &[Wrong]) -> Section {
    let blocks = wrong.iter().flat_map(|wrong| match wrong {
        Wrong::Findings(findings) => findings.iter().map(|it| scene.finding(it)).collect(),
        Wrong::Tests(report) => vec![format!("### The tests\n{}", scene.quotation(report))],
        Wrong::Refused(why) => vec![format!(
            "No part of your last try was taken: {}\n",
            scene.reader.remark(why)
        )],
        Wrong::Doubt(why) => vec![format!("{}\n", scene.reader.remark(why))],
    });
    Section::new("What is wrong", 12, blocks)
}

impl Wrong {
    fn is_only_new_losses(&self, shown: &[Wrong]) -> bool {
        let was_shown = |finding: &Finding| {
            (shown.iter()).any(
                |it| matches!(it, Wrong::Findings(old) if old.iter().any(|it| it.id == finding.id)),
            )
        };
        matches!(self, Wrong::Findings(new) if new.iter().all(|it| it.kind == FindingKind::Lost && !was_shown(it)))
    }
}

impl Mend<'_> {
    async fn scene(&self, bench: &Bench) -> Result<Scene, Stop> {
        let bench = bench.clone();
        let tree = off_thread(move || bench.tree()).await?;
        Ok(self.case.scene(tree, self.docket))
    }

    /// The tools, the review, the tests and the second look, the cheapest first.
    async fn check(
        &self,
        bench: &Bench,
        tally: &mut Tally,
    ) -> Result<Result<Finished, Wrong>, Stop> {
        let Mend { case, mending, .. } = *self;
        let (own, docket, settings) = (bench.clone(), self.docket.clone(), case.settings.clone());
        let reviewed = off_thread(move || {
            let (tree, mut warnings) = (own.tree()?, Vec::new());
            let mut drafts = own.drafts()?;
            let awaited = regenerate::awaited(&*tree);
            let mut markers = review::markers(&*tree, &settings.limits)?;
            markers.retain(|found| awaited.iter().all(|it| *it != found.path));
            // A tool would only fail on them.
            if !markers.is_empty() {
                return Ok(Err(Wrong::Findings(markers)));
            }
            let outdated =
                regenerate::outdated(&*tree, own.edits.iter().map(|it| it.path.as_bytes()));
            let made = regenerate::files_and_outdated(&*tree, &awaited, &outdated, &mut warnings)?;
            let resolved: Arc<dyn View> = tree
                .edited(made.iter().map(|it| it.edit.clone()).collect())?
                .into();
            let mut reviewed = review::of(&*resolved, Hand::Other, &settings.limits)?;
            reviewed.answer_by_hunks(&*resolved, &docket)?;
            reviewed.answer_by_tools(&made, &[awaited, outdated].concat());
            reviewed.notes.extend(warnings);
            drafts.retain(|draft| made.iter().all(|it| it.edit.path != draft.path));
            drafts.extend(
                made.iter()
                    .map(|it| Draft::whole(it.edit.clone(), it.clean.clone())),
            );
            Ok(Ok((
                resolved,
                reviewed,
                drafts,
                crate::reports::regenerated(&made),
            )))
        });
        let (resolved, mut reviewed, drafts, regenerated) = match reviewed.await? {
            Ok(reviewed) => reviewed,
            Err(wrong) => return Ok(Err(wrong)),
        };
        case.event
            .resolution
            .iter()
            .for_each(|it| reviewed.answer_by_ids(it));
        reviewed
            .losses()
            .for_each(|loss| loss.excused = self.reason_for(loss));
        let refusing = |findings: &[Finding]| {
            Wrong::Findings(findings.iter().filter(|it| it.refuses()).cloned().collect())
        };
        if reviewed.verdict().is_err() {
            return Ok(Err(refusing(&reviewed.findings)));
        }
        let mut finished = Finished {
            resolved,
            reviewed,
            mended: None,
            drafts,
            regenerated,
            formatted: Vec::new(),
        };
        let limits = case.settings.limits;
        let mut finished = off_thread(move || {
            format::tidy(&mut finished, &limits);
            Ok(finished)
        })
        .await?;
        let Finished {
            resolved, reviewed, ..
        } = &mut finished;
        if let Some(tests) = &mending.test {
            (case.settings.progress)("Testing the mended tree");
            let tree = resolved.clone();
            let checkout = off_thread(move || by_resolver::check_out(&*tree, false)).await?;
            let failure = tests.run(checkout.path()).await;
            match failure.map_err(|it| {
                Stop::new(Cause::WorkerFailed, format!("`sh` cannot be started: {it}"))
            })? {
                Some(failure) if failure.never_started() => {
                    return Err(Stop::new(Cause::TestsFailed, failure.report("the tests")));
                }
                Some(failure) => return Ok(Err(Wrong::Tests(failure.report("the tests")))),
                None => {}
            }
        }
        case.second_look(resolved, self.docket, reviewed, tally)
            .await?;
        if reviewed.verdict().is_err() {
            return Ok(Err(refusing(&reviewed.findings)));
        }
        let mender = match (&mending.resolver, &case.asker) {
            (None, Some(asker)) => format!("{} (a model)", asker.model_name()),
            _ => "the operator's resolver".to_owned(),
        };
        Ok(Ok(Finished {
            mended: Some((mender, bench.mended())),
            ..finished
        }))
    }

    /// A mender's reason holds only where someone is there to accept it.
    fn reason_for(&self, loss: &Finding) -> Option<String> {
        let Mend { case, docket, .. } = *self;
        let steer = case
            .event
            .resolution
            .as_ref()
            .and_then(|it| it.steer.as_ref());
        let is_heard = case.takes_second_look() || steer.is_some() || self.mending.trusts_reasons;
        let own = self
            .why
            .get(&loss.id)
            .filter(|why| is_heard && !why.is_empty());
        // Where one thing is open, the owner's answer can be about nothing else.
        let hunks = numbered(docket).filter(|(_, file, at)| file.settled(*at).is_none());
        let obstacles = docket.obstacles.iter().filter(|it| !it.awaits_tool);
        let open = (hunks.map(|(_, file, at)| (&file.path, Some(&file.hunks[at]))))
            .chain(obstacles.flat_map(|it| &it.paths).map(|path| (path, None)));
        let is_answered = match &Vec::from_iter(open)[..] {
            [(path, hunk)] => {
                **path == loss.path && hunk.is_none_or(|it| review::lies_in(loss, it))
            }
            _ => false,
        };
        let reason = own.or(steer.filter(|_| is_answered && !case.is_answer_spent));
        reason
            .filter(|_| !loss.kept_test)
            .map(|it| case.mask.hide(&umpire_gate::or_withheld(it)))
    }
}
