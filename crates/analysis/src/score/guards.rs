//! Keeps a model that learned from honest essays from rewarding ones that are not.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::score::features::writing;
use crate::subject::View;
use learn::{Term, TermTable, statistics};
use text::Signals;

/// An essay is short below this share of the median length.
const SHORT: f64 = 0.75;

/// Why a person should read an essay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Concern {
    Copied,
    Repetitive,
    Scrambled,
    NotEnglish,
    OffTopic,
    /// Far shorter or longer than the training essays.
    UnusualLength,
    /// Much of it was set aside.
    Padded,
    /// One that a later release stored.
    #[serde(other, skip_serializing)]
    Unrecognised,
}

impl Concern {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Copied => "most of it is taken from the sources or the question",
            Self::Repetitive => "it repeats itself",
            Self::Scrambled => "its word order is not that of sentences",
            Self::NotEnglish => "much of it is not English",
            Self::OffTopic => "its subject is unlike that of the scored essays",
            Self::UnusualLength => "it is far shorter or longer than the scored essays",
            Self::Padded => "much of it is copied, repeated or off the task, and was not counted",
            Self::Unrecognised => "a later release found something to check",
        }
    }
}

/// What the training essays had in common.
#[derive(Clone, Serialize, Deserialize)]
pub struct Guards {
    /// The mean of their subject matter, of length 1, in order of fingerprint.
    centre: Vec<(Term, f32)>,
    /// A training essay's median cosine to the centre of the others, and its median relevance to the sources.
    usual_closeness: [f64; 2],
    /// As shares of what is usual for its length, the closeness under which an essay is flagged, and loses credit.
    least_closeness: [f64; 2],
    /// Among the shortest, the median, and among the longest.
    usual_words: [f64; 3],
    #[serde(skip)]
    by_term: OnceLock<TermTable<f32>>,
}

/// What the guards look at in one essay.
pub struct Profile {
    subject_matter: Vec<(Term, f32)>,
    relevance: Option<f64>,
    borrowed: f64,
    /// Of the source that it conveys most fully.
    coverage: f64,
    repeated: f64,
    fluency: f64,
    english: f64,
    words: f64,
}

impl Profile {
    pub fn new(view: &View) -> Self {
        let comparison = view.subject.comparison();
        let mut subject_matter = writing::subject_matter(view);
        let norm = subject_matter.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
        subject_matter.iter_mut().for_each(|(_, weight)| *weight /= norm);
        let combined = comparison.map(|comparison| &comparison.similarity.combined);
        let borrowed = combined
            .iter()
            .flat_map(|measures| [measures.copied, measures.quoted, measures.question_wording])
            .flatten()
            .sum();
        let sources = comparison.iter().flat_map(|comparison| comparison.similarity.sources.values());
        let coverage = sources.filter_map(|measures| measures.coverage).fold(0.0, f64::max);
        let Signals { words, english, fluency, repeated, .. } = *view.subject.signals();
        let relevance = comparison.and_then(|comparison| comparison.similarity.relevance);
        Self { subject_matter, relevance, borrowed, coverage, repeated, fluency, english, words: words as f64 }
    }
}

impl Guards {
    /// For a prompt with no essays to go by: no subject is the usual one, and few lengths are unusual.
    pub fn general() -> Self {
        Self {
            centre: Vec::new(),
            usual_closeness: [0.0; 2],
            least_closeness: [0.4, 0.2],
            usual_words: [40.0, 350.0, 1000.0],
            by_term: OnceLock::new(),
        }
    }

