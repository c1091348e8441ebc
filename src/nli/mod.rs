//! Which first language shows in the writing.

mod card;
mod experiment;
mod features;
mod fit;
mod languages;
mod model;
mod register;
mod train;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use card::Card;
pub use experiment::{Experiment, Outcome};
pub use languages::language_code;
pub use model::{Abstention, LanguageEvidence, Model, NativeLanguage};
pub use train::{Sample, TooLittleData, Training};

/// The features and the learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Recipe {
    /// Stehwien and Padó's: binary recurring unigrams and bigrams in LIBLINEAR's SVM
    Paper,
    /// Words, characters, tags and dependencies, in a class-balanced ridge classifier
    #[default]
    Best,
    /// Like `best` with words alone: a little less accurate, and several times as fast
    Words,
}

/// How a source corpus and a little text from the target are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Adaptation {
    /// Ignore the source
    TargetOnly,
    /// Train on both as one
    Concat,
    /// Daumé's feature augmentation
    Augment,
    /// Marginalised stacked denoising autoencoders
    Msda,
}

#[cfg(test)]
pub mod tests;
