//! What a scorer says of itself: how its held-out predictions agreed with the raters.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use learn::statistics::Agreement;

/// From five folds that split no author and no pair of duplicates. The machine's scores are the rounded ones that results carry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Validation {
    #[serde(default = "ScorerVerdict::of_format_1")]
    pub verdict: ScorerVerdict,
    pub essays: usize,
    pub scale: [f64; 2],
    pub agreement: Agreement,
    /// Between `score1` and `score2`, where both are given.
    pub human_agreement: Option<Agreement>,
    pub prmse: Option<f64>,
    pub groups: Vec<GroupFairness>,
    /// The share of the essays that were flagged for a person to read.
    pub review_rate: f64,
    /// How often each human score met each machine score.
    pub confusions: Vec<ScorePair>,
    pub flags: Vec<Flag>,
    /// The distance between neighbouring scores. This and what follows are null or empty for a scorer of format 1.
    pub step: Option<f64>,
    pub intervals: Option<AgreementIntervals>,
    /// What the number of words alone would reach.
    pub length_only_qwk: Option<f64>,
    /// The essays that are the same, or nearly, as an earlier one.
    pub duplicates: Option<usize>,
    #[serde(default)]
    pub traits: Vec<TraitAgreement>,
    #[serde(default)]
    pub learning_curve: Vec<LearningPoint>,
    #[serde(default)]
    pub review_curve: Vec<ReviewPoint>,
    /// The 0th to the 100th, on the held-out essays.
    #[serde(default)]
    pub confidence_percentiles: Vec<f64>,
    /// What rating ten more essays can be expected to add to the agreement (QWK).
    pub gain_from_ten_more: Option<f64>,
}

/// The report in plain words.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScorerVerdict {
    pub level: Readiness,
    pub summary: String,
    /// What to do next.
    pub next: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Readiness {
    Ready,
    /// Usable if people check its scores.
    WithReview,
    NotReady,
    /// Fitted by an earlier release.
    Refit,
}

impl ScorerVerdict {
    fn of_format_1() -> Self {
        let summary = "An earlier release fitted this scorer. It gives no confidence or interval.";
        Self {
            level: Readiness::Refit,
            summary: summary.to_owned(),
            next: vec!["Refit it on the same essays.".to_owned()],
        }
    }
}

/// At 95%, from resampling the essays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgreementIntervals {
    pub qwk: Option<[f64; 2]>,
    pub exact: Option<[f64; 2]>,
    pub adjacent: Option<[f64; 2]>,
    pub r: Option<[f64; 2]>,
    pub smd: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TraitAgreement {
    pub name: String,
    pub essays: usize,
    pub scale: [f64; 2],
    pub agreement: Agreement,
    pub qwk_interval: Option<[f64; 2]>,
}

/// The agreement of scorers fitted on so many of the essays.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct LearningPoint {
    pub essays: usize,
    pub qwk: Option<f64>,
}

/// The agreement on the essays left to the machine, when people take the least confident share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReviewPoint {
    pub share_reviewed: f64,
    /// The least confidence among those left.
    pub confidence_below: f64,
    pub qwk: Option<f64>,
    pub exact: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroupFairness {
    pub group: String,
    pub n: usize,
    /// The group's mean of z(machine) - z(human), each standardised over all essays. Null if it is too small.
    pub dsm: Option<f64>,
    pub agreement: Option<Agreement>,
    pub qwk_interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScorePair {
    pub human: f64,
    pub machine: f64,
    pub n: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Flag {
    pub code: String,
    pub group: Option<String>,
    pub detail: String,
}

impl Validation {
    /// As [`super::Scorer::is_outdated`], without opening the scorer.
    pub fn is_of_earlier_release(&self) -> bool {
        self.gain_from_ten_more.is_none()
    }

    /// Blanks the figures of groups smaller than `smallest`.
    pub fn suppress(&mut self, smallest: usize) {
        for small in self.groups.iter_mut().filter(|group| group.n < smallest) {
            small.dsm = None;
            small.agreement = None;
            small.qwk_interval = None;
            self.flags.retain(|flag| flag.group.as_ref() != Some(&small.group));
        }
    }
}
