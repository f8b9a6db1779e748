//! The sentences at the top of a comment, and the commands that go with them.

use itertools::Itertools;
use umpire_contracts::{Cause, DecidedBy, Escalation, Outcome, Shape, Verdict};
use umpire_gate::or_withheld;
use umpire_git::{CANDIDATE_REF, ObjectId};
use umpire_text::shown::name;

use super::markdown::{argument, code, commands, prose};
use crate::api::Request;
use crate::config::Push;
use crate::note::{Ci, Offer, Pair, Place, may_pass};

/// The most bytes of choices that one command carries.
const LONGEST_CHOICES: usize = 6000;

pub(crate) struct Words {
    /// Holds nobody's text but Umpire's.
    pub headline: String,
    pub text: String,
}

pub(crate) struct Wording<'a> {
    pub request: &'a Request,
    pub pair: &'a Pair,
    /// The repository's git address.
    pub upstream: String,
}

impl Wording<'_> {
    pub(crate) fn escalated(&self, escalation: &Escalation, shape: Shape) -> Words {
        let Escalation {
            cause,
            detail,
            next,
            ..
        } = escalation;
        let (target, fetch) = (&self.pair.target, self.fetch(self.pair.target.as_str()));
        let reason = match may_pass(*cause) {
            // The detail is about the operator's machines, and goes to their log.
            true => "Umpire could not finish, and will try again.".to_owned(),
            false => format!("Why: {}", prose(detail)),
        };
        let advice = match (cause, shape) {
            (Cause::PathGated | Cause::SensitiveContent, _) => format!("Next: {}", prose(next)),
            (_, Shape::Rebase) => format!(
                "On your branch, this resolves what can be decided and stops at the rest:\n\n{}\n\n\
                 Go on with `umpire rebase --continue`, and end with `git push --force-with-lease`. \
                 What you push gets a review here.",
                commands(&[fetch, format!("umpire rebase {target}")])
            ),
            _ => format!(
                "On your branch, this writes what can be decided and marks the rest:\n\n{}\n\n\
                 Resolve that, commit and push. What you push gets a review here.",
                commands(&[
                    fetch,
                    format!("git merge {target} || umpire resolve --apply --partial")
                ])
            ),
        };
        let state = if may_pass(*cause) {
            "is not judged yet"
        } else {
            "needs you"
        };
        let headline = format!("this conflict {state} (`{}`)", name(cause));
        words(&headline, [self.conflict(), reason, advice])
    }

    /// `outcome` is needed for a candidate that is nowhere, and `remark` is a sentence to add.
    pub(crate) fn offered(
        &self,
        offer: &Offer,
        outcome: Option<&Outcome>,
        remark: Option<String>,
    ) -> Words {
        let commit = code(offer.commit.short());
        let own = offer.own_branch(self.request.number);
        let push = match offer.shape {
            Shape::Merge => "git push".to_owned(),
            _ => "git push --force-with-lease".to_owned(),
        };
        let take = |mut steps: Vec<String>| {
            steps.push(push.clone());
            format!(
                "To take it, on your branch:\n\n{}",
                commands(&[steps.join(" &&\n")])
            )
        };
        let to_it = match offer.shape {
            Shape::Merge => format!("git merge --ff-only {}", offer.commit),
            _ => format!(
                "git merge-base --is-ancestor HEAD {} &&\ngit reset --keep {}",
                self.pair.source, offer.commit
            ),
        };
        let target = self.fetch(self.pair.target.as_str());
        let place = match offer.place {
            // What someone wrote in the console cannot be made again.
            Place::Nowhere if outcome.is_some_and(is_finished_by_someone) => take(vec![
                target,
                format!(
                    "umpire explain {} --bundle candidate.bundle",
                    argument(&offer.id)
                ),
                format!("git fetch candidate.bundle {CANDIDATE_REF} && rm candidate.bundle"),
                to_it,
            ]),
            Place::Nowhere => take(vec![target, self.remake(offer, outcome)]),
            Place::Pushing(Push::Request) => format!("Umpire is pushing {commit} to this branch."),
            Place::Pushing(_) => format!("Umpire is pushing it to `{own}`."),
            Place::OwnBranch => format!(
                "It is on the branch `{own}`. {}",
                take(vec![self.fetch(&own), to_it])
            ),
            Place::Pushed => self.pushed(offer),
            Place::Taken => format!("It is now on this branch, as {commit}."),
        };
        let headline = match offer.ci {
            Ci::Failed => "the candidate failed its tests",
            Ci::Passed => "the candidate passed its tests",
            _ if offer.is_on_request() => "the conflict is resolved, and untested",
            _ => "this conflict has a candidate, which is untested",
        };
        let history = match offer.shape {
            Shape::Squash => "is one commit on top of the target",
            Shape::Merge => "merges the target into the source",
            Shape::Rebase => "is the source's commits on top of the target",
        };
        let first = format!("{} The candidate {history}.", self.conflict());
        words(headline, [first].into_iter().chain(remark).chain([place]))
    }

    /// `before` is the source as it conflicted.
    pub(crate) fn reviewed(
        &self,
        before: &ObjectId,
        refusal: Option<bool>,
        why: Option<&str>,
    ) -> Words {
        let what = format!(
            "The push of {} resolves the conflict that {} had with {}.",
            code(self.pair.source.short()),
            code(before.short()),
            code(&self.request.target_branch)
        );
        let Some(is_broken) = refusal else {
            let verdict = match why {
                Some(why) => format!("The reason given for it: {}", prose(why)),
                None => "The review found no lost change and no new fault.".to_owned(),
            };
            let limit = "A review reads the text and runs no test.".to_owned();
            return words("the resolution passed its review", [what, verdict, limit]);
        };
        let advice = match is_broken {
            true => "Mend what is named below, and push again.".to_owned(),
            false => format!(
                "Put back what is lost and push again. If it goes on purpose, say why:\n\n{}",
                commands(&["git commit --allow-empty -m 'Explain the resolution' --trailer 'Umpire-Why: YOUR REASON' && git push".to_owned()])
            ),
        };
        words("the resolution did not pass its review", [what, advice])
    }

    pub(crate) fn clean(&self, obstacle: Option<&Escalation>) -> Words {
        let merges = format!("Git merges {}.", self.sides());
        let obstacle = obstacle.map(|it| match may_pass(it.cause) {
            true => format!(
                "The resolution has had no review yet (`{}`).",
                name(it.cause)
            ),
            false => format!("The resolution has had no review: {}", prose(&it.detail)),
        });
        words(
            "this request no longer conflicts",
            [merges].into_iter().chain(obstacle),
        )
    }

    pub(crate) fn unreviewable(&self, before: &ObjectId) -> Words {
        let mut words = self.clean(None);
        let before = code(before.short());
        words.text +=
            &format!("\n\nThe resolution has had no review, as the forge no longer has {before}.");
        words
    }

    pub(crate) fn closed(&self) -> Words {
        let said = "Its candidate's branch is removed.".to_owned();
        words("this request is closed", [said])
    }

    pub(crate) fn not_pushed(why: &str) -> String {
        format!("It was not pushed: {}.", prose(&or_withheld(why)))
    }

    pub(crate) fn of_ci(ci: Ci, checks: &[String]) -> Option<String> {
        let named = checks
            .iter()
            .take(10)
            .map(|it| code(&or_withheld(it)))
            .join(", ");
        match ci {
            Ci::Awaited => None,
            Ci::Passed => Some(format!("CI passed: {named}.")),
            Ci::Failed => Some(format!(
                "CI failed: {named}. The conflict needs you after all."
            )),
            Ci::Inconclusive => Some(format!("CI failed, as it does on the target: {named}.")),
            Ci::Silent => Some("CI has given no result.".to_owned()),
        }
    }

    fn pushed(&self, offer: &Offer) -> String {
        let pull = match offer.shape {
            Shape::Merge => "git pull --no-rebase",
            _ => "git pull --rebase",
        };
        let branch = format!("refs/heads/{}", self.request.source_branch);
        let undo = format!(
            "git fetch origin {} &&\ngit push {} origin {}",
            self.pair.source,
            argument(&format!("--force-with-lease={branch}:{}", offer.commit)),
            argument(&format!("{}:{branch}", self.pair.source))
        );
        format!(
            "Umpire pushed {} to this branch. Take it with `{pull}`. To undo it:\n\n{}",
            code(offer.commit.short()),
            commands(&[undo])
        )
    }

    /// The command that makes the candidate again, with no need of a model.
    fn remake(&self, offer: &Offer, outcome: Option<&Outcome>) -> String {
        let target = &self.pair.target;
        if offer.shape == Shape::Rebase {
            return format!("umpire rebase {target}");
        }
        let chosen = outcome
            .iter()
            .flat_map(|it| &it.hunks)
            .filter(|hunk| hunk.decided_by != DecidedBy::Rule);
        let choices = chosen.map(|hunk| {
            let choice = format!("--choose={}:{}={}", hunk.path, hunk.line, hunk.choice);
            format!(" {}", argument(&choice))
        });
        let choices = Some(choices.collect::<String>()).filter(|it| it.len() <= LONGEST_CHOICES);
        // A choice names a line, so it holds for these two commits only.
        format!(
            "umpire resolve --target {target} --source {} --shape {} --take{}",
            self.pair.source,
            name(offer.shape),
            choices.unwrap_or_default()
        )
    }

    /// In a fork, `origin` is the fork.
    fn fetch(&self, what: &str) -> String {
        let remote = match self.request.is_fork {
            true => argument(&self.upstream),
            false => "origin".to_owned(),
        };
        format!("git fetch {remote} {what}")
    }

    fn conflict(&self) -> String {
        format!("Git could not merge {}.", self.sides())
    }

    fn sides(&self) -> String {
        let side =
            |branch, commit: &ObjectId| format!("{} at {}", code(branch), code(commit.short()));
        format!(
            "the source, {}, into the target, {}",
            side(&self.request.source_branch, &self.pair.source),
            side(&self.request.target_branch, &self.pair.target)
        )
    }
}

fn words(headline: &str, paragraphs: impl IntoIterator<Item = String>) -> Words {
    Words {
        headline: headline.to_owned(),
        text: paragraphs.into_iter().join("\n\n"),
    }
}

fn is_finished_by_someone(outcome: &Outcome) -> bool {
    matches!(&outcome.verdict, Verdict::Candidate { candidate } if candidate.resolved_by.is_some())
}
