//! What a rater would give an essay. It reads the text alone: never a group or a first language.

pub mod comparison;
mod concern;
mod doubt;
mod earlier;
pub mod features;
mod file;
mod model;
pub mod padding;
mod prediction;
mod prior;
mod reading;
mod recipe;
mod regression;
mod scale;
mod scorer;
pub mod teaching;
pub mod train;
mod validation;

pub use concern::Concern;
pub use file::ScorerFile;
pub use padding::{SetAside, SetAsideReason};
pub use prediction::{Contribution, Factor, PredictedScore, Prediction, TraitScore};
pub use prior::Priors;
pub use reading::{Encoding, Reading};
pub use recipe::ScorerRecipe;
pub use scorer::Scorer;
pub use validation::{
    AgreementIntervals, Flag, GroupFairness, LearningPoint, Readiness, ReviewPoint, ScorePair, ScorerVerdict,
    TraitAgreement, Validation,
};
