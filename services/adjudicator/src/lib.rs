//! Decides whether a merge conflict is real.
//!
//! [`Adjudicator::judge`] runs the steps: admit, path gate, hunks, options, vetoes, rules, the
//! model, the review, the second look, mending, and then a candidate or an escalation. An event
//! names two commits in a repository or, as here, carries its files.
//!
//! ```
//! use std::sync::Arc;
//!
//! use umpire_adjudicator::{Adjudicator, NoRepositories, Request, Settings};
//! use umpire_contracts::Verdict;
//! use umpire_gate::{Gate, GateConfig};
//! use umpire_model::MemoryBudget;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let adjudicator = Adjudicator {
//!     settings: Arc::new(Settings::new(Gate::new(&GateConfig::default())?)),
//!     repositories: Arc::new(NoRepositories),
//!     budget: Arc::new(MemoryBudget::new(Default::default())),
//!     asker: None,
//! };
//! let event = serde_json::from_value(serde_json::json!({
//!     "v": 1, "id": "mr-7-try-1", "repo": "shop", "mr": "7", "status": "conflicted",
//!     "changed_paths": ["report.py"],
//!     "files": [{
//!         "path": "report.py",
//!         "base": "import os\n",
//!         "target": "import os\nimport csv\n",
//!         "source": "import os\nimport json\n",
//!     }],
//! }))?;
//! Adjudicator::check(&event)?;
//!
//! let outcome = adjudicator.judge(&event, Request::default()).await;
//! let Verdict::Candidate { candidate } = outcome.verdict else {
//!     panic!("open: {:?}", outcome.open);
//! };
//! let merged = candidate.files.unwrap_or_default().remove(0).content;
//! assert_eq!(merged.as_deref(), Some("import os\nimport csv\nimport json\n"));
//! # Ok(())
//! # }
//! ```

pub mod ask;
mod brief;
mod case;
mod conclude;
mod docket;
mod draft;
mod driver;
mod generators;
mod masking;
mod mend;
mod mending;
pub mod missions;
mod off_thread;
mod one_file;
mod opening;
mod parallel;
pub mod past;
pub mod policy;
mod reports;
mod request;
mod review;
mod rung;
mod second_look;
mod settings;
mod shapes;
mod steps;
mod stop;
pub mod trees;
mod view;
pub mod whole_tree;

pub use draft::{Clean, Draft, Extent, Piece};
pub use driver::Adjudicator;
pub use generators::{BadGenerator, Formatter, Generators, Preset, ToolConfig};
pub use mending::{BadMending, MendConfig, Mending};
pub use one_file::draft_file;
pub use opening::Opened;
pub use request::{Delivery, NoRepositories, Repositories, Request};
pub use rung::{Beyond, Rung};
pub use settings::{Confirm, JudgeConfig, Limits, Settings};
