//! `umpire demo`: a real worker on a real queue, over a sample repository.

mod shop;

use std::path::Path;
use std::process::ExitCode;

use umpire_bus::{Bus, NatsConfig, Role};
use umpire_contracts::{ConflictEvent, Parent, VERSION};
use umpire_git::{Repository, SampleBranch};

use crate::config::Config;
use crate::model_setup::ModelFlags;
use crate::report;
use crate::service::own_nats::OwnNats;
use crate::service::repositories::Configured;
use crate::service::start::Running;
use crate::service::{lines, signals};

const REPO: &str = "shop";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the worker, its queue and its web page running until Ctrl-C
    #[arg(long)]
    keep: bool,
}

impl Args {
    /// Ignores the configuration, so that sample events can never reach a queue in real use.
    pub(crate) async fn run(self, _config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let stop = signals::stop_on_signal()?;
        let folder = tempfile::Builder::new().prefix("umpire-demo-").tempdir()?;
        let branches: Vec<_> = shop::REQUESTS.iter().chain([&shop::MAIN]).collect();
        let repository = Repository::sample(&folder.path().join(REPO), &shop::BASE, &branches)?;
        let nats = OwnNats::start(folder.path(), None).await?;
        let bus = Bus::connect(&NatsConfig::at(nats.url()), Role::Worker).await?;
        let repositories = Configured::one(REPO, repository.path());
        let (config, no_model) = (Config::default(), ModelFlags::default());
        let worker = Running::start(&config, &no_model, repositories, bus.clone(), &stop).await?;

        let shown = stop.run_until_cancelled(self.show(&bus, &repository, &worker, nats.url()));
        let shown = shown.await;
        stop.cancel();
        worker.ended().await?;
        nats.stop().await;
        shown.transpose().map(|_| ExitCode::SUCCESS)
    }

    async fn show(
        &self,
        bus: &Bus,
        repository: &Repository,
        worker: &Running,
        url: &str,
    ) -> anyhow::Result<()> {
        lines::print(&format!(
            "A worker with no model is taking events from NATS at {url}.\n\
             \"{}\" has landed on main, and three merge requests conflict with it.",
            shop::MAIN.message
        ))?;
        for (mr, request) in (1..).zip(&shop::REQUESTS) {
            let SampleBranch { name, message, .. } = request;
            lines::print(&format!("\n=== mr-{mr}, branch {name}: {message}\n"))?;
            report::print(&bus.adjudicate(&event(repository, mr, request)?).await?)?;
        }
        if !self.keep {
            return Ok(lines::print(
                "\nAdd --keep to leave it running and look at the web page.",
            )?);
        }
        lines::print(&format!(
            "\nThe web page is at {}. In another terminal, try:\n  umpire explain mr-1 --nats {url}\n\
             Ctrl-C ends the demo and removes its files.",
            worker.console
        ))?;
        std::future::pending().await
    }
}

fn event(
    repository: &Repository,
    mr: u32,
    request: &SampleBranch<'_>,
) -> anyhow::Result<ConflictEvent> {
    let parent = |branch: &SampleBranch<'_>| -> anyhow::Result<Parent> {
        let [commit] = repository.commits([branch.name])?;
        Ok(Parent {
            commit: Some(commit.to_string()),
            branch: Some(branch.name.to_owned()),
            agent: Some(branch.author.to_owned()),
            intent: Some(branch.message.to_owned()),
        })
    };
    Ok(ConflictEvent {
        v: VERSION,
        id: format!("mr-{mr}"),
        repo: REPO.to_owned(),
        mr: mr.to_string(),
        status: "conflicted".to_owned(),
        convoy: Some("checkout".to_owned()),
        target: parent(&shop::MAIN)?,
        source: parent(request)?,
        files: None,
        changed_paths: None,
    })
}
