//! The few things that would most raise an essay, in words for its writer. It never says to write more.

pub mod neighbours;
mod sources;
mod writing;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::score::{Contribution, Factor, PredictedScore};
use crate::sources::SourceSpan;
use crate::subject::Subject;
use text::Span;

/// The field of the evidence that holds it.
pub const NAME: &str = "advice";
const MOST_PIECES: usize = 3;
/// What it adds to a fault's weight that its factor cost the essay the whole length of the scale.
const WEIGHT_OF_LOST_POINTS: f64 = 4.0;

/// It quotes nothing of the essay, since evidence outlives the text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Advice {
    pub code: AdviceCode,
    pub detail: String,
    /// The passage that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub essay: Option<Span>,
    /// The passage of a source to read again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceSpan>,
}

/// Later releases may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdviceCode {
    Copied,
    OffTask,
    Repeated,
    RestatesQuestion,
    KeyPointContradicted,
    KeyPointMissed,
    SourceUnused,
    Spelling,
    LongSentence,
    WeakTrait,
}

/// What a scorer made of the essay.
pub struct Scored {
    pub score: PredictedScore,
    pub contributions: Vec<Contribution>,
    pub scale: [f64; 2],
}

/// Advice that could be given. A weight of 1 is a fault that decides the grade.
struct Fault {
    weight: f64,
    advice: Advice,
}

impl Fault {
    fn new(weight: f64, code: AdviceCode, essay: Option<Span>, detail: impl Into<String>) -> Self {
        Self { weight, advice: Advice { code, detail: detail.into(), essay, source: None } }
    }

    fn citing(self, source: Option<&SourceSpan>) -> Self {
        Self { advice: Advice { source: source.cloned(), ..self.advice }, ..self }
    }
}

/// The weightiest first.
pub fn advise(subject: &Subject, scored: Option<&Scored>) -> Vec<Advice> {
    let mut faults = sources::faults(subject);
    faults.extend(writing::faults(subject, scored));
    for fault in &mut faults {
        fault.weight += scored.map_or(0.0, |scored| WEIGHT_OF_LOST_POINTS * scored.share_lost(fault.advice.code));
    }
    faults.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    faults.into_iter().take(MOST_PIECES).map(|fault| fault.advice).collect()
}

impl Scored {
    /// How far the factor behind a fault put the essay below the average one, as a share of the scale.
    fn share_lost(&self, code: AdviceCode) -> f64 {
        let factor = match code {
            AdviceCode::Spelling => Factor::Mechanics,
            AdviceCode::LongSentence => Factor::Sentences,
            AdviceCode::KeyPointMissed | AdviceCode::KeyPointContradicted => Factor::KeyPoints,
            AdviceCode::SourceUnused => Factor::SourceUse,
            _ => return 0.0,
        };
        let points = self.contributions.iter().find(|part| part.factor == factor).map_or(0.0, |part| part.points);
        f64::from(-points).max(0.0) / (self.scale[1] - self.scale[0]).max(f64::EPSILON)
    }
}
