//! What a scorer says of itself: how its held-out predictions agreed with the raters.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::stats::Agreement;

/// From five folds that split no author. The machine's scores are the rounded ones that results carry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Validation {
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GroupFairness {
    pub group: String,
    pub n: usize,
    /// The machine's mean less the raters', over the human deviation of the whole sample. Null if suppressed.
    pub dsm: Option<f64>,
    pub agreement: Option<Agreement>,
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
    /// Blanks the figures of groups smaller than `smallest`.
    pub fn suppress(&mut self, smallest: usize) {
        for small in self.groups.iter_mut().filter(|group| group.n < smallest) {
            (small.dsm, small.agreement) = (None, None);
            self.flags.retain(|flag| flag.group.as_ref() != Some(&small.group));
        }
    }
}
