//! Why a person should read an essay. A concern costs no points.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::padding::{LONG_COPY, Padding};
use super::scale::Scale;
use super::{SetAside, SetAsideReason};
use crate::advisories::AdvisoryCode;

/// What it adds to a score, as a share of the scale, that an essay is e times as long.
const WORTH_OF_LENGTH: f64 = 0.5;
/// On a fine scale every passage moves the score. A smaller share of the scale is not worth a person's time.
const LEAST_GAIN: f64 = 0.05;

/// Why a person should read an essay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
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
    /// Its score may rest on a passage that says nothing on the task.
    Padded,
    /// Its score is higher or lower than any that the scorer learned from.
    BeyondRatings,
    /// One that a later release stored.
    #[serde(other, skip_serializing)]
    Unrecognised,
}

impl Concern {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Copied => "enough of it to change the score is taken from the sources or the question",
            Self::Repetitive => "it repeats itself",
            Self::Scrambled => "its word order is not that of sentences",
            Self::NotEnglish => "much of it is not English",
            Self::OffTopic => "it may be on another subject",
            Self::UnusualLength => "it is far shorter or longer than the essays that the scorer knows",
            Self::Padded => "its score may rest on a passage that is off the task or says nothing",
            Self::BeyondRatings => "its score is outside the range of the rated essays",
            Self::Unrecognised => "a later release found something to check",
        }
    }

    /// Whether the essay is no answer of the kind that the scorer was tested on.
    pub(super) fn is_astray(&self) -> bool {
        matches!(self, Self::OffTopic | Self::NotEnglish | Self::Scrambled)
    }

    fn of_advisory(code: AdvisoryCode) -> Option<Self> {
        match code {
            AdvisoryCode::Copied | AdvisoryCode::RestatesQuestion => Some(Self::Copied),
            AdvisoryCode::Repetitive => Some(Self::Repetitive),
            AdvisoryCode::Scrambled => Some(Self::Scrambled),
            AdvisoryCode::NotEnglish => Some(Self::NotEnglish),
            AdvisoryCode::OffTopic => Some(Self::OffTopic),
            _ => None,
        }
    }

    fn of_passage(reason: SetAsideReason) -> Self {
        match reason {
            SetAsideReason::Copied | SetAsideReason::Question => Self::Copied,
            SetAsideReason::Repeated => Self::Repetitive,
            SetAsideReason::OffTask => Self::Padded,
        }
    }
}

/// What a scorer has seen raters do.
#[derive(Serialize, Deserialize)]
pub struct Norms {
    /// The lowest and the highest that they gave.
    pub scores: [f64; 2],
    /// The lengths outside which an essay is unusual.
    pub words: [f64; 2],
    /// The words of a source, at one stretch, that they let pass.
    pub longest_copy: usize,
    /// The [`Padding::straying`] that they let pass. An open question invites more.
    pub straying: f32,
}

impl Norms {
    /// From the lengths of the shortest and the longest essays.
    pub fn new(scores: [f64; 2], [shortest, longest]: [f64; 2]) -> Self {
        Self { scores, words: [shortest / 2.0, longest * 1.5], longest_copy: LONG_COPY, straying: 2.0 }
    }

    /// With the passages that a person should look at. Most matter only if the score would probably be less without them.
    pub fn concerns(&self, padding: &Padding, scale: &Scale, estimate: f32) -> (Vec<Concern>, Vec<SetAside>) {
        let width = scale.range[1] - scale.range[0];
        let (raw, value) = scale.place(estimate);
        let without = |share: f64| scale.nearest(raw + WORTH_OF_LENGTH * width * (1.0 - share).max(f64::EPSILON).ln());
        let mut suspected = padding.suspected(|share| value - without(share) >= LEAST_GAIN * width);
        suspected.retain(|passage| passage.reason != SetAsideReason::OffTask || padding.straying > self.straying);

        let mut concerns: Vec<_> =
            padding.advisories.known().filter_map(|own| Concern::of_advisory(own.code)).collect();
        // What is not English is on no subject, and the whole of an essay that strays says nothing on the task.
        let is_foreign = concerns.contains(&Concern::NotEnglish);
        concerns.retain(|concern| !(is_foreign && *concern == Concern::OffTopic));
        let is_astray = concerns.iter().any(Concern::is_astray);
        let passages = [padding.set_aside(), suspected.clone()].concat();
        let of_passages = passages.iter().map(|passage| Concern::of_passage(passage.reason));
        concerns.extend(of_passages.filter(|concern| !(is_astray && *concern == Concern::Padded)));
        let is_outside = |value: f64, [least, most]: [f64; 2]| value < least || value > most;
        concerns.extend(is_outside(padding.words as f64, self.words).then_some(Concern::UnusualLength));
        concerns.extend(is_outside(value, self.scores).then_some(Concern::BeyondRatings));
        concerns.sort_unstable();
        concerns.dedup();
        (concerns, suspected)
    }
}
