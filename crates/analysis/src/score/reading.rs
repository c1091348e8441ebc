//! All that a scorer takes from one essay, in training and in prediction alike.

use super::Factor;
use super::features::{self, sources::KEY_POINTS};
use super::padding::{Padding, Peers};
use super::regression::Regression;
use crate::key_points::PointStatus;
use crate::subject::{Features, Subject, Terms, View};

/// A guided reading's qualities begin with what the prior makes of each of these kinds.
const GUIDES: [&str; 5] = ["length", "vocabulary", "mechanics", "sentences", "source_use"];
/// The places of three that follow them. Each is the root of a count.
pub const SHARED: usize = GUIDES.len();
pub const WORDS: usize = SHARED + 1;
pub const LETTERS: usize = WORDS + 2;

/// For the recipe `deep`: from an essay's plain text to a vector that is always as long.
pub type Encoding<'a> = &'a (dyn Fn(&str) -> Vec<f32> + Sync);

#[derive(Default)]
pub struct Reading {
    /// Each after the name of its set.
    pub qualities: Vec<(&'static str, f32)>,
    pub meaning: Vec<f32>,
    pub encoded: Vec<f32>,
    /// The share of the prompt's key points, if it has any.
    pub points_made: Option<f32>,
    /// See [`Peers::shared_content`].
    pub shared: f32,
}

impl Reading {
    /// Of the essay without what is set aside. Adds its wording to `terms`.
    pub fn new(
        whole: &Subject,
        padding: &Padding,
        peers: Option<Peers>,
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
        let encoded = encoding.map(|encode| encode(&view.subject.document.plain_text()));
        let shared = peers.map_or(f32::NAN, |peers| peers.shared_content(&view.subject.document));
        Self { qualities, meaning: features.vectors(&view), encoded: encoded.unwrap_or_default(), points_made, shared }
    }

    /// With the prior's estimate, in parts, and the shared content before its qualities.
    pub fn guided(mut self, prior: &Regression) -> Self {
        let parts = prior.estimate(&self, &[]).swap_remove(0);
        let part = |set| parts.iter().filter(move |(of, _)| *of == Factor::of_features(set)).map(|(_, part)| part);
        let guides = GUIDES.map(|set| (set, part(set).sum()));
        self.qualities.splice(..0, guides.into_iter().chain([("content", self.shared)]));
        self
    }

    pub fn values(&self) -> Vec<f32> {
        self.qualities.iter().map(|(_, value)| *value).collect()
    }

    /// The qualities, the meaning and the encoder's vector.
    pub fn blocks(&self) -> [Vec<f32>; 3] {
        [self.values(), self.meaning.clone(), self.encoded.clone()]
    }
}
