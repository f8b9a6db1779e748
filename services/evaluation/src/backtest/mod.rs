//! A repository's past conflicts, judged again and compared with what was committed.

mod advice;
mod compare;
mod grade;
mod html;
mod obstacles;
mod run;
mod summary;
mod text;

pub use run::{Backtest, Tried};
pub use summary::Report as BacktestReport;
