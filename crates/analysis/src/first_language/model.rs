//! A trained model, and its predictions.

use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Card;
use super::caution::{Caution, FEWEST_WORDS, Standard, count_candidates};
use super::features::habits::hidden_names;
use super::features::register;
use super::features::vocabulary::ContentWords;
use super::file::{self, Anchor, Weights};
use crate::advisories::is_not_english;
use crate::subject::{Features, Subject, View};
use learn::learners::{ModelKind, OpenError, argmax, softmax};
use text::{Document, Span};

/// What one standard deviation of a measure counts for, beside a text's features of length 1.
pub const MEASURE_WEIGHT: f32 = 0.03;
const EVIDENCE_SPANS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct NativeLanguage {
    pub model: String,
    pub version: String,
    /// Null when the model abstains.
    pub language: Option<String>,
    pub abstained: Option<Abstention>,
    /// Likeliest first: the languages that together hold the writer's nine times in ten, if the model knows it.
    /// Empty where the model has nothing to say.
    #[serde(default)]
    pub candidates: Vec<String>,
    /// Likeliest first. They sum to 1, and are even where the model has nothing to say.
    pub probabilities: IndexMap<String, f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Abstention {
    TooShort,
    NotEnglish,
    UnlikeTrainingText,
    Unsure,
    /// None of the model's languages fits. Only results of earlier releases say so.
    OtherLanguage,
    /// A reason that a later release stored.
    #[serde(other, skip_serializing)]
    Unrecognised,
}

/// Words that spoke for the likeliest language against the next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct LanguageEvidence {
    pub start: u32,
    pub end: u32,
    /// In log-odds.
    pub weight: f32,
}

pub struct Model {
    pub name: String,
    /// The start of the file's checksum.
    pub version: String,
    pub card: Card,
    features: Features,
    weights: Weights,
    caution: Caution,
    /// The bundled model meets every kind of text, so it makes no allowance for a new subject.
    is_bundled: bool,
}

impl Model {
    pub const BUNDLED_NAME: &str = "default";
    pub const BUNDLED_FILE: &[u8] = include_bytes!("../../models/default.nli");

    pub fn read(name: &str, file: &[u8]) -> Result<Self, OpenError> {
        let (content, version) = ModelKind::NativeLanguage.open(file)?;
        let (features, weights, caution) = file::read(content)?;
        let card = serde_json::from_str(&weights.card).map_err(|_| OpenError::Damaged("its card cannot be read"))?;
        if !weights.is_sound() {
            return Err(OpenError::Damaged("its parts do not fit together"));
        }
        Ok(Self { name: name.to_owned(), version, card, features, weights, caution, is_bundled: false })
    }

    /// The model that ships with the binary. It knows academic prose only.
    pub fn bundled() -> Arc<Self> {
        static MODEL: LazyLock<Arc<Model>> = LazyLock::new(|| {
            let model = Model::read(Model::BUNDLED_NAME, Model::BUNDLED_FILE).expect("the bundled model is sound");
            Arc::new(Model { is_bundled: true, ..model })
        });
        MODEL.clone()
    }

    /// `precision` replaces the model's own.
    pub(crate) fn identify(
        &self,
        subject: &Subject,
        precision: Option<f64>,
    ) -> (NativeLanguage, Vec<LanguageEvidence>) {
        let Weights { labels, classifier, anchors, .. } = &self.weights;
        let ranks = register::ranks(&subject.document);
        let anchor = Anchor::at(anchors, ranks.len());
        let silent = NativeLanguage {
            model: self.name.clone(),
            version: self.version.clone(),
            language: None,
            abstained: None,
            candidates: Vec::new(),
            probabilities: labels.iter().map(|label| (label.clone(), 1.0 / labels.len() as f64)).collect(),
        };
        let standard = match self.standard_for(subject, &ranks, anchor) {
            Ok(standard) => standard,
            Err(reason) => return (NativeLanguage { abstained: Some(reason), ..silent }, Vec::new()),
        };

        let Reading { vector, tokens, margins } =
            self.read_text(subject, &self.features.numbers(&View::whole(subject)));
        let mut ranked: Vec<_> = softmax(&margins, anchor.sharpness).into_iter().enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (classes, probabilities): (Vec<_>, Vec<_>) = ranked.into_iter().unzip();
        let languages = || classes.iter().map(|&class| labels[class].clone());
        let is_sure = probabilities[0] >= precision.unwrap_or(standard.precision);
        let prediction = NativeLanguage {
            language: languages().next().filter(|_| is_sure),
            abstained: (!is_sure).then_some(Abstention::Unsure),
            candidates: languages().take(count_candidates(&probabilities, standard.least_candidate)).collect(),
            probabilities: languages().zip(probabilities).collect(),
            ..silent
        };
        let mut support = vec![0.0; subject.document.tokens.len()];
        for (&(column, value), token) in vector.iter().zip(tokens) {
            let weight = |class: usize| classifier.weights.get(column as usize, class);
            support[token as usize] += anchor.sharpness * value * (weight(classes[0]) - weight(classes[1]));
        }
        (prediction, strongest_spans(&subject.document, support))
    }

