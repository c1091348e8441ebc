//! Fitting a scorer on essays that people have scored.

mod calibrate;
mod curves;
mod design;
mod folds;
mod training;
mod validate;
mod verdict;

pub use training::{FEWEST_ESSAYS, Rated, ScorerTraining};

#[cfg(test)]
mod tests;
