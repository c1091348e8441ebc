//! Fitting a scorer on essays that people have scored.

mod train;
mod validate;

pub use train::{FEWEST_ESSAYS, Rated, ScorerTraining};

#[cfg(test)]
mod tests;
