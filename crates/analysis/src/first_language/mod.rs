//! Which first language shows in the writing.

mod card;
mod caution;
pub mod features;
mod file;
mod model;
mod recipe;
pub mod report;
mod sample;
pub mod train;

pub use card::{
    Accuracy, Answers, Candidates, Card, LearnedFrom, LengthAccuracy, ModelComparison, NewSubjects, TopFeature,
};
pub use model::{Abstention, LanguageEvidence, Model, NativeLanguage};
pub use recipe::{Adaptation, Recipe};
pub use sample::Sample;
