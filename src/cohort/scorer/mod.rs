//! Fitting a scorer on essays that people have scored.

mod train;
mod validate;

pub use train::{Rated, ScorerTraining};

#[cfg(test)]
mod tests;
