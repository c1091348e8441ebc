//! How a prompt's ratings become a score, and which of its essays go to a person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Invalid, Rating, Score, TraitScores};

const MOST_TEACHING_ESSAYS: u32 = 200;
const LONGEST_CLAIM_SECONDS: u32 = 7 * 24 * 3600;
/// So that 0.4 and 0.1 are no more than 0.3 apart.
const ROUNDING_ERROR: f64 = 1e-9;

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
    /// While there is no scorer, how many essays are offered at a time for it to learn from.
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

/// What a rule makes of an essay's ratings.
#[derive(Debug, PartialEq)]
pub enum Ruling {
    Unrated,
    NeedsSecond,
    NeedsThird,
    Decided(Score, TraitScores),
}

impl ReviewRule {
    /// `ratings` are in the order in which their raters came.
    pub fn apply(&self, ratings: &[&Rating]) -> Ruling {
        let agree = |a: &Rating, b: &Rating| (a.score.0 - b.score.0).abs() <= self.largest_gap + ROUNDING_ERROR;
        match ratings {
            [] => Ruling::Unrated,
            [first, ..] if self.raters == 1 => mean_of(&[first]),
            [_] => Ruling::NeedsSecond,
            [first, second, ..] if agree(first, second) => mean_of(&[first, second]),
            [_, _] => Ruling::NeedsThird,
            [_, _, third, ..] => mean_of(&[third]),
        }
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

/// A trait counts only if each of these raters scored it.
fn mean_of(ratings: &[&Rating]) -> Ruling {
    let mean = |sum: f64| Score((sum / ratings.len() as f64 * 1e9).round() / 1e9);
    let trait_mean = |name: &String| {
        let scores = ratings.iter().map(|rating| Some(rating.traits.as_ref()?.get(name)?.0));
        Some((name.clone(), mean(scores.sum::<Option<f64>>()?)))
    };
    let traits = ratings[0].traits.iter().flat_map(TraitScores::keys).filter_map(trait_mean);
    Ruling::Decided(mean(ratings.iter().map(|rating| rating.score.0).sum()), traits.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rule_gives_a_score_or_says_what_it_lacks() {
        let decided = |score| Ruling::Decided(Score(score), TraitScores::default());
        for (raters, largest_gap, scores, expected) in [
            (1, 1.0, &[][..], Ruling::Unrated),
            (1, 1.0, &[2.0, 5.0], decided(2.0)),
            (2, 1.0, &[2.0], Ruling::NeedsSecond),
            (2, 1.0, &[2.0, 3.0, 5.0], decided(2.5)),
            (2, 1.0, &[2.0, 4.0], Ruling::NeedsThird),
            (2, 1.0, &[2.0, 4.0, 5.0, 1.0], decided(5.0)),
            (2, 0.3, &[0.4, 0.1], decided(0.25)),
        ] {
            let rating = |score: &f64| Rating { score: Score(*score), traits: None, comment: None };
            let ratings: Vec<_> = scores.iter().map(rating).collect();
            let rule = ReviewRule { raters, largest_gap, ..ReviewRule::default() };
            assert_eq!(rule.apply(&ratings.iter().collect::<Vec<_>>()), expected, "{scores:?}");
        }
    }
}
