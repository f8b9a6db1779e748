//! The radar's state in JetStream.
//!
//! Every worker follows the bucket into memory. A request writes first and joins once the copy has
//! caught up with that write. So of two sessions that report at once, on any workers, at least one
//! sees the other.

mod replica;
mod requests;
mod upkeep;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use serde::Deserialize;
use tokio::sync::{Notify, watch};
use umpire_collisions::radar::{Fleet, Presence};
use umpire_contracts::radar::Collision;

use crate::{Bucket, Bus, Change, Edit, Error, Key, Result, Store, Topic, WhenFull};
use replica::{Record, Replica, collision_key, session_key};

const DAY: Duration = Duration::from_secs(24 * 3600);
/// How long closed collisions and ended sessions are listed.
const REMEMBERED: Duration = DAY;
/// How long the bucket keeps a record that is not written again.
const KEPT: Duration = DAY.saturating_mul(7);
const PATIENCE: Duration = Duration::from_secs(30);
const MOST_ROUNDS: usize = 20;
const WRITES_AT_ONCE: usize = 32;

/// The `[radar]` section of the configuration.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RadarConfig {
    /// A session that has not reported for this long has ended.
    #[serde(with = "humantime_serde")]
    pub session_timeout: Duration,
}

/// It answers only while [`Radar::run`] runs.
#[derive(Clone)]
pub struct Radar(Arc<Shared>);

struct Shared {
    bus: Bus,
    config: RadarConfig,
    store: Store<Record>,
    replica: Mutex<Replica>,
    /// The bucket's revision that the replica has reached.
    reached: watch::Sender<u64>,
    /// The bucket is behind the replica, as after a power cut or a restore.
    went_back: Notify,
}

impl Bus {
    pub async fn radar(&self, config: RadarConfig) -> Result<Radar> {
        if !(Duration::from_secs(1)..=DAY).contains(&config.session_timeout) {
            return Err(Error::Invalid(
                "radar.session_timeout must be between 1s and 24h".to_owned(),
            ));
        }
        let store = self.store(Bucket {
            max_age: KEPT,
            max_bytes: self.config().max_bytes / 2,
            when_full: WhenFull::Refuse,
            ..self.bucket("radar")
        });
        Ok(Radar(Arc::new(Shared {
            bus: self.clone(),
            config,
            store: store.await?,
            replica: Mutex::default(),
            reached: watch::Sender::new(0),
            went_back: Notify::new(),
        })))
    }
}

impl Radar {
    /// Follows the bucket and expires sessions, for as long as `answering` lasts.
    pub async fn run(self, answering: impl Future) {
        tokio::select! {
            _ = answering => {}
            () = self.follow() => {}
            () = self.keep_up() => {}
        }
    }

    async fn follow(&self) {
        loop {
            tokio::select! {
                () = self.read_bucket() => {}
                () = self.0.went_back.notified() => {}
            }
            self.0.reached.send_replace(0);
        }
    }

