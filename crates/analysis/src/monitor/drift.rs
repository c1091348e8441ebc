//! Whether new essays are still like those that the scorer was fitted on.
//!
//! A group of features adds nothing, on average, to the scores of the training essays. What it adds to new essays' is
//! therefore its drift, weighed by how much it matters.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{FEWEST, Finding, Period, STANDARD_ERRORS, Verdict, lacks_scorer};
use crate::engine::{EssayResult, ScorePrediction};
use crate::score::Validation;
use learn::statistics;

const SCORE: &str = "score";
/// What a scorer takes off or sets aside, which does not average 0.
const PENALTIES: [&str; 2] = ["concerns", "set_aside"];
/// In standard deviations of the scores.
const LARGEST_SHIFT: f64 = 0.25;

/// What the machine made of one essay.
#[derive(Clone)]
pub struct Predicted {
    pub submitted_at: DateTime<Utc>,
    /// The score, and the points that each group of features added.
    points: BTreeMap<String, f64>,
}

impl Predicted {
    /// `None` unless this scorer scored it.
    pub fn of(result: &EssayResult, scorer: i32) -> Option<Self> {
        let predicted = result.findings.get::<ScorePrediction>().filter(|predicted| predicted.scorer == scorer)?;
        let mut points = BTreeMap::from([(SCORE.to_owned(), predicted.value)]);
        for contribution in result.evidence.as_ref()?.get::<ScorePrediction>()? {
            let name = serde_json::to_value(contribution.factor).unwrap_or_default();
            if let Some(name) = name.as_str().filter(|name| !PENALTIES.contains(name)) {
                *points.entry(name.to_owned()).or_default() += f64::from(contribution.points);
            }
        }
        Some(Self { submitted_at: result.details.submitted_at?, points })
    }
}

#[derive(Serialize, ToSchema)]
pub struct DriftCheck {
    #[serde(flatten)]
    pub finding: Finding,
    /// The newest essays that the live scorer has scored.
    n: usize,
    /// The score first, then each group of features.
    measures: Vec<Shift>,
    /// Each from that period's newest essays.
    periods: Vec<DriftPeriod>,
}

#[derive(Serialize, ToSchema)]
struct Shift {
    name: String,
    verdict: Verdict,
    /// How far this has moved the mean score since the fit, in standard deviations of the scores then.
    shift: f64,
    /// The same on the prompt's scale.
    points: f64,
}

#[derive(Serialize, ToSchema)]
struct DriftPeriod {
    start: NaiveDate,
    n: usize,
    shifts: BTreeMap<String, f64>,
}

/// The machine's held-out scores of the training essays.
struct Baseline {
    essays: f64,
    mean: f64,
    deviation: f64,
}

impl DriftCheck {
    pub fn new(recent: &[Predicted], over_time: &[Predicted], fitted: Option<&Validation>, period: Period) -> Self {
        let n = recent.len();
        let without_figures = |finding| Self { finding, n, measures: Vec::new(), periods: Vec::new() };
        let Some(fitted) = fitted else { return without_figures(lacks_scorer()) };
        let Some(baseline) = Baseline::of(fitted) else {
            return without_figures(
                Verdict::Unknown.because("The scorer gave all its training essays the same score."),
            );
        };
        let measures = baseline.shifts(&recent.iter().collect::<Vec<_>>());
        let in_period = |(start, own): (_, Vec<&Predicted>)| {
            let shifts = baseline.shifts(&own).into_iter().map(|measure| (measure.name, measure.shift));
            DriftPeriod { start, n: own.len(), shifts: shifts.collect() }
        };
        let periods = period.group(over_time, |essay| essay.submitted_at).into_iter().map(in_period).collect();
        Self { finding: judge(n, &measures), n, measures, periods }
    }
}

fn judge(n: usize, measures: &[Shift]) -> Finding {
    if n < FEWEST {
        return Verdict::Unknown
            .because(format!("This scorer has scored {n} of the newest essays, and a verdict needs {FEWEST}."));
    }
    let describe = |measure: &Shift| {
        let side = if measure.points > 0.0 { "up" } else { "down" };
        format!("{} {side} {:.2} points", measure.name.replace('_', " "), measure.points.abs())
    };
    let moved: Vec<_> = measures.iter().filter(|measure| measure.verdict == Verdict::Warning).map(describe).collect();
    if moved.is_empty() {
        return Verdict::Ok.because(format!("The newest {n} essays are like those that the scorer learned from."));
    }
    Verdict::Warning.because(format!(
        "The newest {n} essays differ from those that the scorer learned from: {}. Have people score some of them.",
        moved.join(", ")
    ))
}

impl Baseline {
    fn of(fitted: &Validation) -> Option<Self> {
        let scores: Vec<_> =
            fitted.confusions.iter().flat_map(|pair| std::iter::repeat_n(pair.machine, pair.n)).collect();
        let deviation = Some(statistics::deviation(&scores)).filter(|deviation| *deviation > 0.0)?;
        Some(Self { essays: scores.len() as f64, mean: statistics::mean(&scores), deviation })
    }

    fn shifts(&self, essays: &[&Predicted]) -> Vec<Shift> {
        let mut names: Vec<_> = essays.iter().flat_map(|essay| essay.points.keys()).collect();
        names.sort_by_key(|name| (*name != SCORE, *name));
        names.dedup();
        let shift = |name: &String| {
            let values: Vec<_> = essays.iter().map(|essay| essay.points.get(name).copied().unwrap_or(0.0)).collect();
            let points = statistics::mean(&values) - if name == SCORE { self.mean } else { 0.0 };
            // The training essays were a sample too.
            let standard_error =
                statistics::deviation(&values) * (1.0 / values.len() as f64 + 1.0 / self.essays).sqrt();
            let shift = points / self.deviation;
            let verdict = if values.len() < FEWEST {
                Verdict::Unknown
            } else if shift.abs() > LARGEST_SHIFT && points.abs() > STANDARD_ERRORS * standard_error {
                Verdict::Warning
            } else {
                Verdict::Ok
            };
            Shift { name: name.clone(), verdict, shift, points }
        };
        names.into_iter().map(shift).collect()
    }
}
