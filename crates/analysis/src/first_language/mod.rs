//! Which first language shows in the writing.

mod card;
mod caution;
pub mod features;
mod model;
mod recipe;
pub mod train;

pub use card::{Accuracy, Answers, Card, LearnedFrom, LengthAccuracy, TopFeature};
pub use caution::{Caution, Confidence, SubjectRange, Territory};
pub use model::{
    Abstention, Anchor, Classifier, Judgement, LanguageEvidence, MEASURE_WEIGHT, Model, NativeLanguage, Weights,
};
pub use recipe::{Adaptation, Recipe};
