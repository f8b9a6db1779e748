//! A judge's own side.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context;
use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, mpsc};
use tracing::Instrument;
use umpire_adjudicator::ask::{Asker, Prompts};
use umpire_adjudicator::{Adjudicator, Repositories, Request, Rung, Settings};
use umpire_evaluation::{Player, Recorder};
use umpire_git::{ObjectId, Repository};
use umpire_jetstream::work::Kind;
use umpire_model::{
    Account, Budget, BudgetConfig, BudgetError, Cache, Meter, Model, ModelError, Prompt, Response,
};

use super::protocol::{Briefing, Case, Commits, Folder, Judged, Said, Task};
use crate::Work;

/// The worker, at the other end of standard input and output.
#[derive(Clone)]
struct Line(Arc<Mutex<mpsc::UnboundedReceiver<String>>>);

struct WorkersModel {
    line: Line,
    index: usize,
    name: String,
    identity: Option<String>,
}

/// The one repository of a task.
struct Given {
    folder: Folder,
    was_wanted: AtomicBool,
}

/// What the worker found when it checked the budget. Nothing is spent from here.
struct Solvency(BudgetConfig, Result<(), BudgetError>);

/// Does what standard input says until that closes. `configure` gets the `configuration` of the
/// worker's [`Staffing`](crate::Staffing).
pub async fn do_tasks<C: DeserializeOwned>(
    configure: impl FnOnce(C) -> anyhow::Result<(Settings, Prompts)>,
) -> anyhow::Result<()> {
    let line = Line::open();
    let briefing: Briefing = line.hear().await?;
    let (mut settings, prompts) = configure(serde_json::from_value(briefing.configuration)?)?;
    settings.scratch = briefing.scratch.into();
    let settings = Arc::new(settings);
    let mut models = briefing
        .models
        .into_iter()
        .enumerate()
        .map(|(index, (name, identity))| {
            let line = line.clone();
            Arc::new(WorkersModel {
                line,
                index,
                name,
                identity,
            }) as Arc<dyn Model>
        });
    let asker = models.next().map(|first| {
        let asker = Asker::new(prompts.clone(), first).with_second(models.next());
        asker.with_cache(Some(Arc::new(line.clone())))
    });
    say(&Said::Done(()))?;
    loop {
        match line.hear().await? {
            Task::Judge(case) => say(&Said::Done(judge(*case, &settings, asker.clone()).await))?,
            Task::Record {
                event,
                outcome,
                repository,
                cases,
            } => {
                let player = Player::new(settings.clone(), prompts.clone());
                let record = async {
                    let recorder = Recorder::new(Path::new(&cases), player, Given::at(repository))?;
                    let folder = recorder
                        .record(&event, Request::default(), &outcome)
                        .await?;
                    Ok(folder.display().to_string())
                };
                report(record.await)?;
            }
            Task::Derive(commits, session, collisions) => {
                report(at_work(&commits, |it| {
                    it.derive(&settings, &session, &collisions)
                }))?;
            }
            Task::Compare(commits, edits, peers) => {
                report(at_work(&commits, |it| {
                    it.compare(&settings, &edits, &peers)
                }))?;
            }
        }
    }
}

