//! Umpire's streams, delivery and shared state on NATS JetStream.
//!
//! Everything starts from a [`Bus`]. It uses only what nats-server 2.9 and current servers both
//! offer, and rides out a restart or an election by retrying.

mod answers;
mod budget;
mod config;
mod connection;
mod decode;
mod delivery;
mod error;
mod examine;
mod inbox;
mod ledger;
mod objects;
mod outbox;
mod radar;
mod request;
mod store;
mod streams;
mod subjects;
mod tail;
mod verdicts;
mod worker;

pub use answers::SharedCache;
pub use budget::{Reading, SharedBudget};
pub use config::NatsConfig;
pub use connection::{Bus, Role};
pub use decode::{decode, decode_unversioned};
pub use delivery::{Delivery, Subscription};
pub use error::{Error, Result};
pub use examine::Symptom;
pub use ledger::{Ledger, Written};
pub use outbox::Published;
pub use radar::{Radar, RadarConfig};
pub use request::Refusal;
pub use store::{Bucket, Change, Edit, Entry, Key, Store, WhenFull};
pub use subjects::{Subjects, Topic, check_repo_name};
pub use tail::Since;
pub use verdicts::{Case, Recorded, Verdicts};
pub use worker::{Backlog, Judge, Observer, Past, Waiting, Worker, WorkerConfig};
