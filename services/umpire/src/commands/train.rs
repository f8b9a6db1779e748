//! `umpire train`: many branches in, and one tested branch out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use umpire_adjudicator::Adjudicator;
use umpire_model::MemoryBudget;
use umpire_text::text_file;
use umpire_train::{Memory, Train};

use crate::config::Config;
use crate::mend_setup::MendFlags;
use crate::model_setup::{self, ModelFlags};
use crate::output::{self, Format};
use crate::service::signals;
use crate::test_command::{TestCommand, TestFlags};
use crate::wiring;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The branches, by name or by a glob in quotes, such as 'agent/*'
    #[arg(value_name = "BRANCH", required = true)]
    branches: Vec<String>,
    /// The repository, which may be bare
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The branch to put them on top of. It is not moved
    #[arg(long, value_name = "REV")]
    target: String,
    /// The branch to point at the result: a new one, or one that a train made
    #[arg(long, value_name = "BRANCH")]
    into: String,
    /// A shell command that the result has to pass, in a temporary checkout
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    #[command(flatten)]
    test_flags: TestFlags,
    /// Run the tests again where they failed on an earlier run
    #[arg(long, requires = "test")]
    retest: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Where the report goes as a page [default: in the git folder, under umpire-train]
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
        // The train tests in batches, which costs far less than a run for each mend.
        self.mend.apply(&mut config, None)?;
        let tests = (self.test.as_ref()).map(|it| TestCommand::new(it, &self.test_flags, &config));
        let tests = tests.transpose()?.map(TestCommand::quiet);
        let repository = wiring::repository(&self.repo)?;
        let memory = Memory::open(&repository)?;
        let budget = Arc::new(MemoryBudget::new(config.budget.clone()));
        let cache = Some(Arc::new(memory.clone()) as _);
        let adjudicator = Adjudicator {
            settings: Arc::new(wiring::settings(&config)?),
            repositories: Arc::new(repository.clone()),
            asker: model_setup::asker(&config, &self.model, budget.clone(), cache)?,
            budget,
        };
        self.mend.check(&adjudicator)?;
        self.html.as_deref().map(output::reserve_page).transpose()?;
        let train = Train {
            repository: &repository,
            repo: &wiring::repo_name(&config, &self.repo),
            adjudicator: &adjudicator,
            memory: &memory,
            setup: &self.setup(&config)?,
            target: &self.target,
            into: &self.into,
            branches: &self.branches,
            tests: tests.as_ref(),
            retest: self.retest,
            // The train has to go on even if nobody reads what it prints.
            progress: &|line| drop(writeln!(std::io::stderr(), "{line}")),
        };
        let stop = signals::stop_on_signal()?;
        let report = stop.run_until_cancelled(train.run()).await;
        let report = report.context("interrupted; the same command goes on from here")??;

        let usual = (memory.folder()).join(format!("{}.html", self.into.replace('/', "-")));
        let page = self.html.unwrap_or(usual);
        // The page comes first, so that a pager which is closed early does not lose it.
        let written = output::write_page(&page, report.html()?);
        match self.format {
            Format::Text => report.write_text(&mut anstream::stdout().lock())?,
            Format::Json => output::print(&serde_json::to_string(&report)?)?,
        }
        written?;
        if self.format == Format::Text {
            output::print(&format!("The report as a page: {}", page.display()))?;
        }
        Ok(ExitCode::from(u8::from(!report.is_whole())))
    }

    /// All that a verdict depends on besides its commits. A larger budget changes none that was reached.
    fn setup(&self, config: &Config) -> anyhow::Result<String> {
        let mut config = config.clone();
        config.budget = Default::default();
        let answers = self
            .model
            .answers
            .as_ref()
            .map(text_file::read)
            .transpose()?;
        let prompts = model_setup::prompt_texts(&config)?;
        let version = env!("CARGO_PKG_VERSION");
        Ok(format!(
            "{version} {config:?} {:?} {prompts:?} {answers:?}",
            self.model
        ))
    }
}
