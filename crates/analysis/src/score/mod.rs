//! What a rater would give an essay. It reads the text alone: never a group or a first language.

mod blend;
pub mod comparison;
mod doubt;
mod estimator;
pub mod features;
mod file;
mod format_1;
mod guards;
pub mod padding;
mod prediction;
mod prior;
mod reading;
mod recipe;
mod scale;
mod scorer;
pub mod teaching;
pub mod train;
mod validation;

pub use blend::{Blend, Target};
pub use doubt::Doubt;
pub use estimator::{BENDS, Estimator, Inputs, MEMBERS, Members, Ridge, Shares};
pub use file::ScorerFile;
pub use guards::{Concern, Guards, Profile};
pub use padding::{SetAside, SetAsideReason};
pub use prediction::{Contribution, Factor, PredictedScore, TraitScore};
pub use prior::Prior;
pub use reading::{Encoding, Reader, Reading, scorer_features};
pub use recipe::ScorerRecipe;
pub use scale::Scale;
pub use scorer::Scorer;
pub use validation::{
    AgreementIntervals, Flag, GroupFairness, LearningPoint, Readiness, ReviewPoint, ScorePair, ScorerVerdict,
    TraitAgreement, Validation,
};
