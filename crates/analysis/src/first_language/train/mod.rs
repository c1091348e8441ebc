//! Fitting first-language models, and the paper's experiments.
//!
//! `training.rs` has the order of the work: read the corpus, try it on held-out texts, calibrate, describe and save.

mod calibrate;
mod corpus;
mod experiment;
mod fit;
mod lengths;
mod settings;
mod subjects;
mod top_features;
mod training;
mod trials;

pub use experiment::{Experiment, Outcome};
pub use settings::{Supply, TooLittleData, Training};
pub use training::Trained;

#[cfg(test)]
pub mod tests;
