//! Score levels that suit a scale: whole points from 1 to 6, and bands of ten from 0 to 100.

/// Scales of these lengths have a level for each point.
const BY_THE_POINT: std::ops::RangeInclusive<f64> = 2.0..=15.0;
const USUAL_LEVELS: f64 = 12.0;
const MOST_LEVELS: f64 = 200.0;

#[derive(Clone, Copy, Debug)]
pub struct Bands {
    pub width: f64,
    highest: f64,
}

impl Bands {
    /// For a declared scale, or else for the scores that were given. A `width` that makes too many levels is doubled.
    pub fn new(scale: Option<[f64; 2]>, scores: impl Iterator<Item = f64>, width: Option<f64>) -> Self {
        let observed = || scores.map(|score| [score; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [lowest, highest] = scale.or_else(observed).unwrap_or_default();
        let length = highest - lowest;
        // A few close scores on an open scale do not show that the scale is a fine one.
        let is_by_the_point = BY_THE_POINT.contains(&length) || (scale.is_none() && length < *BY_THE_POINT.start());
        let mut width = width.unwrap_or_else(|| if is_by_the_point { 1.0 } else { round_width(length) });
        while length / width > MOST_LEVELS {
            width *= 2.0;
        }
        Self { width, highest }
    }

    /// The lower end of the score's band. Full marks share the top band, where bands hold several points.
    pub fn level(&self, score: f64) -> f64 {
        // Without the allowance, 0.3 would fall just short of three tenths.
        let mut place = (score / self.width + 1e-9).floor();
        if self.width > 1.0 && place * self.width == self.highest {
            place -= 1.0;
        }
        (place * self.width * 1e6).round() / 1e6 + 0.0
    }
}

/// The least of 1, 2 and 5 times a power of ten that gives no more than the usual number of levels.
fn round_width(length: f64) -> f64 {
    let least = (length / USUAL_LEVELS).max(1e-6);
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|width| *width >= least).unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_falls_in_a_band_that_suits_its_scale() {
        for (scale, width, score, level) in [
            ([1.0, 6.0], None, 3.5, 3.0),
            ([1.0, 6.0], None, 6.0, 6.0),
            ([1.0, 6.0], Some(0.5), 3.5, 3.5),
            ([0.0, 100.0], None, 79.5, 70.0),
            ([0.0, 100.0], None, 100.0, 90.0),
            ([0.0, 30.0], None, 17.0, 15.0),
            ([0.0, 1.0], None, 0.3, 0.3),
            ([-3.0, 3.0], None, -0.5, -1.0),
        ] {
            assert_eq!(Bands::new(Some(scale), std::iter::empty(), width).level(score), level, "{score} of {scale:?}");
        }
    }
}
