//! Which of a teacher's key points an essay makes, misses or contradicts. Small judges propose, and an
//! entailment model confirms.

mod entailment;
mod premise;
mod sides;
mod suggest;
mod support;
mod whole;

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use entailment::Entailed;
use premise::{premise, wording};
use sides::Standpoint;
pub use sides::Traced;
pub use suggest::{SUGGESTED_KEY_POINTS, suggest_key_points};
use support::{Support, SupportInputs, supports};
use whole::{PointInputs, Presence, Prior, Whole};

use crate::essay::KeyPoint;
use crate::sources::closeness::Closeness;
use crate::sources::credits::swapped;
use crate::sources::judges::{About, Panel};
use crate::sources::sentences::{Amount, Comparer, Prose, Reference};
use crate::sources::{Models, Sources};
use learn::learners::{Judge, inputs};
use text::{Document, Encoder, Format, Inference, Span, Syntax};

/// Below this proposal the entailment model turns the answer seldom, and mostly wrongly, so it is not asked.
const LEAST_TO_ASK: f32 = 0.15;
const LEAST_TO_BE_MADE: f32 = 0.4;
/// The same where the sources are opposed: there a wrong answer has all the words of a right one, and the model decides.
const LEAST_TO_ASK_OF_SIDE: f32 = 0.02;
const LEAST_TO_BE_MADE_OF_SIDE: f32 = 0.55;
/// A further sentence is shown from this share of the best one's probability.
const LEAST_SHARE_TO_BE_SHOWN: f32 = 0.6;
/// The entailment model's probability that confirms a contradiction. On its own it is mostly wrong about real essays.
const LEAST_TO_CONTRADICT: f32 = 0.9;

inputs! {
    /// The small judges' answer, with the inputs that say how far to trust it.
    pub struct Proposal {
        log_odds,
        first,
        second,
        third,
        covered,
        point_weight,
        essay_length,
    }
}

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
    points: Vec<Point>,
    reference: Reference,
    support: Judge<SupportInputs>,
    proposal: Judge<PointInputs>,
    confirmation: Judge<(Proposal, Standpoint, Entailed)>,
    pub(crate) encoder: OnceLock<Arc<Encoder>>,
}

struct Point {
    name: String,
    wording: String,
    /// Each with its wording.
    amounts: Vec<(Amount, String)>,
    /// The source sentences that it may restate, with their probabilities.
    origins: Vec<(usize, f32)>,
    /// Where the sources are opposed, the one whose claim it is.
    side: Option<usize>,
    prior: Prior,
}

impl KeyPoints {
    pub fn new(points: &[KeyPoint], question: &Prose, sources: Option<&Sources>, models: &Models) -> Self {
        let parse = |point: &KeyPoint| models.parser.parse(&Document::new(&point.text, Format::Text));
        let texts: Vec<_> = points.iter().map(parse).collect();
        let reference = Reference::new(&texts, question, models.thesaurus);
        let panel = Panel { judges: &models.judges, record: None };
        let point = |(at, syntax): (usize, &Syntax)| {
            let prose = Prose::new(std::slice::from_ref(syntax), &models.thesaurus);
            let (stretches, shortlists) =
                sources.map(|sources| sources.origins(syntax, &prose, &panel)).unwrap_or_default();
            let candidates = shortlists.iter().flat_map(|list| &list.candidates);
            let origins: Vec<_> = candidates.map(|candidate| (candidate.sentence, candidate.probability)).collect();
            Point {
                name: points[at].name.clone(),
                wording: wording(&syntax.words),
                amounts: prose
                    .amounts
                    .iter()
                    .map(|(_, own)| (own.clone(), wording(&syntax.words[own.words.clone()])))
                    .collect(),
                side: sources.and_then(|sources| sides::side_of(&stretches, sources)),
                prior: Prior::new(&reference, at, &origins, question, sources),
                origins,
            }
        };
        Self {
            points: texts.iter().enumerate().map(point).collect(),
            reference,
            support: models.judges.other("support"),
            proposal: models.judges.other("point"),
            confirmation: models.judges.other("confirmation"),
            encoder: OnceLock::new(),
        }
    }

