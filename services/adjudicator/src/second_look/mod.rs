//! A model reads the whole result, with none of the reasoning that led to it. It can only stop it.

use bstr::ByteSlice;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use umpire_contracts::{Cause, DecidedBy, Finding, FindingKind, SecondLook};
use umpire_model::Purpose;
use umpire_syntax::outline::words::squeezed;

use crate::ask::{Asker, sentence};
use crate::brief::{Rounds, Scene, Section, Spent, Task};
use crate::off_thread::off_thread;
use crate::steps::admit;
use crate::stop::Stop;
use crate::trees::Version;

const TASK: Task = Task {
    name: "the second look",
    purpose: Purpose::SecondLook,
    instructions: include_str!("instructions.md"),
    switch: "verdict",
    schema,
    room: 27_000,
    most_looks: 3,
};

const UNFINISHED: &str = "Someone else will settle what is open, so that is no ground to stop. Judge only the hunks that are settled.\n";

#[derive(Deserialize)]
struct Reply {
    #[serde(default)]
    reason: String,
    verdict: Verdict,
    #[serde(default)]
    path: String,
    #[serde(default)]
    quote: String,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Stop,
}

/// What the model said, with its objection if it has one. `findings` are the review's, which
/// a tree with open hunks has not had.
pub(crate) async fn take(
    asker: &Asker,
    scene: &Scene,
    findings: Option<&[Finding]>,
    spent: &mut Spent,
) -> Result<(SecondLook, Option<Finding>), Stop> {
    let (own, findings) = (scene.clone(), findings.map(<[_]>::to_vec));
    let lead = move |scene: &Scene| match findings {
        Some(findings) => dropped(scene, &findings),
        None => Section::new("The merge is not finished", 4, [UNFINISHED.to_owned()]),
    };
    let brief = off_thread(move || Ok(own.brief(vec![lead(&own)]))).await?;
    let (model, mut cost) = (asker.second_reader(), Spent::default());
    let mut rounds = Rounds::new(&TASK, asker, model, admit::account(&scene.event));
    let reply = rounds
        .answer::<Reply>(&scene.reader, &brief, &mut cost)
        .await;
    spent.tokens += cost.tokens;
    spent.warnings.extend(cost.warnings);
    let reply = reply?;
    let look = SecondLook {
        model: model.name().to_owned(),
        passed: reply.verdict == Verdict::Pass,
        reason: scene.reader.remark(&sentence(&reply.reason)),
        tokens: cost.tokens,
    };
    if look.passed {
        return Ok((look, None));
    }
    let (scene, detail) = (
        scene.clone(),
        format!("a model's second look: {}", look.reason),
    );
    let objection = off_thread(move || objection(&scene, &reply, detail)).await?;
    Ok((look, Some(objection)))
}

/// The losses that a reason answers. A rule's are proved, and a model's reasons are not passed on.
fn dropped(scene: &Scene, findings: &[Finding]) -> Section {
    let files = scene.docket.files.iter().flat_map(|it| it.each());
    let decided = files.filter_map(|(_, it)| Some((&it?.reason, it?.by)));
    let deciders = decided.chain(scene.docket.taken.iter().map(|it| (&it.reason, it.by)));
    let deciders = deciders.collect_vec();
    let told = findings.iter().filter_map(|finding| {
        let why = finding.excused.as_ref()?;
        let is_a_persons = scene
            .event
            .resolution
            .iter()
            .any(|it| it.reason_for(finding) == Some(why));
        let by = deciders.iter().find(|it| it.0 == why).map(|it| it.1);
        let reason = match by.or(is_a_persons.then_some(DecidedBy::Choice)) {
            Some(DecidedBy::Rule | DecidedBy::Precedent) => return None,
            Some(DecidedBy::Model) => String::new(),
            Some(_) => format!("A person's reason: {}\n", scene.reader.remark(why)),
            None => format!(
                "The reason given, to be checked: {}\n",
                scene.reader.remark(why)
            ),
        };
        Some(scene.finding(finding) + &reason)
    });
    Section::new("Changes that may have been dropped", 6, told)
}

/// A stop has to cite text that is really there, in some version of the file.
fn objection(scene: &Scene, reply: &Reply, detail: String) -> Result<Finding, Stop> {
    let path = reply
        .path
        .trim()
        .trim_start_matches('/')
        .as_bytes()
        .as_bstr();
    let quote = reply.quote.lines().find(|it| !it.trim().is_empty());
    let quote = quote.unwrap_or_default();
    let bare = quote.trim_start_matches(|c: char| c.is_ascii_digit());
    let bare = bare.strip_prefix(['|', '+', '-', '>']).unwrap_or(quote);
    let wanted = squeezed(bare.as_bytes());
    let versions = [Version::Merged]
        .into_iter()
        .chain(Version::PARENTS.into_array());
    for version in versions.filter(|_| !wanted.is_empty()) {
        let text = scene.reader.real(version, path).unwrap_or_default();
        let text = scene.reader.mask.hide_bytes(&text);
        if let Some(at) = text
            .lines()
            .position(|it| squeezed(it).contains_str(&wanted))
        {
            return Ok(Finding {
                line: (version == Version::Merged).then_some(at + 1),
                text: Some(scene.reader.remark(bare.trim()) + "\n"),
                ..Finding::new(FindingKind::Objection, path, detail)
            });
        }
    }
    let detail = "the second look stopped the merge, and cited text that is not there";
    Err(Stop::new(Cause::Uncertain, detail))
}

fn schema(may_look: bool) -> Value {
    let verdicts = &["pass", "stop", "look"][..2 + usize::from(may_look)];
    json!({
        "type": "object",
        "properties": {
            "reason": {"type": "string"},
            "verdict": {"type": "string", "enum": verdicts},
            "path": {"type": "string"},
            "quote": {"type": "string"},
            "looks": {"type": "string"},
        },
        "required": ["reason", "verdict", "path", "quote", "looks"],
        "additionalProperties": false,
    })
}
