//! The trend analysis of a one-way ANOVA over score levels, as SPSS prints it.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};
use utoipa::ToSchema;

use super::{FTest, co_scatter, deviation, finite, mean, scatter};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Level {
    pub score: f64,
    pub n: usize,
    /// Null where the cell is suppressed.
    pub mean: Option<f64>,
    /// The mean's 95% confidence interval; null for a single essay.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trend {
    pub n: usize,
    pub levels: Vec<Level>,
    /// The change in the measure for one score point.
    pub slope: Option<f64>,
    pub weighted_linear: Option<FTest>,
    pub unweighted_linear: Option<FTest>,
    pub deviation_from_linearity: Option<FTest>,
    pub omnibus: Option<FTest>,
    /// Why the tests are null.
    pub reason: Option<String>,
}

impl Trend {
    /// `points` are score levels with values, in any order.
    pub fn new(points: &[(f64, f64)]) -> Self {
        let (scores, values) = sorted(points);
        let mut end = 0;
        let cells: Vec<(f64, &[f64])> = (scores.chunk_by(|a, b| a == b))
            .map(|level| {
                end += level.len();
                (level[0], &values[end - level.len()..end])
            })
            .collect();
        let n = values.len();
        let k = cells.len();
        let within: f64 = cells.iter().map(|(_, values)| scatter(values)).sum();
        let reason = match k {
            0 => Some("no essay has both a score and this measure"),
            1 => Some("all essays have the same score"),
            _ if n == k => Some("no score has more than one essay"),
            _ if within == 0.0 => Some("the measure does not vary within any score"),
            _ => None,
        };
        let test = |effect: f64, df: usize| reason.is_none().then(|| FTest::new(effect, df, within, n - k)).flatten();
        let weighted = co_scatter(&scores, &values).powi(2) / scatter(&scores);
        let between = scatter(&values) - within;
        Self {
            n,
            levels: cells.iter().map(|&(score, values)| level(score, values)).collect(),
            slope: finite(co_scatter(&scores, &values) / scatter(&scores)),
            weighted_linear: test(weighted, 1),
            unweighted_linear: test(unweighted_sum_of_squares(&cells), 1),
            deviation_from_linearity: test(between - weighted, k.saturating_sub(2)),
            omnibus: test(between, k.saturating_sub(1)),
            reason: reason.map(str::to_owned),
        }
    }
}

/// Sorting makes every sum independent of the order of the rows.
fn sorted(points: &[(f64, f64)]) -> (Vec<f64>, Vec<f64>) {
    let mut points = points.to_vec();
    points.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    points.into_iter().unzip()
}

fn unweighted_sum_of_squares(cells: &[(f64, &[f64])]) -> f64 {
    let centre = cells.iter().map(|(score, _)| score).sum::<f64>() / cells.len() as f64;
    let contrast: f64 = cells.iter().map(|(score, values)| (score - centre) * mean(values)).sum();
    contrast.powi(2) / cells.iter().map(|(score, values)| (score - centre).powi(2) / values.len() as f64).sum::<f64>()
}

fn level(score: f64, values: &[f64]) -> Level {
    let n = values.len();
    let centre = mean(values);
    let half =
        StudentsT::new(0.0, 1.0, (n - 1) as f64).map(|t| t.inverse_cdf(0.975) * deviation(values) / (n as f64).sqrt());
    Level { score, n, mean: Some(centre), interval: half.ok().map(|half| [centre - half, centre + half]) }
}

/// The group-by-score interaction of a regression: whether separate slopes fit better than a common one.
/// Groups with a single score have no slope and are left out.
pub fn slopes_differ(groups: &[Vec<(f64, f64)>]) -> Option<FTest> {
    let groups: Vec<_> =
        groups.iter().map(|points| sorted(points)).filter(|(scores, _)| scatter(scores) > 0.0).collect();
    let total = |part: &dyn Fn(&[f64], &[f64]) -> f64| groups.iter().map(|(x, y)| part(x, y)).sum::<f64>();
    let separate = total(&|x, y| co_scatter(x, y).powi(2) / scatter(x));
    let common = total(&co_scatter).powi(2) / total(&|x, _| scatter(x));
    let spread = total(&|_, y| scatter(y));
    let error = Some(spread - separate).filter(|error| *error > 1e-12 * spread)?;
    let n: usize = groups.iter().map(|(scores, _)| scores.len()).sum();
    FTest::new(separate - common, groups.len().checked_sub(1)?, error, n - 2 * groups.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(levels: &[&[f64]]) -> Vec<(f64, f64)> {
        levels
            .iter()
            .zip(1..)
            .flat_map(|(values, score)| values.iter().map(move |&value| (f64::from(score), value)))
            .collect()
    }

    #[test]
    fn has_the_worked_values() {
        let trend = Trend::new(&points(&[&[1.0, 2.0, 3.0, 2.0, 2.0], &[3.0, 5.0], &[3.0, 4.0, 5.0], &[8.0, 10.0]]));
        for (test, expected) in [
            (trend.weighted_linear, [57.446_809, 6.428_186e-5, 0.877_763]),
            (trend.unweighted_linear, [61.822_430, 4.945_181e-5, 0.885_424]),
            (trend.deviation_from_linearity, [6.276_596, 0.022_953, 0.610_766]),
            (trend.omnibus, [23.333_333, 2.608_996e-4, 0.897_436]),
        ] {
            let FTest { f, p, partial_eta_squared, .. } = test.unwrap();
            assert!(
                [f, p, partial_eta_squared]
                    .iter()
                    .zip(expected)
                    .all(|(found, right)| (found / right - 1.0).abs() < 3e-5)
            );
        }
    }

    #[test]
    fn tiny_and_constant_groups_get_a_reason_in_any_order() {
        for levels in [&[&[0.4][..]][..], &[&[0.1, 0.1, 0.1], &[0.7, 0.7], &[0.3, 0.3]], &[]] {
            let mut points = points(levels);
            let trend = Trend::new(&points);
            assert!(trend.reason.is_some() && trend.weighted_linear.is_none() && trend.omnibus.is_none());
            points.reverse();
            assert_eq!(Trend::new(&points), trend);
        }
    }

    #[test]
    fn tests_the_difference_of_slopes() {
        let rising = points(&[&[0.0, 2.0], &[4.0, 6.0]]);
        let flat = points(&[&[0.0, 2.0], &[0.0, 2.0]]);
        // The interaction's sum of squares is 8, against an error of 8 on 4 degrees of freedom.
        assert_eq!(slopes_differ(&[rising.clone(), flat]).map(|test| (test.f, test.df)), Some((4.0, [1, 4])));
        assert_eq!(slopes_differ(&[rising]), None);
    }
}
