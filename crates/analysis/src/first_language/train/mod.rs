//! Fitting first-language models, the teacher's report, and the paper's experiments.

mod caution;
mod experiment;
mod fit;
mod report;
mod sample;
mod top_features;
mod train;

pub use experiment::{Experiment, Outcome};
pub use report::{Habit, HabitDirection, LanguageReport, Reporting};
pub use sample::Sample;
pub use train::{Supply, TooLittleData, Training};

#[cfg(test)]
pub mod tests;
