//! Puts a worker together.

use std::sync::Arc;

use anyhow::Context;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use umpire_adjudicator::Adjudicator;
use umpire_console::{Listener, Metrics};
use umpire_jetstream::Bus;
use umpire_worker::{QueueJudge, Recording, Worker, answer_radar};

use super::repositories::Configured;
use super::scratch::ScratchFolder;
use crate::config::Config;
use crate::model_setup::{self, ModelFlags};
use crate::wiring;

/// A worker that takes events and requests.
pub(crate) struct Running {
    /// The address of its web page.
    pub(crate) console: String,
    /// Each of these ends by itself once the worker is told to stop.
    services: TaskTracker,
    worker: JoinHandle<umpire_jetstream::Result<()>>,
    http: AbortOnDropHandle<std::io::Result<()>>,
    bus: Bus,
    _scratch: ScratchFolder,
}

impl Running {
    pub(crate) async fn start(
        config: &Config,
        model: &ModelFlags,
        repositories: Configured,
        bus: Bus,
        stop: &CancellationToken,
    ) -> anyhow::Result<Running> {
        let repositories = Arc::new(repositories);
        let scratch =
            ScratchFolder::new(&std::env::temp_dir()).context("cannot make a scratch folder")?;
        let mut settings = wiring::settings(config)?;
        settings.scratch = scratch.path().to_owned();
        let settings = Arc::new(settings);
        let budget = Arc::new(bus.budget(config.budget.clone()).await?);
        let cache = Arc::new(bus.answers().await?);
        let services = TaskTracker::new();
        let recorder = (config.record_dir.as_ref()).map(|folder| {
            wiring::recorder(
                &config.locate(folder),
                config,
                &settings,
                repositories.clone(),
            )
        });
        let recording = recorder
            .transpose()?
            .map(|recorder| Recording::new(recorder, &services));
        let judge = Arc::new(QueueJudge {
            recording,
            model_calls: config.model.concurrency.get() as usize,
            adjudicator: Adjudicator {
                settings: settings.clone(),
                repositories: repositories.clone(),
                asker: model_setup::asker(config, model, budget.clone(), Some(cache))?,
                budget: budget.clone(),
            },
        });
        let metrics = Arc::new(Metrics::default());
        let worker =
            Worker::open(bus.clone(), config.worker.clone(), judge, metrics.clone()).await?;
        let listener = Listener::bind(&config.console)
            .await
            .context("cannot listen for HTTP")?;
        let web = umpire_console::web(&config.console, listener.address(), bus.clone(), budget);
        let routes = umpire_console::health(bus.clone(), metrics, stop.clone()).merge(web.await?);

        let worker = services.spawn(worker.run(stop.clone()));
        services.spawn(bus.ledger().await?.answer(stop.clone()).await?);
        services.spawn(crate::commands::ladder::answer(&bus, stop.clone()).await?);
        let radar = answer_radar(&bus, &config.radar, settings, repositories, stop);
        services.spawn(radar.await?);
        services.close();
        Ok(Running {
            console: format!("http://{}/", listener.address()),
            http: AbortOnDropHandle::new(tokio::spawn(listener.serve(routes))),
            services,
            worker,
            bus,
            _scratch: scratch,
        })
    }

    /// Waits until the worker has been told to stop, and has finished what it had in hand.
    pub(crate) async fn ended(self) -> anyhow::Result<()> {
        tokio::select! {
            served = self.http => served?.context("cannot serve HTTP")?,
            () = self.services.wait() => {}
        }
        self.bus.close().await;
        (self.worker.await?)
            .context("the streams are gone; start the worker again to make new ones")
    }
}
