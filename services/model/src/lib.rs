//! Model providers, retries, pacing, budgets and recorded answers.
