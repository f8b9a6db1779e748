//! The state behind the pages.

use std::sync::Arc;

use tokio_util::task::AbortOnDropHandle;
use umpire_jetstream::{Bus, Ledger, SharedBudget, Verdicts};

use super::board::Board;

/// What the pages read. It is all in JetStream, so every worker shows the same.
pub(super) struct Console {
    pub(super) bus: Bus,
    pub(super) verdicts: Verdicts,
    pub(super) ledger: Ledger,
    pub(super) budget: Arc<SharedBudget>,
    pub(super) board: Arc<Board>,
    _following: AbortOnDropHandle<()>,
}

impl Console {
    pub(super) async fn open(
        bus: Bus,
        budget: Arc<SharedBudget>,
    ) -> umpire_jetstream::Result<Console> {
        let (verdicts, ledger) = tokio::try_join!(bus.verdicts(), bus.ledger())?;
        let board = Arc::new(Board::new(bus.config().retention));
        let following = tokio::spawn(board.clone().follow(verdicts.clone(), ledger.clone()));
        Ok(Console {
            bus,
            verdicts,
            ledger,
            budget,
            board,
            _following: AbortOnDropHandle::new(following),
        })
    }
}
