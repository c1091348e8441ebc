//! Agreement between two sets of scores, by RSMTool's definitions.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{deviation, finite, mean, pearson, scatter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Agreement {
    pub n: usize,
    /// The share of equal scores, after rounding.
    pub exact: f64,
    /// The share within one point.
    pub adjacent: f64,
    pub r: Option<f64>,
    pub qwk: Option<f64>,
    /// The difference of the means, over the standard deviation of the first scores in the whole sample.
    pub smd: Option<f64>,
}

impl Agreement {
    /// `whole` is the human scores of the whole sample, of which `human` may be one group's. None is empty.
    pub fn new(human: &[f64], machine: &[f64], whole: &[f64]) -> Self {
        let within = |points: f64| {
            human.iter().zip(machine).filter(|(a, b)| (a.round() - b.round()).abs() <= points).count() as f64
                / human.len() as f64
        };
        Self {
            n: human.len(),
            exact: within(0.0),
            adjacent: within(1.0),
            r: pearson(human, machine),
            qwk: quadratic_weighted_kappa(human, machine),
            smd: finite((mean(machine) - mean(human)) / deviation(whole)),
        }
    }
}

/// Distances are differences of scores, so a score that nobody was given still counts as a step.
pub fn quadratic_weighted_kappa(a: &[f64], b: &[f64]) -> Option<f64> {
    let observed: f64 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    finite(1.0 - observed / (scatter(a) + scatter(b) + a.len() as f64 * (mean(a) - mean(b)).powi(2)))
}

/// The proportional reduction in mean squared error for the true score, from essays with two ratings.
pub fn prmse(first: &[f64], second: &[f64], machine: &[f64]) -> Option<f64> {
    let n = first.len() as f64;
    let rater_error = first.iter().zip(second).map(|(a, b)| (a - b).powi(2)).sum::<f64>() / (2.0 * n);
    let averages: Vec<_> = first.iter().zip(second).map(|(a, b)| (a + b) / 2.0).collect();
    let true_variance = Some(scatter(&averages) / (n - 1.0) - rater_error / 2.0).filter(|variance| *variance > 0.0)?;
    let error = averages.iter().zip(machine).map(|(human, machine)| (human - machine).powi(2)).sum::<f64>() / n;
    finite(1.0 - (error - rater_error / 2.0) / true_variance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kappa_takes_distances_from_the_scale() {
        assert!((quadratic_weighted_kappa(&[1.0, 2.0, 5.0], &[1.0, 2.0, 2.0]).unwrap() - 0.2703).abs() < 5e-5);
    }

    #[test]
    fn a_groups_bias_is_over_the_whole_samples_deviation() {
        let smd = Agreement::new(&[3.0, 3.0], &[4.0, 4.0], &[3.0, 3.0, 1.0, 5.0]).smd.unwrap();
        assert!((smd - (3.0f64 / 8.0).sqrt()).abs() < 1e-12);
    }

    #[test]
    fn prmse_discounts_the_raters_own_error() {
        // Rater error 1/4, true variance 17/6 - 1/8, and a squared error of 3/8 against the raters' mean.
        let found = prmse(&[1.0, 2.0, 4.0, 5.0], &[1.0, 3.0, 3.0, 5.0], &[2.0, 2.0, 4.0, 5.0]).unwrap();
        assert!((found - (1.0 - 0.25 / (8.5 / 3.0 - 0.125))).abs() < 1e-12, "{found}");
    }
}
