//! Which of a teacher's key points an essay makes, misses or contradicts.

mod suggest;
mod support;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use suggest::{SUGGESTED_KEY_POINTS, suggest_key_points};
pub use support::SupportInputs;
use support::{Support, supports};

use super::closeness::Closeness;
use super::judges::{About, Panel};
use super::marks::{LEAST_FOR_CONTRADICTION, Shortlist};
use super::sentences::{Comparer, Prose, Reference, share};
use super::{Models, Sources};
use crate::essay::KeyPoint;
use crate::language::{Document, Format, Span};
use crate::learn::inputs;

/// `docs/accuracy.md` says how this was chosen.
const LEAST_TO_BE_MADE: f32 = 0.42;
/// A further sentence is shown from this share of the best one's probability.
const LEAST_SHARE_TO_BE_SHOWN: f32 = 0.6;
/// A sentence that goes against a point counts only if it is about that point with this probability.
const LEAST_TO_CONTRADICT: f32 = 0.25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct PointResult {
    pub name: String,
    pub status: PointStatus,
    /// That the point is made.
    pub probability: f32,
}

/// Later releases may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PointStatus {
    Made,
    Missed,
    Contradicted,
    /// One that a later release stored.
    #[serde(other, skip_serializing)]
    Unrecognised,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct PointEvidence {
    pub name: String,
    /// The sentences that make or contradict the point, in the essay's order; none if it is missed.
    pub essay: Vec<Span>,
}

pub struct PointsFound {
    pub results: Vec<PointResult>,
    pub evidence: Vec<PointEvidence>,
}

inputs! {
    /// What a whole essay has of one point.
    pub struct PointInputs {
        /// The probabilities of its three likeliest sentences.
        first,
        second,
        third,
        /// The share of the point's words that the essay has anywhere: by weight, exactly, and by rarity.
        covered,
        covered_exactly,
        covered_of_rare,
        /// The closeness of the point's worst-matched weighty word.
        weakest,
        /// That the essay draws on a source sentence that the point restates, and that there is such a sentence.
        shares_source,
        rests_on_source,
        point_weight,
        essay_length,
    }
}

/// A prompt's key points, analysed once.
pub struct KeyPoints {
    names: Vec<String>,
    reference: Reference,
    /// For each point, the source sentences that it may restate, with their probabilities.
    origins: Vec<Vec<(usize, f32)>>,
}

impl KeyPoints {
    pub fn new(points: &[KeyPoint], question: &Prose, sources: Option<&Sources>, models: &Models) -> Self {
        let parse = |point: &KeyPoint| models.parser.parse(&Document::new(&point.text, Format::Text));
        let texts: Vec<_> = points.iter().map(parse).collect();
        let panel = Panel { judges: &models.judges, record: None };
        let origins_of = |text| {
            let point = Prose::new(std::slice::from_ref(text), &models.thesaurus);
            let shortlists = sources.map_or_else(Vec::new, |sources| sources.shortlists(&point, &panel));
            let candidates = shortlists.iter().flat_map(|list| &list.candidates);
            candidates.map(|candidate| (candidate.sentence, candidate.probability)).collect()
        };
        Self {
            names: points.iter().map(|point| point.name.clone()).collect(),
            origins: texts.iter().map(origins_of).collect(),
            reference: Reference::new(&texts, question, models.thesaurus),
        }
    }

