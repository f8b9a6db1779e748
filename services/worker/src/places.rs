//! Where the repositories that events name are, and fetching those that are mirrored.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, oneshot};
use umpire_git::{Mirror, ObjectId};

/// For this long, a failed fetch stands for the next ones too.
const FAILURE_STANDS: Duration = Duration::from_secs(1);

pub enum Place {
    Folder(PathBuf),
    Mirror(Mirror),
}

/// Only the operator can add one.
pub struct Places(BTreeMap<String, Arc<Known>>);

struct Known {
    place: Place,
    /// Held while fetching. It has the last fetch's failure, and when that was.
    fetching: Arc<Mutex<Option<(Instant, String)>>>,
}

pub(crate) struct Unreached {
    pub(crate) why: String,
    pub(crate) may_pass: bool,
}

impl Places {
    pub fn new(places: impl IntoIterator<Item = (String, Place)>) -> Places {
        let known = places.into_iter().map(|(name, place)| {
            let fetching = Arc::default();
            (name, Arc::new(Known { place, fetching }))
        });
        Places(known.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Place)> {
        self.0.iter().map(|(name, known)| (name, &known.place))
    }

    /// The repository's folder, if there is nothing to wait for.
    pub(crate) async fn at_hand(&self, name: &str, commits: &[ObjectId]) -> Option<PathBuf> {
        let (known, commits) = (self.0.get(name)?.clone(), commits.to_vec());
        let look = move || match &known.place {
            Place::Folder(path) => path.is_dir().then(|| path.clone()),
            Place::Mirror(mirror) => Some(mirror.holding(&commits)?.path().to_owned()),
        };
        on_own_thread(look).await?
    }

    /// The repository's folder, with those of `commits` that its host has.
    pub(crate) async fn find(
        &self,
        name: &str,
        commits: &[ObjectId],
    ) -> Result<PathBuf, Unreached> {
        let passing = |why| Unreached {
            why,
            may_pass: true,
        };
        let Some(known) = self.0.get(name).cloned() else {
            let why = format!("the worker has no repository named {name:?}");
            return Err(Unreached {
                why,
                may_pass: false,
            });
        };
        if let Some(folder) = self.at_hand(name, commits).await {
            return Ok(folder);
        }
        let asked = Instant::now();
        let mut failure = known.fetching.clone().lock_owned().await;
        if let Some((_, why)) = failure
            .as_ref()
            .filter(|(at, _)| *at + FAILURE_STANDS > asked)
        {
            return Err(passing(why.clone()));
        }
        let commits = commits.to_vec();
        let fetch = move || {
            let Place::Mirror(mirror) = &known.place else {
                return Err(passing("the repository's folder is missing".to_owned()));
            };
            let clone = mirror.with(&commits).map_err(|error| {
                let (why, may_pass) = (error.to_string(), Mirror::may_pass(&error));
                *failure = may_pass.then(|| (Instant::now(), why.clone()));
                Unreached { why, may_pass }
            });
            Ok(clone?.path().to_owned())
        };
        let fetched = on_own_thread(fetch).await;
        fetched.unwrap_or_else(|| Err(passing("no fetch could be started".to_owned())))
    }
}

/// Unlike the runtime's threads for blocking work, this one does not keep the process from ending.
async fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (done, result) = oneshot::channel();
    std::thread::Builder::new()
        .spawn(|| drop(done.send(work())))
        .ok()?;
    result.await.ok()
}
