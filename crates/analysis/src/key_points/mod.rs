//! Which of a teacher's key points an essay makes, misses or contradicts.

mod suggest;
mod support;
mod whole;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use suggest::{SUGGESTED_KEY_POINTS, suggest_key_points};
pub use support::SupportInputs;
use support::{Support, supports};
pub use whole::PointInputs;
use whole::{Prior, Whole};

use crate::essay::KeyPoint;
use crate::sources::closeness::Closeness;
use crate::sources::judges::{About, Panel};
use crate::sources::marks::{LEAST_FOR_CONTRADICTION, Shortlist};
use crate::sources::sentences::{Comparer, Prose, Reference};
use crate::sources::{Models, Sources};
use text::{Document, Format, Span};

/// `docs/accuracy.md` says how this was chosen.
const LEAST_TO_BE_MADE: f32 = 0.32;
/// A further sentence is shown from this share of the best one's probability.
const LEAST_SHARE_TO_BE_SHOWN: f32 = 0.6;
/// A sentence that goes against a point counts only if it is about that point with this probability.
const LEAST_TO_CONTRADICT: f32 = 0.25;
/// Another sentence that makes the point with this probability outweighs it.
const LEAST_TO_OUTWEIGH: f32 = 0.4;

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

/// A prompt's key points, analysed once.
pub struct KeyPoints {
    names: Vec<String>,
    reference: Reference,
    /// For each point, the source sentences that it may restate, with their probabilities.
    origins: Vec<Vec<(usize, f32)>>,
    priors: Vec<Prior>,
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
        let origins: Vec<Vec<_>> = texts.iter().map(origins_of).collect();
        let reference = Reference::new(&texts, question, models.thesaurus);
        let prior = |point: usize| Prior::new(&reference, point, &origins[point], question, sources);
        Self {
            names: points.iter().map(|point| point.name.clone()).collect(),
            priors: (0..points.len()).map(prior).collect(),
            origins,
            reference,
        }
    }

    /// `shortlists` are the essay's against the sources, if there are any.
    pub fn find_in(&self, essay: &Prose, shortlists: &[Shortlist], panel: &Panel) -> PointsFound {
        let affinities = self.reference.vocabulary.affinities(&essay.content.concepts);
        let mut closeness = Closeness::new(&essay.content, &self.reference.prose.content, &affinities);
        let mut comparer = Comparer::new(essay, &self.reference, &mut closeness, panel);
        let whole = Whole::new(&comparer, shortlists);
        let mut found = PointsFound { results: Vec::new(), evidence: Vec::new() };
        for (point, supports) in supports(&mut comparer, &self.origins, shortlists).into_iter().enumerate() {
            let (against, agreeing): (Vec<_>, Vec<_>) =
                supports.into_iter().partition(|support| support.contradiction >= LEAST_FOR_CONTRADICTION);
            let inputs = (whole.of(point, &agreeing), whole.use_of(&self.origins[point]), self.priors[point]);
            let probability = panel.ask(&panel.judges.point, &inputs, About { text: point, ..About::default() });
            let (status, probability, shown) = conclude(probability, &agreeing, &against);
            let mut spans: Vec<_> = shown.into_iter().map(|sentence| essay.sentence(sentence).span).collect();
            spans.sort_by_key(|span| span.start);
            found.results.push(PointResult { name: self.names[point].clone(), status, probability });
            found.evidence.push(PointEvidence { name: self.names[point].clone(), essay: spans });
        }
        found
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
    if let Some(strongest) = against.first().filter(|_| !is_made || best < LEAST_TO_OUTWEIGH) {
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
