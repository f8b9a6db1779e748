//! The operator's commands that an outcome names.

use umpire_contracts::{Cause, Outcome, Verdict};

/// Tells a request that its past bars how that is lifted.
pub(crate) fn with_remedy(mut outcome: Outcome) -> Outcome {
    if let Verdict::Escalation { escalation } = &mut outcome.verdict
        && matches!(
            escalation.cause,
            Cause::TestsFailed | Cause::TooManyCandidates
        )
        && let (Ok(repo), Ok(mr)) = (
            shlex::try_quote(&outcome.repo),
            shlex::try_quote(&outcome.mr),
        )
    {
        escalation.next += &format!(
            " If the tests were at fault, the operator can run: umpire lift --repo={repo} -- {mr}"
        );
    }
    outcome
}

/// Gives those commands the `flags` that reach the queue. An outcome is stored without them, since
/// it may be shown on a forge.
pub fn address_remedies(outcome: &mut Outcome, flags: &str) {
    let mut sentences = Vec::from_iter(&mut outcome.warnings);
    if let Verdict::Escalation { escalation } = &mut outcome.verdict {
        sentences.push(&mut escalation.next);
        if escalation.cause == Cause::BudgetExhausted {
            sentences.push(&mut escalation.detail);
            sentences.extend(outcome.open.iter_mut().map(|it| &mut it.why));
        }
    }
    for sentence in sentences {
        for command in ["umpire lift", "umpire budget reset", "umpire budget set"] {
            *sentence = sentence.replacen(command, &format!("{command}{flags}"), 1);
        }
    }
}