    /// `None` until it has its encoder, since the small judges alone credit what an essay does not say.
    pub fn find_in(&self, syntax: &Syntax, essay: &Prose, traced: Traced, panel: &Panel) -> Option<PointsFound> {
        let encoder = self.encoder.get()?;
        let affinities = self.reference.vocabulary.affinities(&essay.content.concepts);
        let mut closeness = Closeness::new(&essay.content, &self.reference.prose.content, &affinities);
        let mut comparer = Comparer::new(essay, &self.reference, &mut closeness, panel);
        let whole = Whole::new(&comparer, traced.shortlists);
        let supports = supports(&mut comparer, &self.points, traced, &self.support);
        let is_swapped = !swapped(traced.stretches).is_empty();
        let mut reading = Reading { syntax, comparer, whole, traced, is_swapped, encoder };
        let judge = |(at, supports): (usize, &Vec<Support>)| {
            let point = &self.points[at];
            let probability = self.probability(at, supports, &mut reading);
            let (status, shown) = if probability >= point.least_to_be_made() {
                let least = LEAST_SHARE_TO_BE_SHOWN * supports[0].probability;
                (PointStatus::Made, supports.iter().filter(|support| support.probability >= least).collect())
            } else if let Some(against) = self.contradiction(point, supports, &mut reading) {
                (PointStatus::Contradicted, vec![against])
            } else {
                (PointStatus::Missed, Vec::new())
            };
            let mut spans: Vec<_> = shown.into_iter().map(|support| essay.sentence(support.sentence).span).collect();
            spans.sort_by_key(|span| span.start);
            let name = point.name.clone();
            (PointResult { name: name.clone(), status, probability }, PointEvidence { name, essay: spans })
        };
        let (results, evidence) = supports.iter().enumerate().map(judge).unzip();
        Some(PointsFound { results, evidence })
    }

    /// That the point at this place is made. `supports` are its own, the likeliest first.
    fn probability(&self, at: usize, supports: &[Support], reading: &mut Reading) -> f32 {
        let point = &self.points[at];
        let Some(best) = supports.first() else { return 0.0 };
        if best.changes_an_amount() || (reading.is_swapped && point.side.is_some()) {
            return 0.0;
        }
        let panel = reading.comparer.panel;
        let about = About { text: at, ..About::default() };
        let presence = reading.whole.of(at, supports);
        let inputs = ((presence, best.standpoint), reading.whole.use_of(&point.origins), point.prior);
        let proposed = panel.ask(&self.proposal, &inputs, about);
        let least_to_ask = if point.side.is_some() { LEAST_TO_ASK_OF_SIDE } else { LEAST_TO_ASK };
        if proposed < least_to_ask || !panel.has_fitted(&self.proposal) {
            return proposed.min(least_to_ask);
        }
        let Presence { first, second, third, covered, essay_length, .. } = presence;
        let (log_odds, point_weight) = (self.proposal.log_odds(&inputs), point.prior.point_weight);
        let proposal = Proposal { log_odds, first, second, third, covered, point_weight, essay_length };
        let entailed = Entailed::new(&reading.infer(point, supports));
        panel.ask(&self.confirmation, &(proposal, best.standpoint, entailed), about)
    }

    fn contradiction<'a>(&self, point: &Point, supports: &'a [Support], reading: &mut Reading) -> Option<&'a Support> {
        if reading.is_swapped || !reading.comparer.panel.has_fitted(&self.confirmation) {
            return None;
        }
        let against = supports.iter().find(|support| support.may_contradict(point, reading.traced))?;
        let inference = reading.infer(point, std::slice::from_ref(against));
        (inference.contradiction.exp() >= LEAST_TO_CONTRADICT).then_some(against)
    }

    pub fn bytes(&self) -> usize {
        const JUDGES: usize = 24 << 10;
        self.reference.bytes() + JUDGES
    }
}

impl Point {
    fn least_to_be_made(&self) -> f32 {
        if self.side.is_some() { LEAST_TO_BE_MADE_OF_SIDE } else { LEAST_TO_BE_MADE }
    }
}

/// One essay, while its points are judged.
struct Reading<'a, 'b> {
    syntax: &'a Syntax,
    comparer: Comparer<'a, 'b>,
    whole: Whole<'a>,
    traced: Traced<'a>,
    is_swapped: bool,
    encoder: &'a Encoder,
}

impl Reading<'_, '_> {
    fn infer(&mut self, point: &Point, supports: &[Support]) -> Inference {
        self.encoder.infer(&premise(self.syntax, &mut self.comparer, self.traced, point, supports), &point.wording)
    }
}

#[cfg(test)]
mod tests;
