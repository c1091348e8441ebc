//! Fitting a scorer on essays that people have scored.

mod calibrate;
mod curves;
mod deep;
mod fit;
mod folds;
mod train;
mod validate;
mod verdict;

pub use train::{FEWEST_ESSAYS, Rated, ScorerTraining};

#[cfg(test)]
mod tests;
