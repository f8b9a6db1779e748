//! `umpire watch`: follows what the workers publish.

use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use futures::StreamExt;
use umpire_jetstream::{Published, Since, Topic};

use crate::config::Config;
use crate::output::{self, Format};
use crate::service::{QueueFlags, lines};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Show only this repository
    #[arg(long, value_name = "NAME")]
    repo: Option<String>,
    /// Start with the oldest message that is still kept
    #[arg(long)]
    all: bool,
    /// Stop after this many messages
    #[arg(long, value_name = "N")]
    count: Option<usize>,
    /// `json` prints each message as it was published, one to a line
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    queue: QueueFlags,
}

impl Args {
    pub(crate) async fn run(self, config: Option<&Path>) -> anyhow::Result<ExitCode> {
        let bus = self.queue.connect(&Config::load(config)?).await?;
        let since = if self.all {
            Since::Start
        } else {
            bus.now().await?
        };
        let mut messages = bus.follow(since).await?;
        let mut shown = 0;
        while self.count != Some(shown)
            && let Some(next) = messages.next().await
        {
            match next {
                Ok(message) if self.wants(&message) => match output::print(&self.line(&message)) {
                    Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                    printed => printed.map(|()| shown += 1)?,
                },
                Ok(_) => {}
                Err(error) => tracing::warn!("{error}; still watching"),
            }
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A rejected message may have been meant for any repository.
    fn wants(&self, message: &Published) -> bool {
        message.topic == Topic::Rejected
            || self.repo.as_ref().is_none_or(|repo| *repo == message.repo)
    }

    fn line(&self, message: &Published) -> String {
        match self.format {
            Format::Text => lines::published(message),
            Format::Json => String::from_utf8_lossy(&message.body).into_owned(),
        }
    }
}