    pub fn new(essays: &[&Profile], scores: &[f32]) -> Self {
        let mut sums = BTreeMap::<Term, f32>::new();
        essays
            .iter()
            .flat_map(|essay| &essay.subject_matter)
            .for_each(|&(term, weight)| *sums.entry(term).or_default() += weight);
        let squared_norm = sums.values().map(|sum| sum * sum).sum::<f32>();
        let closeness = |essay: &&Profile| {
            let product: f32 = essay.subject_matter.iter().map(|(term, weight)| weight * sums[term]).sum();
            f64::from((product - 1.0).max(0.0) / (squared_norm - 2.0 * product + 1.0).max(1e-6).sqrt())
        };
        let words: Vec<_> = essays.iter().map(|essay| essay.words).collect();
        let cosines = essays.iter().map(closeness).collect::<Vec<_>>();
        let median = |values: &[f64]| statistics::quantile(values, 0.5).unwrap_or(0.0);
        let relevances: Vec<_> = essays.iter().filter_map(|essay| essay.relevance).collect();
        let mut guards = Self {
            usual_closeness: [median(&cosines), median(&relevances)],
            least_closeness: [0.0; 2],
            by_term: OnceLock::new(),
            centre: sums.iter().map(|(&term, sum)| (term, sum / squared_norm.sqrt())).collect(),
            usual_words: [0.01, 0.5, 0.99].map(|share| statistics::quantile(&words, share).unwrap_or(0.0)),
        };
        let relative: Vec<_> =
            essays.iter().zip(cosines).map(|(essay, cosine)| guards.relative_closeness(essay, cosine)).collect();
        let flagged =
            (1.0 - 4.0 * median(&relative.iter().map(|share| (1.0 - share).abs()).collect::<Vec<_>>())).clamp(0.4, 0.7);
        // Good answers can avoid the usual words, so credit is lost only beyond nearly all that the raters accepted.
        let lowest = scores.iter().copied().fold(f32::MAX, f32::min);
        let is_accepted = |at: &usize| scores[*at] > lowest && words[*at] >= SHORT * guards.usual_words[1];
        let accepted: Vec<_> = (0..essays.len()).filter(is_accepted).map(|at| relative[at]).collect();
        let caution = match accepted.len() {
            ..40 => 0.4,
            40..250 => 0.75,
            _ => 1.0,
        };
        guards.least_closeness =
            [flagged, (caution * statistics::quantile(&accepted, 0.003).unwrap_or(0.0)).clamp(0.2, flagged)];
        guards
    }

    /// An essay on the topic comes nearer to the centre and the sources as it grows: quickly at first, then slowly.
    fn relative_closeness(&self, essay: &Profile, cosine: f64) -> f64 {
        let length = essay.words / self.usual_words[1];
        let growth = length.powf(if length < 1.0 { 0.5 } else { 0.25 }).min(1.25);
        let shares = [Some(cosine), essay.relevance]
            .into_iter()
            .zip(self.usual_closeness)
            .filter_map(|(own, usual)| Some(own? / (usual * growth)));
        let shares: Vec<_> = shares.filter(|share| share.is_finite()).collect();
        if shares.is_empty() { 1.0 } else { statistics::mean(&shares) }
    }

    /// The share of its points above the lowest score that the essay keeps, and what is wrong with it.
    pub fn judge(&self, essay: &Profile) -> (f64, Vec<Concern>) {
        let centre = self.by_term.get_or_init(|| TermTable::new(self.centre.iter().copied()));
        let products = centre.get_all(&essay.subject_matter).into_iter().map(|(theirs, weight)| weight * theirs);
        let closeness = f64::from(products.sum::<f32>());
        let [shortest, median, longest] = self.usual_words;
        let length = essay.words / median;
        // In a short essay a low closeness may be chance, and there are few points to gain.
        let [flagged, losing] = self.least_closeness;
        let off_topic = if length < SHORT { [-0.6 * flagged, 1.0, 2.0] } else { [-flagged, -losing, -0.85 * losing] };
        // Raters have shown the model what a short copied answer is worth, but not what a pasted source is.
        let pasted = if length > 1.25 || essay.coverage > 0.8 { essay.borrowed } else { essay.borrowed.min(0.8) };
        // Each with the value at which it is flagged, that at which credit starts to fall, and that at which none is left.
        let checks = [
            (Concern::Copied, pasted, [0.6, 0.8, 0.95]),
            (Concern::Repetitive, essay.repeated, [Signals::MOST_REPEATED, 0.35, 0.6]),
            (
                Concern::Scrambled,
                if essay.words < Signals::FEWEST_WORDS as f64 { -1.0 } else { -essay.fluency },
                [-0.05, 0.0, 0.15],
            ),
            (Concern::NotEnglish, -essay.english, [-Signals::LEAST_ENGLISH, -Signals::LEAST_ENGLISH, -0.3]),
            (Concern::OffTopic, -self.relative_closeness(essay, closeness), off_topic),
        ];
        let credit = checks
            .iter()
            .map(|(_, value, [_, full, none])| ((none - value) / (none - full)).clamp(0.0, 1.0))
            .fold(1.0, f64::min);
        let is_unusual = !(shortest / 2.0..=longest * 1.5).contains(&essay.words);
        let concerns = checks.iter().filter(|(_, value, [flagged, ..])| value > flagged).map(|check| check.0);
        (credit, concerns.chain(is_unusual.then_some(Concern::UnusualLength)).collect())
    }
}
