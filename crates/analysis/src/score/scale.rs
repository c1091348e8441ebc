//! From an estimate to a score that a rater could give.

use serde::{Deserialize, Serialize};

use learn::statistics::rounded;

/// Turns a regression's cautious estimates into scores with the raters' mean and spread.
/// Format 1 stored it, so its fields are fixed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scale {
    pub range: [f64; 2],
    pub step: f64,
    pub stretch: f64,
    pub shift: f64,
}

impl Scale {
    /// For estimates that are a share of the way up the range.
    pub const UNIT: Self = Self { range: [0.0, 1.0], step: 1.0, stretch: 1.0, shift: 0.0 };

    /// The raw score and the rounded one.
    pub fn place(&self, estimate: f32) -> (f64, f64) {
        let [lowest, highest] = self.range;
        // As RSMTool trims: just short of what would round off the scale.
        let margin = 0.4998 * self.step;
        let raw =
            rounded((self.shift + self.stretch * f64::from(estimate)).max(lowest - margin).min(highest + margin), 4);
        (raw, self.nearest(raw))
    }

    pub fn nearest(&self, raw: f64) -> f64 {
        rounded((raw / self.step).round() * self.step, 6).clamp(self.range[0], self.range[1])
    }

    /// Puts an essay as far along another range as it was along this one.
    pub fn onto(&self, range: [f64; 2]) -> Self {
        let factor = self.factor_to(range);
        let step = if range[1] - range[0] < 2.0 * self.step { self.step / 10.0 } else { self.step };
        Self { range, step, stretch: factor * self.stretch, shift: range[0] + factor * (self.shift - self.range[0]) }
    }

    /// How many points of another range one point of this is.
    pub fn factor_to(&self, range: [f64; 2]) -> f64 {
        (range[1] - range[0]) / (self.range[1] - self.range[0]).max(self.step)
    }

    pub fn is_sound(&self) -> bool {
        let [lowest, highest] = self.range;
        (-1e6..=highest).contains(&lowest) && highest <= 1e6 && (1e-6..=1e6).contains(&self.step)
    }
}
