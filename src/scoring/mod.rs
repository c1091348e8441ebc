//! What a rater would give an essay. It reads the text alone: never a group or a first language.

mod features;
mod guards;
mod model;
mod train;
mod validation;

pub use features::Reading;
pub use model::{Contribution, PredictedScore, Scorer, ScorerFile, whole_if_possible};
pub use train::{Rated, ScorerTraining};
pub use validation::Validation;
