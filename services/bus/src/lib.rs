//! Umpire's queue and its worker, for programs that embed them. Everything starts from a [`Bus`].
//!
//! The code is in `umpire-jetstream`, and in `umpire-worker`, which is built on that.

mod compat;

pub use compat::{Judge, Observer, Past, Worker, WorkerConfig};
pub use umpire_jetstream::{
    Backlog, Bucket, Bus, Case, Change, Delivery, Edit, Entry, Error, Key, Ledger, NatsConfig,
    Published, Radar, RadarConfig, Reading, Recorded, Refusal, Result, Role, SharedBudget,
    SharedCache, Since, Store, Subjects, Subscription, Symptom, Topic, Verdicts, Waiting, WhenFull,
    Written, check_repo_name, decode, decode_unversioned,
};
