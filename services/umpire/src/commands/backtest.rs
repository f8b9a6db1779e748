//! `umpire backtest`: what Umpire would have done with a repository's past conflicts.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use umpire_adjudicator::{Adjudicator, Opened};
use umpire_evaluation::{Backtest, BacktestReport, Tried};
use umpire_git::{ObjectId, PastMerge, Repository, Temporary};
use umpire_model::{MemoryBudget, MemoryCache};

use crate::config::Config;
use crate::mend_setup::MendFlags;
use crate::model_setup::{self, ModelFlags};
use crate::output::{self, Format};
use crate::service::signals;
use crate::wiring;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The repository, which may be bare. It is only read
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// Judge the merges that this commit descends from
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    rev: String,
    /// Look at only the newest N merges, clean ones included
    #[arg(long, value_name = "N")]
    limit: Option<NonZero<usize>>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Also write the report to FILE, as a page that needs nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
    #[command(flatten)]
    mend: MendFlags,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let mut config = Config::load(config)?;
        self.mend.apply(&mut config, None)?;
        let origin = wiring::repository(&self.repo)?;
        let [tip] = origin.commits([&self.rev])?;
        // The candidates' objects go here, and so never into the user's repository.
        let copy = Temporary::borrowing(&origin, &Default::default())?;
        let backtest = Arc::new(self.backtest(&config, copy.repository(), &tip)?);
        self.mend.check(&backtest.adjudicator)?;
        self.html.as_deref().map(output::reserve_page).transpose()?;
        let mut merges = backtest.opened.scratch.past_merges(&tip)?;
        merges.truncate(self.limit.map_or(usize::MAX, NonZero::get));

        let planned = merges.len();
        let tried = try_all(&backtest, merges).await?;
        let is_complete = tried.len() == planned;
        let model = backtest.adjudicator.asker.as_ref();
        let model = model.map(|asker| asker.model_name().to_owned());
        let report = BacktestReport::new(title(&self.repo), tip.to_string(), model, planned, tried);
        // The page comes first, so that a pager which is closed early does not lose it.
        let written = self
            .html
            .iter()
            .try_for_each(|file| output::write_page(file, report.html()?));
        match self.format {
            Format::Text => report.write_text(&mut anstream::stdout().lock())?,
            Format::Json => output::print(&serde_json::to_string(&report)?)?,
        }
        written?;
        Ok(ExitCode::from(if is_complete {
            0
        } else {
            crate::output::FAULT
        }))
    }

    fn backtest(
        &self,
        config: &Config,
        repository: &Repository,
        tip: &ObjectId,
    ) -> anyhow::Result<Backtest> {
        let repo = wiring::repo_name(config, &self.repo);
        let mut settings = wiring::settings(config)?;
        // What the repository protects today is protected in its past too.
        let opened = Opened::at(repository, &repo, &settings, [tip])?;
        settings.gates.insert(repo.clone(), opened.gate.clone());
        let budget = Arc::new(MemoryBudget::new(config.budget.clone()));
        let cache = Arc::new(MemoryCache::default());
        Ok(Backtest {
            repo,
            opened,
            adjudicator: Adjudicator {
                settings: Arc::new(settings),
                repositories: Arc::new(repository.clone()),
                asker: model_setup::asker(config, &self.model, budget.clone(), Some(cache))?,
                budget,
            },
        })
    }
}

/// In the order given, and only the first ones if a signal comes.
async fn try_all(backtest: &Arc<Backtest>, merges: Vec<PastMerge>) -> anyhow::Result<Vec<Tried>> {
    let stop = signals::stop_on_signal()?;
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len} merges, {msg} conflicted, {eta} left")?;
    let progress = ProgressBar::new(merges.len() as u64)
        .with_style(style)
        .with_message("0");
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let mut conflicted = 0;
    let tried = stream::iter(merges)
        .map(|merge| backtest.clone().try_again(merge))
        // More than the cores, as a slow merge keeps its place while quick ones pass it.
        .buffered(2 * cores)
        .take_until(stop.cancelled())
        .inspect_ok(|tried| {
            conflicted += usize::from(matches!(tried, Tried::Conflicted(_)));
            progress.set_message(conflicted.to_string());
            progress.inc(1);
        });
    let tried = tried.try_collect().await;
    progress.finish_and_clear();
    tried
}

/// The folder's own name, since a report is passed around and a whole path tells too much.
fn title(folder: &Path) -> String {
    let folder = folder.canonicalize().unwrap_or_default();
    let name = folder.iter().rfind(|&name| name != ".git");
    name.unwrap_or_default().to_string_lossy().into_owned()
}