    /// `shortlists` are the essay's against the sources, if there are any.
    pub fn find_in(&self, essay: &Prose, shortlists: &[Shortlist], panel: &Panel) -> PointsFound {
        let affinities = self.reference.vocabulary.affinities(&essay.content.concepts);
        let mut nearest = vec![0.0; self.reference.prose.content.concepts.len()];
        for link in (0..essay.content.concepts.len()).flat_map(|concept| affinities.of(concept)) {
            let known = &mut nearest[link.concept as usize];
            *known = link.closeness().max(*known);
        }
        let mut closeness = Closeness::new(&essay.content, &self.reference.prose.content, &affinities);
        let mut comparer = Comparer::new(essay, &self.reference, &mut closeness, panel);
        let mut found = PointsFound { results: Vec::new(), evidence: Vec::new() };
        for (point, supports) in supports(&mut comparer, &self.origins, shortlists).into_iter().enumerate() {
            let (against, agreeing): (Vec<_>, Vec<_>) =
                supports.into_iter().partition(|support| support.contradiction >= LEAST_FOR_CONTRADICTION);
            let inputs = self.inputs(point, &agreeing, &nearest, essay);
            let probability = panel.ask(&panel.judges.point, &inputs, About { text: point, ..About::default() });
            let (status, probability, shown) = conclude(probability, &agreeing, &against);
            let mut spans: Vec<_> = shown.into_iter().map(|sentence| essay.sentence(sentence).span).collect();
            spans.sort_by_key(|span| span.start);
            found.results.push(PointResult { name: self.names[point].clone(), status, probability });
            found.evidence.push(PointEvidence { name: self.names[point].clone(), essay: spans });
        }
        found
    }

    /// `nearest` is each of the points' concepts' closeness to any word of the essay.
    fn inputs(&self, point: usize, supports: &[Support], nearest: &[f32], essay: &Prose) -> PointInputs {
        const WEIGHTY: f32 = 2.0;
        let points = &self.reference.prose;
        let [first, second, third] =
            [0, 1, 2].map(|rank| supports.get(rank).map_or(0.0, |support| support.probability));
        let mut inputs = PointInputs { first, second, third, weakest: 1.0, ..PointInputs::default() };
        let mut weight = 0.0;
        let mut rare_weight = 0.0;
        for sentence in (0..points.len()).filter(|&sentence| points.sentence(sentence).text == point) {
            for (item, fact) in points.items_of(sentence).iter().zip(points.facts_of(sentence)) {
                let closeness = nearest[item.concept()];
                let rarity = self.reference.rarity[item.concept()];
                weight += fact.weight;
                rare_weight += fact.weight * rarity;
                inputs.covered += fact.weight * closeness;
                inputs.covered_exactly += fact.weight * f32::from(closeness == 1.0);
                inputs.covered_of_rare += fact.weight * rarity * closeness;
                if fact.weight >= WEIGHTY {
                    inputs.weakest = inputs.weakest.min(closeness);
                }
            }
        }
        PointInputs {
            covered: share(inputs.covered, weight),
            covered_exactly: share(inputs.covered_exactly, weight),
            covered_of_rare: share(inputs.covered_of_rare, rare_weight),
            shares_source: supports.iter().map(|support| support.shares_source).fold(0.0, f32::max),
            rests_on_source: self.origins[point].iter().map(|origin| origin.1).fold(0.0, f32::max),
            point_weight: f32::sqrt(weight),
            // Longer essays than any that the judge saw count as the longest.
            essay_length: (essay.words.len().min(600) as f32).sqrt(),
            ..inputs
        }
    }

    pub fn bytes(&self) -> usize {
        self.reference.bytes()
    }
}

/// The status, the probability of being made, and the sentences to show.
fn conclude(probability: f32, agreeing: &[Support], against: &[Support]) -> (PointStatus, f32, Vec<usize>) {
    let best = agreeing.first().map_or(0.0, |support| support.probability);
    let against: Vec<_> = against.iter().filter(|support| support.probability >= LEAST_TO_CONTRADICT).collect();
    let is_made = probability >= LEAST_TO_BE_MADE && !agreeing.is_empty();
    // The words of a contradicting sentence count as covered, so only another sentence can make the point.
    if let Some(strongest) = against.first().filter(|_| !is_made || best < LEAST_TO_BE_MADE) {
        let probability = probability.min(1.0 - strongest.contradiction).min(best);
        let rounded = (probability * 1000.0).round() / 1000.0;
        return (PointStatus::Contradicted, rounded, against.iter().map(|support| support.sentence).collect());
    }
    if !is_made {
        return (PointStatus::Missed, if agreeing.is_empty() { 0.0 } else { probability }, Vec::new());
    }
    let shown = agreeing.iter().filter(|support| support.probability >= LEAST_SHARE_TO_BE_SHOWN * best);
    (PointStatus::Made, probability, shown.map(|support| support.sentence).collect())
}

#[cfg(test)]
mod tests;
