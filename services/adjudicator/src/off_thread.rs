//! Running git and the parsers away from the async threads.

use tracing::Span;
use umpire_contracts::Cause;

use crate::stop::Stop;

/// A panic in `work` costs one escalation.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Stop> + Send + 'static,
) -> Result<T, Stop> {
    let span = Span::current();
    let done = tokio::task::spawn_blocking(move || span.in_scope(work)).await;
    let detail = "Umpire met a fault of its own";
    done.unwrap_or_else(|_| Err(Stop::new(Cause::WorkerFailed, detail)))
}
