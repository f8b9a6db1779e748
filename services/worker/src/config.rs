//! The `[worker]` section of the configuration.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// How much a worker takes on, and how long it waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WorkerConfig {
    /// Judge and record, but publish only `skipped`.
    pub shadow: bool,
    /// Events of one repository judged at once, not counting those that wait on the model.
    pub concurrency: NonZeroUsize,
    /// A larger event is rejected. The server's `max_payload` limits it too.
    pub max_event_bytes: usize,
    /// How long after a worker's death its events go to another.
    #[serde(with = "humantime_serde")]
    pub ack_wait: Duration,
    /// An event that has waited this long for its turn at the model, or for its answer, escalates.
    #[serde(with = "humantime_serde")]
    pub model_wait: Duration,
    /// An event whose repository has been out of reach for this long escalates.
    #[serde(with = "humantime_serde")]
    pub repository_wait: Duration,
    /// An event whose judging takes more bytes of memory escalates. Only Linux reports them.
    pub judge_memory: u64,
    /// An event that takes this long to judge escalates.
    #[serde(with = "humantime_serde")]
    pub judge_timeout: Duration,
    /// A candidate with no test result after this long escalates.
    #[serde(with = "humantime_serde", skip_serializing_if = "Option::is_none")]
    pub test_deadline: Option<Duration>,
    /// How long events in hand may take after SIGTERM before they are handed back.
    #[serde(with = "humantime_serde")]
    pub drain_timeout: Duration,
}

impl Default for WorkerConfig {
    fn default() -> Self {
        WorkerConfig {
            shadow: false,
            concurrency: const { NonZeroUsize::new(8).expect("not zero") },
            max_event_bytes: 8 << 20,
            ack_wait: Duration::from_secs(30),
            model_wait: Duration::from_secs(15 * 60),
            repository_wait: Duration::from_secs(15 * 60),
            judge_memory: 768 << 20,
            judge_timeout: Duration::from_secs(15 * 60),
            test_deadline: None,
            drain_timeout: Duration::from_secs(25),
        }
    }
}
