//! Whether there is a trend, and whether machine and rater agree. Undefined figures are `None`, never NaN.

mod agreement;
mod band;
mod trend;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, StudentsT};
use utoipa::ToSchema;

pub use agreement::{Agreement, bootstrap, dsm, kappa_interval, prmse, quadratic_weighted_kappa};
pub use band::Bands;
pub use trend::{Trend, slopes_differ};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct FTest {
    pub f: f64,
    pub df: [usize; 2],
    pub p: f64,
    pub partial_eta_squared: f64,
}

impl FTest {
    /// From the effect's and the error's sums of squares.
    fn new(effect: f64, effect_df: usize, error: f64, error_df: usize) -> Option<Self> {
        let distribution = FisherSnedecor::new(effect_df as f64, error_df as f64).ok()?;
        let effect = effect.max(0.0);
        let f = finite((effect / effect_df as f64) / (error / error_df as f64))?;
        Some(Self {
            f,
            df: [effect_df, error_df],
            p: distribution.sf(f),
            partial_eta_squared: effect / (effect + error),
        })
    }
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

pub fn rounded(value: f64, decimals: i32) -> f64 {
    let factor = 10f64.powi(decimals);
    (value * factor).round() / factor
}

/// The least and the greatest.
pub fn extremes(values: &[f64]) -> [f64; 2] {
    [values.iter().copied().fold(f64::MAX, f64::min), values.iter().copied().fold(f64::MIN, f64::max)]
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sum of squares about the mean; exactly 0 for equal values, whose mean may be off in its last bit.
fn scatter(values: &[f64]) -> f64 {
    let centre = mean(values);
    if values.iter().all(|value| *value == values[0]) {
        0.0
    } else {
        values.iter().map(|value| (value - centre).powi(2)).sum()
    }
}

fn co_scatter(xs: &[f64], ys: &[f64]) -> f64 {
    let x_mean = mean(xs);
    let y_mean = mean(ys);
    xs.iter().zip(ys).map(|(x, y)| (x - x_mean) * (y - y_mean)).sum()
}

/// The sample's standard deviation; 0 for fewer than two values.
pub fn deviation(values: &[f64]) -> f64 {
    (scatter(values) / (values.len().max(2) - 1) as f64).sqrt()
}

pub fn pearson(xs: &[f64], ys: &[f64]) -> Option<f64> {
    finite(co_scatter(xs, ys) / (scatter(xs) * scatter(ys)).sqrt()).map(|r| r.clamp(-1.0, 1.0))
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Correlation {
    pub r: f64,
    pub p: f64,
}

impl Correlation {
    pub fn of(xs: &[f64], ys: &[f64]) -> Option<Self> {
        Self::tested(pearson(xs, ys)?, xs.len().checked_sub(2)?)
    }

    /// The correlation with `held` held constant.
    pub fn partial(xs: &[f64], ys: &[f64], held: &[f64]) -> Option<Self> {
        let plain = pearson(xs, ys)?;
        let x = pearson(xs, held)?;
        let y = pearson(ys, held)?;
        let left = Some((1.0 - x * x) * (1.0 - y * y)).filter(|left| *left > 1e-12)?;
        Self::tested(((plain - x * y) / left.sqrt()).clamp(-1.0, 1.0), xs.len().checked_sub(3)?)
    }

    fn tested(r: f64, df: usize) -> Option<Self> {
        let distribution = StudentsT::new(0.0, 1.0, df as f64).ok()?;
        let t = finite(r.abs() * (df as f64 / (1.0 - r * r)).sqrt());
        Some(Self { r, p: t.map_or(0.0, |t| 2.0 * distribution.sf(t)) })
    }
}

/// The p of a chi-squared test with Yates' correction that two systems, each tried `total` times, are equally accurate.
pub fn yates(right: [usize; 2], total: usize) -> f64 {
    let total = total as f64;
    let difference = right[0].abs_diff(right[1]) as f64;
    let pooled = (right[0] + right[1]) as f64;
    let statistic = 2.0 * total * (difference - 1.0).max(0.0).powi(2) / (pooled * (2.0 * total - pooled));
    finite(statistic).and_then(|statistic| Some(ChiSquared::new(1.0).ok()?.sf(statistic))).unwrap_or(1.0)
}

/// Wilson's 95% interval for a proportion.
pub fn wilson(right: usize, total: usize) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let n = total.max(1) as f64;
    let share = right as f64 / total.max(1) as f64;
    let centre = share + Z * Z / (2.0 * n);
    let half = Z * (share * (1.0 - share) / n + (Z / (2.0 * n)).powi(2)).sqrt();
    [centre - half, centre + half].map(|end| (end / (1.0 + Z * Z / n)).clamp(0.0, 1.0))
}

/// The value below which `share` of the values lie.
pub fn quantile(values: &[f64], share: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get((share * sorted.len().checked_sub(1)? as f64).round() as usize).copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yates_has_scipys_value() {
        assert!((yates([80, 65], 100) - 0.026_619).abs() < 1e-5, "{}", yates([80, 65], 100));
        assert_eq!(yates([100, 100], 100), 1.0);
    }

    #[test]
    fn a_constant_has_no_correlation() {
        assert_eq!(Correlation::of(&[0.1, 0.1, 0.1], &[1.0, 2.0, 3.0]), None);
        assert_eq!(Correlation::of(&[], &[]), None);
    }
}
