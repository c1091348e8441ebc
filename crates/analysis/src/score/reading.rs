//! All that a scorer takes from one essay, in training and in prediction alike.

use super::features::{self, sources::KEY_POINTS};
use super::padding::Padding;
use crate::key_points::PointStatus;
use crate::subject::{Features, Subject, Terms, View};

/// A frozen encoder, for the recipe `deep`.
#[derive(Clone, Copy)]
pub struct Encoding<'a> {
    pub name: &'a str,
    /// From an essay's plain text to a vector that is always as long.
    pub encode: &'a (dyn Fn(&str) -> Vec<f32> + Sync),
}

pub struct Reading {
    /// Each after the name of its set. The first is the length.
    pub qualities: Vec<(&'static str, f32)>,
    pub meaning: Vec<f32>,
    pub encoded: Vec<f32>,
    /// The share of the prompt's key points, if it has any.
    pub points_made: Option<f32>,
}

impl Reading {
    /// Of the essay without what is set aside. Adds its wording to `terms`.
    pub fn new(
        whole: &Subject,
        padding: &Padding,
        with_similarity: bool,
        encoding: Option<Encoding>,
        terms: &mut Terms,
    ) -> Self {
        let shortened = padding.cut_from(&whole.document).map(|document| whole.shortened(document));
        let view = View::whole(shortened.as_ref().unwrap_or(whole));
        let features = features::of_text(with_similarity);
        features.add_terms(&view, terms);
        let mut qualities = features.named_numbers(&view);
        let mut points_made = None;
        // Key points take an entailment model's time, so they are never judged twice.
        if let Some(found) = with_similarity.then(|| whole.key_points()).flatten() {
            qualities.extend(Features(vec![&KEY_POINTS]).named_numbers(&View::whole(whole)));
            let made = found.results.iter().filter(|point| point.status == PointStatus::Made).count();
            points_made = Some(made as f32 / found.results.len() as f32);
        }
        let encoded = encoding.map(|encoding| (encoding.encode)(&view.subject.document.plain_text()));
        Self { qualities, meaning: features.vectors(&view), encoded: encoded.unwrap_or_default(), points_made }
    }

    pub fn values(&self) -> Vec<f32> {
        self.qualities.iter().map(|(_, value)| *value).collect()
    }

    /// The qualities, the meaning and the encoder's vector.
    pub fn blocks(&self) -> [Vec<f32>; 3] {
        [self.values(), self.meaning.clone(), self.encoded.clone()]
    }
}
