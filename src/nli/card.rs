//! What a model says of itself.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::features::{Extractor, WORDS};
use super::fit::{Corpus, Fit};
use super::languages::is_origin_name;
use super::{Adaptation, Recipe, Training};
use crate::lexicon::Part;
use crate::stats::wilson;
use crate::text::{Document, Kind, Token};

const TOP_FEATURES: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    /// What it predicts: `l1`, or another declared grouping.
    pub label: String,
    pub data: Option<String>,
    pub licence: Option<String>,
    pub recipe: Recipe,
    pub adaptation: Option<Adaptation>,
    /// Each method's cross-validated accuracy, if the method was chosen by it.
    pub methods_tried: Vec<(Adaptation, f64)>,
    pub keeps_names: bool,
    pub uses_similarity: bool,
    pub features: usize,
    /// The number of training essays for each.
    pub languages: BTreeMap<String, usize>,
    /// Labels with too few essays.
    pub left_out: BTreeMap<String, usize>,
    /// Over three folds that split no author, without abstaining.
    pub cross_validation: Accuracy,
    pub calibration_error: f64,
    /// Held-out essays cut to each length, and last, whole ones under their median length.
    pub by_length: Vec<LengthAccuracy>,
    /// With whole prompts held out. A drop from `cross_validation` means that the model leans on topic.
    pub held_out_prompts: Option<Accuracy>,
    pub top_features: BTreeMap<String, Vec<TopFeature>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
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
    pub(super) fn new(labels: &[String], pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut counts = vec![vec![0; labels.len()]; labels.len()];
        pairs.for_each(|(truth, predicted)| counts[truth][predicted] += 1);
        let (right, essays) =
            ((0..labels.len()).map(|class| counts[class][class]).sum(), counts.iter().flatten().sum::<usize>());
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
pub struct LengthAccuracy {
    pub words: usize,
    pub essays: usize,
    pub accuracy: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TopFeature {
    pub feature: String,
    pub weight: f32,
    /// It holds a name, a number or an uncommon noun, or it is all but confined to one prompt.
    pub looks_like_topic: bool,
}

/// Each label's weightiest words and word pairs.
pub(super) fn top_features(corpus: &Corpus, fit: &Fit, settings: &Training) -> BTreeMap<String, Vec<TopFeature>> {
    use rayon::prelude::*;
    let (space, weights) = (&fit.classifier.space, &fit.classifier.weights);
    let has_prompts = corpus.samples.iter().any(|sample| sample.prompt != corpus.samples[0].prompt);
    let of_class = |(class, label): (usize, &String)| {
        let words = (0..space.len() as u32).filter(|&column| space.feature(column).family() == WORDS);
        let mut ranked: Vec<_> = words
            .map(|column| (weights.get(column as usize, class), column))
            .filter(|(weight, _)| *weight > 0.0)
            .collect();
        let by_weight = |a: &(f32, u32), b: &(f32, u32)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        if ranked.len() > TOP_FEATURES {
            ranked.select_nth_unstable_by(TOP_FEATURES, by_weight);
            ranked.truncate(TOP_FEATURES);
        }
        ranked.sort_by(by_weight);
        let holders =
            corpus.bags.texts_with(&fit.columns, &ranked.iter().map(|(_, column)| *column).collect::<Vec<_>>());
        let describe = |(&(weight, column), texts): (&(f32, u32), &Vec<usize>)| {
            let sample = corpus.samples[*texts.first()?];
            let (document, mut place) = (Document::new(&sample.text, sample.format), None);
            Extractor::new(&document, settings.recipe, settings.keep_names).words(|feature, last, length| {
                place = place.take().or((feature == space.feature(column)).then(|| last + 1 - length..last + 1));
            });
            let tokens = &document.tokens[place?];
            let same_prompt = texts.iter().filter(|&&text| corpus.samples[text].prompt == sample.prompt).count();
            let is_confined = has_prompts && texts.len() >= 5 && same_prompt * 10 >= texts.len() * 9;
            Some(TopFeature {
                feature: tokens
                    .iter()
                    .map(|token| spelled(&document, token, settings.recipe))
                    .collect::<Vec<_>>()
                    .join(" "),
                weight,
                looks_like_topic: is_confined || tokens.iter().any(|token| is_topical(&document, token)),
            })
        };
        (label.clone(), ranked.iter().zip(&holders).filter_map(describe).collect())
    };
    corpus.labels.par_iter().enumerate().map(of_class).collect()
}

/// `best` tells a capitalised word from the same in lower case.
fn spelled(document: &Document, token: &Token, recipe: Recipe) -> String {
    let mut word = document.folded(token).to_owned();
    if let Some(initial) =
        word.get_mut(..1).filter(|_| recipe != Recipe::Paper && token.shape != crate::text::Shape::Lower)
    {
        initial.make_ascii_uppercase();
    }
    word
}

fn is_topical(document: &Document, token: &Token) -> bool {
    const EVERYDAY_WORDS: usize = 600;
    let is_noun = |entry: crate::lexicon::Entry| {
        entry.is_proper_name() || (entry.rank() > EVERYDAY_WORDS && entry.lemma(Part::Noun).is_some())
    };
    let is_unknown_name = token.entry.is_none() && token.shape != crate::text::Shape::Lower;
    token.kind.is_word()
        && (token.kind != Kind::Word
            || is_unknown_name
            || token.entry.is_some_and(is_noun)
            || is_origin_name(document.folded(token)))
}
