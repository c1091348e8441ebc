//! The ways in which a model can be fitted. Files store a recipe by its place here, so new ones go last.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::first_language::features::habits::{self, Capitals};
use crate::first_language::features::{register, transfer};
use crate::subject::Features;
use learn::learners::Weighting;

/// The features and the learner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Recipe {
    /// Stehwien and Padó's: binary recurring unigrams and bigrams in LIBLINEAR's SVM
    Paper,
    /// Words, characters, misspellings, tags and dependencies, in a class-balanced ridge classifier
    #[default]
    Best,
    /// Like `best` with words alone: a little less accurate, and several times as fast
    Words,
}

/// How a source corpus and a little text from the target are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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

impl Recipe {
    pub const ALL: [Self; 3] = [Self::Paper, Self::Best, Self::Words];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "paper",
            Self::Best => "best",
            Self::Words => "words",
        }
    }

    /// What a model that is fitted now reads.
    pub fn features(self, with_similarity: bool) -> Features {
        let mut sets = match self {
            Self::Paper => vec![&habits::WORD_PAIRS],
            Self::Words => vec![&habits::CASED_WORD_PAIRS, &habits::LONGER_PHRASES],
            Self::Best => vec![
                &habits::CASED_WORD_PAIRS,
                &habits::LONGER_PHRASES_2,
                &habits::CHARACTERS_2,
                &habits::GRAMMAR,
                &transfer::MISSPELLINGS,
                &transfer::NOUN_PHRASES,
                &transfer::WORD_ORDER,
                &transfer::LEMMAS,
            ],
        };
        sets.extend(with_similarity.then_some(&habits::SOURCE_MEASURES));
        sets.push(&register::REGISTER);
        Features(sets)
    }

    pub fn capitals(self) -> Capitals {
        if self == Self::Paper { Capitals::Ignored } else { Capitals::Kept }
    }

    pub fn weighting(self) -> Weighting {
        match self {
            Self::Paper => Weighting::Binary,
            Self::Words => Weighting::TfIdf([0.7, 0.0, 0.0, 0.0, 0.0, 0.12, 0.18, 0.0]),
            Self::Best => Weighting::TfIdf([0.13, 0.13, 0.12, 0.14, 0.15, 0.08, 0.03, 0.22]),
        }
    }
}