    /// Part of the bucket would show sessions without their later heartbeats, so the replica is
    /// built aside until it is whole. It returns if the bucket's revisions go back.
    async fn read_bucket(&self) {
        let mut changes = self.0.store.watch(&Key::default());
        let (mut loading, mut revision) = (Some(Replica::default()), 0);
        while let Some(change) = changes.next().await {
            match change {
                Ok(Change::Put(entry)) if entry.revision <= revision => return,
                Ok(Change::Put(entry)) => {
                    revision = entry.revision;
                    match &mut loading {
                        Some(replica) => replica.absorb(entry),
                        None => self.replica().absorb(entry),
                    }
                }
                Ok(Change::CaughtUp) => *self.replica() = loading.take().unwrap_or_default(),
                Ok(Change::Removed(_)) => {}
                Err(error) => {
                    tracing::warn!(%error, "the radar cannot read a stored record");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
            if loading.is_none() {
                self.0.reached.send_replace(revision);
            }
        }
    }

    /// Waits until the replica has everything that was stored before this call.
    async fn catch_up(&self) -> Result<()> {
        let known = *self.0.reached.borrow();
        let latest = self.0.store.latest().await?;
        if latest < known {
            self.0.went_back.notify_one();
            return Err(Error::unavailable(
                "the radar's bucket has lost its last writes, and is being read afresh",
            ));
        }
        let mut reached = self.0.reached.subscribe();
        let wait = reached.wait_for(|&revision| revision >= latest);
        match tokio::time::timeout(PATIENCE, wait).await {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::unavailable("the radar is still reading its state")),
        }
    }

    /// Brings a session's collisions up to date, and says how many were held back. The replica must
    /// have caught up.
    ///
    /// It plans again after each round of writes, which mends a write that raced another worker's.
    async fn reconcile(&self, repo: &str, session: &str) -> Result<usize> {
        let mut held_back = 0;
        for _ in 0..MOST_ROUNDS {
            let plan = self.with_fleet(repo, |it| Some(it.plan(session, Timestamp::now())));
            let plan = plan.unwrap_or_default();
            held_back = plan.held_back;
            if plan.changed.is_empty() {
                break;
            }
            let changed = futures::stream::iter(plan.changed).map(Ok);
            let write = |next| async move { self.succeed(&next).await.map(drop) };
            changed
                .try_for_each_concurrent(WRITES_AT_ONCE, write)
                .await?;
            self.catch_up().await?;
        }
        Ok(held_back)
    }

    /// Stores and publishes a collision, unless another has taken the place of its predecessor.
    async fn succeed(&self, next: &Collision) -> Result<bool> {
        let key = collision_key(&next.repo, &next.id);
        let write = self.0.store.update(&key, |stored| match stored {
            Some(Record::Collision(it)) if *it == *next => (Edit::Keep, true),
            Some(Record::Collision(it)) if it.revision + 1 != next.revision && is_listed(&it) => {
                (Edit::Keep, false)
            }
            _ => (Edit::Put(Record::Collision(next.clone().into())), true),
        });
        let is_stored = write.await?;
        if is_stored {
            self.announce(next).await?;
        }
        Ok(is_stored)
    }

    async fn announce(&self, it: &Collision) -> Result<()> {
        let id = format!("{} {} {}", it.id, it.raised_at, it.revision);
        (self.0.bus.publish(Topic::Collision, &it.repo, &id, it)).await
    }

    /// Returns the session as it was and as it is. `edit` gives nothing to leave it alone.
    async fn edit_session(
        &self,
        repo: &str,
        session: &str,
        edit: impl Fn(Option<Presence>) -> Option<Presence>,
    ) -> Result<[Option<Presence>; 2]> {
        let key = session_key(repo, session);
        let write = self.0.store.update(&key, |stored| {
            let before = match stored {
                Some(Record::Session { presence, .. }) => Some(presence),
                _ => None,
            };
            let Some(presence) = edit(before.clone()) else {
                return (Edit::Keep, [before.clone(), before]);
            };
            let record = Record::Session {
                repo: repo.to_owned(),
                session: session.to_owned(),
                presence: presence.clone(),
            };
            (Edit::Put(record), [before, Some(presence)])
        });
        write.await
    }

    fn with_fleet<T>(&self, repo: &str, look: impl FnOnce(&Fleet) -> Option<T>) -> Option<T> {
        look(self.replica().fleets.get(repo)?)
    }

    fn replica(&self) -> MutexGuard<'_, Replica> {
        (self.0.replica.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for RadarConfig {
    fn default() -> Self {
        RadarConfig {
            session_timeout: Duration::from_secs(30 * 60),
        }
    }
}

/// Whether replicas still hold it.
fn is_listed(collision: &Collision) -> bool {
    !collision.status.is_closed() || collision.updated_at >= Timestamp::now() - REMEMBERED
}
