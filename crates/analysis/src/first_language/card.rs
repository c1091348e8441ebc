//! What a model says of itself.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::caution::RELIABILITY;
use super::{Adaptation, Recipe};
use learn::statistics::wilson;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Card {
    /// What it predicts: `l1`, or another declared grouping.
    pub label: String,
    pub data: Option<String>,
    pub licence: Option<String>,
    pub recipe: Recipe,
    pub adaptation: Option<Adaptation>,
    /// Each method's cross-validated accuracy, if the method was chosen by it.
    pub methods_tried: Vec<(Adaptation, f64)>,
    /// Whether it reads the names of languages, countries and their chief cities. Other names it always reads.
    pub keeps_names: bool,
    pub uses_similarity: bool,
    pub features: usize,
    /// The number of training essays for each.
    pub languages: BTreeMap<String, usize>,
    /// Labels with too few essays.
    pub left_out: BTreeMap<String, usize>,
    /// Over folds that split no author, without abstaining.
    pub cross_validation: Accuracy,
    pub calibration_error: f64,
    /// Held-out essays cut to each length, and last, whole ones under their median length.
    pub by_length: Vec<LengthAccuracy>,
    /// With whole prompts held out. A drop from `cross_validation` means that the model leans on topic.
    pub held_out_prompts: Option<Accuracy>,
    /// Words and pairs that hold no person's name, and that five of the language's authors use.
    pub top_features: BTreeMap<String, Vec<TopFeature>>,
    /// This and the fields below are missing from the first release's cards.
    pub learned_from: Option<LearnedFrom>,
    /// The probability that an answer needs by default, as it was set in training.
    pub precision: Option<f64>,
    /// Missing where it learned from under 200 essays, and from the cards of earlier releases.
    pub new_subjects: Option<NewSubjects>,
    /// How the held-out essays fared at each precision.
    #[serde(default)]
    pub answers: Vec<Answers>,
    /// Missing from the cards of formats 1 and 2.
    pub candidates: Option<Candidates>,
    /// Known to the service that trained it, if the model then in use could be tried on the same essays.
    pub comparison: Option<ModelComparison>,
}

impl Card {
    /// The probability that an answer needs, unless the caller asks for another.
    ///
    /// The defaults of formats 1 and 2 were too low, and give way to a strict one. A user's own choice stands.
    pub fn precision_in_use(&self) -> f64 {
        let stands = |precision: &f64| self.candidates.is_some() || self.was_chosen(*precision);
        self.precision.filter(stands).unwrap_or(RELIABILITY)
    }

    /// Format 2 does not say. Its service offered no choice, and its defaults ran from 0.3 to 0.75 and were seldom round.
    fn was_chosen(&self, precision: f64) -> bool {
        let is_of_service = self.learned_from.as_ref().is_some_and(|learned| learned.selection.is_some());
        !is_of_service && (!(0.3..=0.75).contains(&precision) || [0.4, 0.5, 0.6, 0.7].contains(&precision))
    }
}

/// The stricter default for an essay on a subject that the model has seen little of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct NewSubjects {
    /// How familiar its less common words are: the mean logarithm of their frequency in training over that in English.
    pub below_familiarity: f32,
    /// The probability that an answer needs. It is 1 where no held-out answers were reliable.
    pub precision: f64,
    /// The probability that a candidate needs.
    pub least_candidate: Option<f64>,
}

/// How the candidates fared on held-out essays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Candidates {
    /// The share of the essays whose language was among them.
    pub hold_the_language: f64,
    pub mean_number: f64,
}

/// Two models on the same essays, none of which either had learned from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ModelComparison {
    /// The other one, as `name@version`.
    pub model: String,
    pub essays: usize,
    /// The share of the essays whose language this model finds likeliest, and the same for the other.
    pub accuracy: f64,
    pub other_accuracy: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LearnedFrom {
    /// Without the languages that were left out, and without a source that went unused.
    pub essays: usize,
    /// An essay without an `author` counts as one.
    pub authors: usize,
    /// Which stored essays were chosen.
    pub selection: Option<String>,
    /// Whether the sample essays could be among them.
    pub samples: bool,
    /// Known to the service that trained it. A file holds no time, so that the same essays give the same bytes.
    pub trained_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Answers {
    pub precision: f64,
    /// The share of the essays for which a language is named.
    pub answered: f64,
    /// The share of those answers that are right.
    pub right: Option<f64>,
    /// The same on prompts that the model had not seen, if the essays name several.
    pub right_on_new_prompts: Option<f64>,
    /// The share of the writers of a language that the model had not seen, for whom one is named. With two languages it is a guess.
    pub other_languages_named: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Accuracy {
    pub essays: usize,
    pub accuracy: f64,
    /// Wilson's 95% interval.
    pub interval: [f64; 2],
    pub mean_recall: f64,
    /// For each true label, how often each label was predicted.
    pub confusions: BTreeMap<String, BTreeMap<String, usize>>,
}

impl Accuracy {
    /// From pairs of a true and a predicted class.
    pub fn new(labels: &[String], pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut counts = vec![vec![0; labels.len()]; labels.len()];
        pairs.for_each(|(truth, predicted)| counts[truth][predicted] += 1);
        let right = (0..labels.len()).map(|class| counts[class][class]).sum();
        let essays = counts.iter().flatten().sum::<usize>();
        let recall = |(class, row): (usize, &Vec<usize>)| row[class] as f64 / row.iter().sum::<usize>().max(1) as f64;
        Self {
            essays,
            accuracy: right as f64 / essays.max(1) as f64,
            interval: wilson(right, essays),
            mean_recall: counts.iter().enumerate().map(recall).sum::<f64>() / labels.len() as f64,
            confusions: labels
                .iter()
                .cloned()
                .zip(counts.into_iter().map(|row| labels.iter().cloned().zip(row).collect()))
                .collect(),
        }
    }

    pub fn right(&self) -> usize {
        (self.accuracy * self.essays as f64).round() as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LengthAccuracy {
    pub words: usize,
    pub essays: usize,
    pub accuracy: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct TopFeature {
    pub feature: String,
    pub weight: f32,
    /// It holds a number, a country or an uncommon word that is spelled right, or it is all but confined to one prompt.
    pub looks_like_topic: bool,
    /// How many of the language's authors use it.
    pub authors: Option<usize>,
}