    /// Or the reason for silence. It parses nothing, so a text that the model cannot speak for costs next to no time.
    fn standard_for(&self, subject: &Subject, ranks: &[u16], anchor: Anchor) -> Result<Standard, Abstention> {
        if is_not_english(subject.signals()) {
            return Err(Abstention::NotEnglish);
        }
        if ranks.len() < self.fewest_words() {
            return Err(Abstention::TooShort);
        }
        // A few texts flatter the register that was fitted to them, so no more is asked than that it beats English at large.
        let typicality = self.weights.register.typicality(ranks);
        if typicality < anchor.least_typicality.min(0.0) {
            return Err(Abstention::UnlikeTrainingText);
        }
        let usual = Standard { precision: self.card.precision_in_use(), least_candidate: self.caution.least_candidate };
        let Some(territory) = &self.caution.territory else { return Ok(usual) };
        let familiarity = territory.vocabulary.familiarity(&ContentWords::of(&subject.document));
        if !territory.holds(familiarity, if self.is_bundled { 0.0 } else { typicality }) {
            return Err(Abstention::UnlikeTrainingText);
        }
        let new = self.card.new_subjects.as_ref().filter(|new| familiarity < new.below_familiarity);
        Ok(new.map_or(usual, |new| Standard { precision: new.precision, least_candidate: new.least_candidate }))
    }

    /// Fewer than usual if its own texts are short, or if it was tried on shorter ones.
    fn fewest_words(&self) -> usize {
        let anchors = &self.weights.anchors;
        let [shortest, median] = [anchors.first(), anchors.last()].map(|anchor| anchor.map_or(0.0, |own| own.words));
        FEWEST_WORDS.min(shortest.min(median / 2.0) as usize).max(1)
    }

    fn read_text(&self, subject: &Subject, measures: &[f32]) -> Reading {
        let Weights { keep_names, classifier, .. } = &self.weights;
        let mut found = Vec::new();
        self.features.add_terms(&View { subject, hidden: &hidden_names(&subject.document, *keep_names) }, &mut found);
        let (mut vector, tokens) = classifier.space.vector(&found);
        let measures = classifier.standardiser.apply(measures).map(|value| value * MEASURE_WEIGHT);
        vector.extend((classifier.space.len() as u32..).zip(measures));
        let mut margins = classifier.bias.clone();
        classifier.weights.accumulate(&vector, &mut margins);
        classifier.hidden.as_ref().inspect(|hidden| hidden.add_margins(&vector, &mut margins));
        Reading { vector, tokens, margins }
    }

    /// `measures` stand in for the subject's own, for a text whose prompt is no longer at hand.
    pub(super) fn likeliest_for(&self, subject: &Subject, measures: &[f32]) -> &str {
        &self.weights.labels[argmax(&self.read_text(subject, measures).margins)]
    }
}

struct Reading {
    vector: Vec<(u32, f32)>,
    /// The token at which each of the vector's features first ends.
    tokens: Vec<u32>,
    margins: Vec<f32>,
}

/// A feature is credited to the token at which it ends, so each span takes in the token before.
fn strongest_spans(document: &Document, mut support: Vec<f32>) -> Vec<LanguageEvidence> {
    let next = || {
        let token = argmax(&support);
        let weight = Some(std::mem::take(support.get_mut(token)?)).filter(|weight| *weight > 0.0)?;
        let Span { start, end } = document.tokens[token.saturating_sub(1)].span.through(document.tokens[token].span);
        Some(LanguageEvidence { start, end, weight })
    };
    std::iter::from_fn(next).take(EVIDENCE_SPANS).collect()
}
