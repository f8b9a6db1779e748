//! How well Umpire judges: on a repository's past, on recorded cases, and in the model's exam.

mod backtest;
mod cases;
mod exam;
mod line_diff;

pub use backtest::{Backtest, BacktestReport, Tried};
pub use cases::{Player, Recorder, Replayed, find_cases};
pub use exam::{Exam, ExamReport};