fn at_work<T>(at: &Commits, read: impl FnOnce(Work<'_>) -> anyhow::Result<T>) -> anyhow::Result<T> {
    read(Work {
        repo: &at.repo,
        repository: &Repository::open(Path::new(&at.repository))?,
        bases: &[at.base.parse()?],
        head: &at.head.parse()?,
        worktree: None,
    })
}

async fn judge(case: Case, settings: &Arc<Settings>, asker: Option<Asker>) -> Judged {
    let (event, repository) = (&case.event, Given::at(case.repository));
    let adjudicator = Adjudicator {
        settings: settings.clone(),
        repositories: repository.clone(),
        budget: Arc::new(Solvency(BudgetConfig::default(), case.solvency)),
        asker,
    };
    let request = Request {
        earlier_candidates: case.past.candidates,
        failed_before: case.past.failed,
        ..Request::default()
    };
    let lane = match case.top {
        Rung::Rules => Kind::Conflicted,
        Rung::Model => Kind::Model,
        Rung::Mending => Kind::Mend,
    };
    let span = tracing::info_span!(
        "event",
        repo = event.repo,
        id = event.id,
        lane = lane.name(),
        delivery = case.delivery,
        traceparent = case.traceparent,
    );
    let outcome = adjudicator.up_to(case.top, event, request);
    let outcome = outcome.instrument(span).await;
    let wanted_repository = repository.was_wanted.load(Ordering::Relaxed);
    Judged {
        outcome,
        wanted_repository,
    }
}

fn report(result: anyhow::Result<impl Serialize>) -> anyhow::Result<()> {
    say(&Said::Done(result.map_err(|why| format!("{why:#}"))))
}

fn say<T: Serialize>(said: &Said<T>) -> anyhow::Result<()> {
    let mut line = serde_json::to_vec(said)?;
    line.push(b'\n');
    Ok(io::stdout().write_all(&line)?)
}

impl Line {
    fn open() -> Line {
        let (heard, lines) = mpsc::unbounded_channel();
        std::thread::spawn(move || {
            let _ =
                (io::stdin().lines().map_while(Result::ok)).try_for_each(|line| heard.send(line));
            // The worker is gone, however it died, so neither this nor any git of ours goes on.
            if rustix::process::getpgrp() == rustix::process::getpid() {
                let _ = rustix::process::kill_current_process_group(rustix::process::Signal::KILL);
            }
        });
        Line(Arc::new(Mutex::new(lines)))
    }

    async fn hear<T: DeserializeOwned>(&self) -> anyhow::Result<T> {
        parse(self.0.lock().await.recv().await)
    }

    async fn ask<T: DeserializeOwned>(&self, question: Said<()>) -> anyhow::Result<T> {
        let mut lines = self.0.lock().await;
        say(&question)?;
        parse(lines.recv().await)
    }
}

fn parse<T: DeserializeOwned>(line: Option<String>) -> anyhow::Result<T> {
    let parsed = serde_json::from_str(&line.context("the worker has hung up")?);
    // The parser's own words could quote an event.
    parsed
        .ok()
        .context("only `umpire serve` can talk to this command")
}

#[async_trait]
impl Cache for Line {
    async fn get(&self, key: &str) -> Option<String> {
        let key = key.to_owned();
        self.ask(Said::Recall { key }).await.ok()?
    }

    async fn put(&self, key: &str, value: &str) {
        let (key, value) = (key.to_owned(), value.to_owned());
        let _: anyhow::Result<()> = self.ask(Said::Keep { key, value }).await;
    }
}

#[async_trait]
impl Model for WorkersModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Option<&str> {
        self.identity.as_deref()
    }

    /// The worker knows whose budget pays.
    async fn complete(&self, prompt: &Prompt, _: &Account) -> Response {
        let (model, prompt) = (self.index, prompt.clone());
        let response = self.line.ask(Said::Ask { model, prompt }).await;
        response.unwrap_or_else(|why| Response::free(Err(ModelError::Unavailable(why.to_string()))))
    }
}

impl Given {
    fn at(folder: Folder) -> Arc<Given> {
        let was_wanted = AtomicBool::new(false);
        Arc::new(Given { folder, was_wanted })
    }
}

impl Repositories for Given {
    fn open(&self, _name: &str, _commits: &[ObjectId; 2]) -> Result<Repository, String> {
        self.was_wanted.store(true, Ordering::Relaxed);
        Repository::open(Path::new(&self.folder.clone()?)).map_err(|error| error.to_string())
    }
}

#[async_trait]
impl Budget for Solvency {
    fn config(&self) -> &BudgetConfig {
        &self.0
    }

    async fn check(&self, _: &Account) -> Result<(), BudgetError> {
        self.1.clone()
    }

    async fn used(&self, _: &Meter) -> Result<u64, BudgetError> {
        Err(not_here())
    }

    async fn take(&self, _: &Meter, _: u64) -> Result<bool, BudgetError> {
        Err(not_here())
    }

    async fn adjust(&self, _: &Meter, _: i64) -> Result<u64, BudgetError> {
        Err(not_here())
    }
}

fn not_here() -> BudgetError {
    BudgetError::Unavailable("only the worker has the counts".to_owned())
}
