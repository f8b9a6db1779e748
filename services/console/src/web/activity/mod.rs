//! Whether Umpire is helping: what it finished, what that cost, and where conflicts gather.

mod budgets;
mod counts;
mod help;
mod span;
#[cfg(test)]
mod tests;
mod view;

pub(super) use counts::Counts;
pub(super) use span::Span;
pub(super) use view::view;
