//! Spreading one merge's work over the cores.
//!
//! The threads are the merge's own. With a shared pool, one merge full of slow files would hold
//! up all the others that a worker has in hand.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

const MOST_THREADS: usize = 4;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS))
});

pub(crate) fn join<A, B: Send>(
    one: impl FnOnce() -> A,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        (
            one(),
            other
                .join()
                .unwrap_or_else(|fault| panic::resume_unwind(fault)),
        )
    })
}

/// The result for each item, in order, or the error of the first item that has one.
pub(crate) fn try_map<T: Sync, R: Send, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let next = AtomicUsize::new(0);
    // Items are taken in order, so all those before a failed one are finished too.
    let share = || {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else {
                return done;
            };
            done.push((
                index,
                work(item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed)),
            ));
        }
    };
    let mut done = on_threads(items.len().min(*THREADS), &share);
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, result)| result).collect()
}

fn on_threads<R: Send>(count: usize, share: &(impl Fn() -> Vec<R> + Sync)) -> Vec<R> {
    if count <= 1 {
        return share();
    }
    let (mut own, others) = join(share, || on_threads(count - 1, share));
    own.extend(others);
    own
}

#[cfg(test)]
mod tests {
    use super::try_map;

    #[test]
    fn results_keep_their_order_and_the_earliest_error_wins() {
        let items: Vec<usize> = (0..500).collect();
        assert_eq!(try_map(&items, |&n| Ok::<_, ()>(n)), Ok(items.clone()));
        assert_eq!(
            try_map(&items, |&n| if n < 250 { Ok(n) } else { Err(n) }),
            Err(250)
        );
    }
}
