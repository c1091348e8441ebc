//! How a prompt's ratings become a score, and which of its essays go to a person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Invalid;

const MOST_TEACHING_ESSAYS: u32 = 200;
const LONGEST_CLAIM_SECONDS: u32 = 7 * 24 * 3600;

/// The latest version's rule holds for the essays of all versions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ReviewRule {
    /// 1: the first rater's score is final. 2: the mean of the first two is.
    pub raters: u8,
    /// When two raters differ by more than this, a third decides.
    pub largest_gap: f64,
    /// Whether raters are shown neither the machine's score nor each other's.
    pub blind: bool,
    /// The share of machine-scored essays that is drawn at random for a person to score.
    pub audit_share: f64,
    /// About this share of machine-scored essays, the least confident, goes to a person.
    pub doubtful_share: f64,
    /// While there is no scorer, how many essays are to be graded for it to learn from.
    pub teaching_essays: u32,
    /// How long a claim lasts.
    pub claim_seconds: u32,
}

impl Default for ReviewRule {
    fn default() -> Self {
        Self {
            raters: 1,
            largest_gap: 1.0,
            blind: false,
            audit_share: 0.05,
            doubtful_share: 0.2,
            teaching_essays: 10,
            claim_seconds: 900,
        }
    }
}

/// The part of a rule that turns ratings into a score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deciding {
    pub raters: u8,
    pub largest_gap: f64,
}

impl Default for Deciding {
    fn default() -> Self {
        ReviewRule::default().deciding()
    }
}

impl ReviewRule {
    pub fn deciding(&self) -> Deciding {
        Deciding { raters: self.raters, largest_gap: self.largest_gap }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        let ranges = [
            ("raters", self.raters.into(), 1.0..=2.0),
            ("largest_gap", self.largest_gap, 0.0..=1e6),
            ("audit_share", self.audit_share, 0.0..=1.0),
            ("doubtful_share", self.doubtful_share, 0.0..=1.0),
            ("teaching_essays", self.teaching_essays.into(), 0.0..=MOST_TEACHING_ESSAYS.into()),
            ("claim_seconds", self.claim_seconds.into(), 1.0..=LONGEST_CLAIM_SECONDS.into()),
        ];
        match ranges.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((field, _, range)) => {
                let cause = format!("must lie between {} and {}", range.start(), range.end());
                Err(Invalid::new(format!("review.{field}"), cause))
            }
            None => Ok(()),
        }
    }
}
