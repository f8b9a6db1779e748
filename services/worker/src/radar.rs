//! The radar's requests, as a worker answers them.

use std::sync::Arc;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use umpire_adjudicator::{Repositories, Settings};
use umpire_collisions::radar::screen;
use umpire_contracts::radar::{Derived, Report, ReportReply};
use umpire_git::ObjectId;
use umpire_jetstream::{Bus, Radar, RadarConfig, Refusal};

use crate::Work;

const DIFFS_AT_ONCE: usize = 4;

struct Desk {
    radar: Radar,
    settings: Arc<Settings>,
    repositories: Arc<dyn Repositories>,
    diffs: Semaphore,
}

/// Starts taking requests on `<prefix>.radar.*`, as [`Bus::answer`] does.
pub async fn answer_radar(
    bus: &Bus,
    config: &RadarConfig,
    settings: Arc<Settings>,
    repositories: Arc<dyn Repositories>,
    stop: &CancellationToken,
) -> umpire_jetstream::Result<impl Future<Output = ()> + use<>> {
    let radar = bus.radar(config.clone()).await?;
    let desk = Arc::new(Desk {
        radar: radar.clone(),
        settings,
        repositories,
        diffs: Semaphore::new(DIFFS_AT_ONCE),
    });
    let [ending, acting, viewing] = [(); 3].map(|()| radar.clone());
    let (report, end, act, view) = tokio::try_join!(
        bus.answer("radar.report", stop.clone(), move |it| desk
            .clone()
            .report(it)),
        bus.answer("radar.end", stop.clone(), move |it| {
            let radar = ending.clone();
            async move { Ok(radar.end(it).await?) }
        }),
        bus.answer("radar.act", stop.clone(), move |it| {
            let radar = acting.clone();
            async move { Ok(radar.act(it).await?) }
        }),
        bus.answer("radar.view", stop.clone(), move |it| {
            let radar = viewing.clone();
            async move { Ok(radar.view(it).await?) }
        }),
    )?;
    Ok(radar.run(futures::future::join4(report, end, act, view)))
}

impl Desk {
    async fn report(self: Arc<Self>, mut report: Report) -> Result<ReportReply, Refusal> {
        let invalid = |field: &str, why: String| Refusal::Invalid(format!("{field}: {why}"));
        umpire_jetstream::check_repo_name(&report.repo).map_err(|why| invalid("repo", why))?;
        screen::check(&report).map_err(Refusal::Invalid)?;
        let mut warnings = Vec::new();
        if let (Some(base), Some(head)) = (&report.base, &report.head) {
            let commit = |field, text: &str| {
                let why = || "it must be a full commit id in hex".to_owned();
                text.parse().map_err(|_| invalid(field, why()))
            };
            let commits = [commit("base", base)?, commit("head", head)?];
            // The heartbeat and the claims still count.
            match self.clone().derive(report.repo.clone(), commits).await {
                Ok((derived, left_out)) => (report.derived, warnings) = (Some(derived), left_out),
                Err(why) => warnings.push(format!("the diff was not read: {why:#}")),
            }
        }
        let gate = self.settings.gate_for(&report.repo);
        let (parts, withheld) = screen::parts(&mut report, gate);
        let mut reply = self.radar.report(&report, parts).await?;
        reply.warnings.extend(warnings.into_iter().chain(withheld));
        Ok(reply)
    }

    async fn derive(
        self: Arc<Self>,
        repo: String,
        commits: [ObjectId; 2],
    ) -> anyhow::Result<(Derived, Vec<String>)> {
        let _turn = self.diffs.acquire().await?;
        let desk = self.clone();
        let derive = move || {
            let repository = desk.repositories.open(&repo, &commits);
            let work = Work {
                repo: &repo,
                repository: &repository.map_err(anyhow::Error::msg)?,
                bases: &commits[..1],
                head: &commits[1],
                worktree: None,
            };
            work.derive(&desk.settings)
        };
        tokio::task::spawn_blocking(derive).await?
    }
}
