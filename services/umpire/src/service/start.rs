//! Puts a worker together.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use umpire_console::{Listener, Metrics};
use umpire_jetstream::Bus;
use umpire_worker::{Judges, Models, Places, Staffing, Worker, answer_radar};

use super::{QueueFlags, judge, token};
use crate::config::Config;
use crate::model_setup::{self, ModelFlags};
use crate::wiring;

/// A worker that takes events and requests.
pub(crate) struct Running {
    /// The address of its web page.
    pub(crate) console: String,
    /// The same with the token in it, unless that is the operator's own.
    pub(crate) link: Option<String>,
    /// What a command needs in order to reach its queue.
    pub(crate) flags: String,
    /// Each of these ends by itself once the worker is told to stop.
    services: TaskTracker,
    worker: JoinHandle<umpire_jetstream::Result<()>>,
    http: AbortOnDropHandle<std::io::Result<()>>,
    bus: Bus,
    /// How long what is in hand may take after the worker is told to stop.
    drain_timeout: Duration,
    stop: CancellationToken,
}

impl Running {
    pub(crate) async fn start(
        config: &Config,
        model: &ModelFlags,
        places: Places,
        bus: Bus,
        state: Option<PathBuf>,
        stop: &CancellationToken,
    ) -> anyhow::Result<Running> {
        let settings = Arc::new(wiring::settings(config)?);
        let budget = Arc::new(bus.budget(config.budget.clone()).await?);
        let record_in = config.record_dir.as_ref().map(|it| config.locate(it));
        if let Some(folder) = &record_in {
            let made = std::fs::create_dir_all(folder);
            made.with_context(|| format!("cannot record in {}", folder.display()))?;
        }
        let staffing = Staffing {
            command: Box::new(judge::command()?),
            configuration: judge::setup(config)?,
            memory: config.worker.judge_memory,
            places,
            budget: budget.clone(),
            models: Models {
                all: model_setup::models(config, model, budget.clone())?,
                cache: Arc::new(bus.answers().await?),
                calls: config.model.concurrency.get() as usize,
                mends: config.model.mends_at_once(),
            },
            record_in,
        };
        let services = TaskTracker::new();
        let judges = Judges::start(staffing, &services).await?;
        let metrics = Arc::new(Metrics::default());
        let mut worker = config.worker.clone();
        worker.judge_timeout = worker.judge_timeout.saturating_add(settings.longest_mend());
        let worker = Worker::open(bus.clone(), worker, judges.clone(), metrics.clone()).await?;
        bus.announce_budget(&config.budget).await?;
        let listener = Listener::bind(&config.console)
            .await
            .context("cannot listen for HTTP")?;
        let (mut console, address) = (config.console.clone(), listener.address());
        let link = console.is_local_only(address).then(|| {
            let token = console_token(state.as_deref());
            console.token = Some(token.as_str().into());
            format!("http://umpire:{token}@{address}/")
        });
        let url = bus.config().url.as_deref().unwrap_or_default();
        let flags = QueueFlags::reaching(url, state).repeated();
        let web = umpire_console::web(&console, address, bus.clone(), budget, flags.clone());
        let health =
            umpire_console::worker_health(bus.clone(), metrics, stop.clone(), worker.condition());
        let routes = health.merge(web.await?);

        let worker = services.spawn(worker.run(stop.clone()));
        services.spawn(bus.ledger().await?.answer(stop.clone()).await?);
        services.spawn(crate::commands::ladder::answer(&bus, stop.clone()).await?);
        let radar = answer_radar(&bus, &config.radar, settings, judges, stop);
        services.spawn(radar.await?);
        services.close();
        Ok(Running {
            console: format!("http://{address}/"),
            link,
            flags,
            http: AbortOnDropHandle::new(tokio::spawn(listener.serve(routes))),
            services,
            worker,
            bus,
            drain_timeout: config.worker.drain_timeout,
            stop: stop.clone(),
        })
    }

    /// Waits until the worker has been told to stop, and has finished what it had in hand.
    pub(crate) async fn ended(self) -> anyhow::Result<()> {
        // The worker keeps to its time by itself. This is for recordings and requests.
        let overdue = async {
            self.stop.cancelled().await;
            tokio::time::sleep(self.drain_timeout.saturating_add(Duration::from_secs(5))).await;
        };
        tokio::select! {
            () = overdue => {}
            served = self.http => served?.context("cannot serve HTTP")?,
            () = self.services.wait() => {}
        }
        self.bus.close().await;
        (self.worker.await?)
            .context("the streams are gone; start the worker again to make new ones")
    }
}

/// A worker needs no state folder, so without one the token lasts only as long as it does.
fn console_token(state: Option<&Path>) -> String {
    let state = state.context("there is no state folder");
    let kept = state.and_then(|state| token::kept(state, "console-token"));
    kept.unwrap_or_else(|error| {
        tracing::warn!("the console's link will change at the next start: {error:#}");
        token::fresh()
    })
}
