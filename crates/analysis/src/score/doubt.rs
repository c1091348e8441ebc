//! How far a rater's score may lie from the machine's.

use serde::{Deserialize, Serialize};

use super::Scale;
use learn::statistics::rounded;

/// A rater's impression has a logistic distribution about `centre + slope * (machine - centre)`,
/// and she gives the nearest score.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Doubt {
    pub centre: f64,
    pub slope: f64,
    pub spread: f64,
    /// Half the width of the 80% interval.
    pub reach: f64,
}

impl Doubt {
    pub fn confidence(&self, scale: &Scale, estimate: f32, value: f64) -> f64 {
        rounded(self.probability(scale, estimate, value), 3).clamp(0.001, 0.999)
    }

    /// That a rater gives `score`.
    pub fn probability(&self, scale: &Scale, estimate: f32, score: f64) -> f64 {
        let expected = self.centre + self.slope * (scale.untrimmed(estimate) - self.centre);
        let below = |border: f64| 1.0 / (1.0 + ((expected - border) / self.spread).exp());
        let [lowest, highest] = scale.range;
        let under = if score <= lowest { 0.0 } else { below(score - scale.step / 2.0) };
        let up_to = if score >= highest { 1.0 } else { below(score + scale.step / 2.0) };
        up_to - under
    }

    /// It always holds the rounded score.
    pub fn interval(&self, scale: &Scale, raw: f64, value: f64) -> [f64; 2] {
        let [lowest, highest] = scale.range;
        [rounded(raw - self.reach, 3).max(lowest).min(value), rounded(raw + self.reach, 3).min(highest).max(value)]
    }

    /// For scores that [`Scale::onto`] moved to `range`.
    pub fn moved(self, from: &Scale, range: [f64; 2]) -> Self {
        if range == from.range {
            return self;
        }
        let factor = from.factor_to(range);
        let centre = range[0] + factor * (self.centre - from.range[0]);
        Self { centre, slope: self.slope, spread: factor * self.spread, reach: factor * self.reach }
    }

    pub fn is_sound(&self) -> bool {
        [self.centre, self.slope, self.reach].iter().all(|value| value.is_finite()) && self.spread > 0.0
    }
}
