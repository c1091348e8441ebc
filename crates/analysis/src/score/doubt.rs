//! How far a rater's score may lie from the machine's.

use serde::{Deserialize, Serialize};

use super::scale::Scale;
use learn::statistics::rounded;

/// Four fifths of a logistic distribution lie within ln 9 spreads of its middle.
const REACH: f64 = 2.197;
/// The spread of the logistic distribution that is most like a normal one with a deviation of 1.
pub const SPREAD_PER_DEVIATION: f64 = 0.57;
/// The deviation, in steps, that rounding adds.
pub const ROUNDING: f64 = 0.289;

/// A rater's impression has a logistic distribution about `centre + slope * (raw - centre)`, and she gives the
/// nearest score. Format 2 stored it, so its fields are fixed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Doubt {
    pub centre: f64,
    pub slope: f64,
    pub spread: f64,
}

impl Doubt {
    fn expected(&self, raw: f64) -> f64 {
        self.centre + self.slope * (raw - self.centre)
    }

    /// That a rater gives the rounded score.
    pub fn confidence(&self, scale: &Scale, (raw, value): (f64, f64)) -> f64 {
        let below = |border: f64| 1.0 / (1.0 + ((self.expected(raw) - border) / self.spread).exp());
        let [lowest, highest] = scale.range;
        let under = if value <= lowest { 0.0 } else { below(value - scale.step / 2.0) };
        let up_to = if value >= highest { 1.0 } else { below(value + scale.step / 2.0) };
        rounded(up_to - under, 3).clamp(0.001, 0.999)
    }

    /// It holds a rater's score four times in five, and always the rounded one.
    pub fn interval(&self, scale: &Scale, (raw, value): (f64, f64)) -> [f64; 2] {
        let reach = REACH * self.spread.hypot(SPREAD_PER_DEVIATION * ROUNDING * scale.step);
        let [low, high] = [-reach, reach].map(|reach| rounded(self.expected(raw) + reach, 3));
        [low.max(scale.range[0]).min(value), high.min(scale.range[1]).max(value)]
    }

    /// For scores that [`Scale::onto`] moved to `range`.
    pub fn moved(self, from: &Scale, range: [f64; 2]) -> Self {
        let factor = from.factor_to(range);
        Self { centre: range[0] + factor * (self.centre - from.range[0]), spread: factor * self.spread, ..self }
    }

    pub fn is_sound(self) -> bool {
        self.centre.is_finite() && self.slope.is_finite() && self.spread > 0.0
    }
}
