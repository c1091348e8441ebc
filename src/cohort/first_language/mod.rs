//! Fitting first-language models, and the paper's experiments.

mod experiment;
mod fit;
mod sample;
mod top_features;
mod train;

pub use experiment::{Experiment, Outcome};
pub use sample::Sample;
pub use train::{TooLittleData, Training};

#[cfg(test)]
pub mod tests;
