//! The messages that the demo sends, as a merge queue and its agents would.

use std::time::Duration;

use umpire_contracts::ledger::{Settle, Settled};
use umpire_contracts::radar::{Report, ReportReply};
use umpire_contracts::{ConflictEvent, Outcome, Parent, VERSION};
use umpire_git::{Repository, SampleBranch};
use umpire_jetstream::Bus;

use super::shop;
use crate::output;
use crate::report;

pub(super) const REPO: &str = "shop";
const HEARTBEAT: Duration = Duration::from_secs(20);

pub(super) struct Story {
    pub bus: Bus,
    pub repository: Repository,
}

impl Story {
    pub(super) async fn conflicts(&self) -> anyhow::Result<()> {
        output::print(&format!(
            "\"{}\" has landed on main, and merge requests conflict with it.",
            shop::MAIN.message
        ))?;
        for (mr, request) in (1..).zip(&shop::REQUESTS) {
            let SampleBranch { name, message, .. } = request;
            output::print(&format!("\n=== mr-{mr}, branch {name}: {message}\n"))?;
            report::print(&self.adjudicate(mr, request).await?)?;
        }
        Ok(())
    }

    pub(super) async fn settlements(&self) -> anyhow::Result<()> {
        output::print("\n=== The ledger: three more escalate, and a script settles them alike\n")?;
        for (mr, request) in (shop::REQUESTS.len() + 1..).zip(&shop::SETTLED) {
            let settle = Settle {
                v: VERSION,
                repo: REPO.to_owned(),
                id: self.adjudicate(mr, request).await?.id,
                by: "the demo".to_owned(),
                chose: Some("both".to_owned()),
                why: "The threshold for free shipping holds for every carrier.".to_owned(),
                hunks: Vec::new(),
                compose: false,
            };
            for row in self.bus.ask::<Settled>("settle", &settle).await?.rows {
                output::print(&format!("{}  {}: {}", row.met_in, row.case, row.chose))?;
            }
        }
        Ok(())
    }

    pub(super) async fn collision(&self) -> anyhow::Result<()> {
        output::print("\n=== The radar: two agents report work that is not in the queue yet\n")?;
        for work in &shop::UNDER_WAY {
            let [base, head] = self.repository.commits([shop::BASE.name, work.name])?;
            let report = Report {
                label: Some(format!("Agent {}", work.author)),
                base: Some(base.to_string()),
                head: Some(head.to_string()),
                ..heartbeat(work)
            };
            let reply: ReportReply = self.bus.ask("radar.report", &report).await?;
            output::print(&format!("{}: {}", reply.session.label, work.message))?;
            for notice in reply.notices {
                output::print(&format!("  is told: {notice}"))?;
            }
        }
        Ok(())
    }

    /// Ends only on a fault.
    pub(super) async fn keep_sessions_alive(&self) -> anyhow::Result<()> {
        loop {
            tokio::time::sleep(HEARTBEAT).await;
            for work in &shop::UNDER_WAY {
                let _: ReportReply = self.bus.ask("radar.report", &heartbeat(work)).await?;
            }
        }
    }

    async fn adjudicate(&self, mr: usize, request: &SampleBranch<'_>) -> anyhow::Result<Outcome> {
        let event = ConflictEvent {
            v: VERSION,
            id: format!("mr-{mr}"),
            repo: REPO.to_owned(),
            mr: mr.to_string(),
            url: None,
            shape: Default::default(),
            untrusted: false,
            status: "conflicted".to_owned(),
            convoy: Some("checkout".to_owned()),
            target: self.parent(&shop::MAIN)?,
            source: self.parent(request)?,
            files: None,
            changed_paths: None,
            resolution: None,
        };
        Ok(self.bus.adjudicate(&event).await?)
    }

    fn parent(&self, branch: &SampleBranch<'_>) -> anyhow::Result<Parent> {
        let [commit] = self.repository.commits([branch.name])?;
        Ok(Parent {
            commit: Some(commit.to_string()),
            branch: Some(branch.name.to_owned()),
            agent: Some(branch.author.to_owned()),
            intent: Some(branch.message.to_owned()),
        })
    }
}

fn heartbeat(work: &SampleBranch<'_>) -> Report {
    Report {
        v: VERSION,
        repo: REPO.to_owned(),
        session: work.author.to_owned(),
        ..Report::default()
    }
}
