//! The machine against people, on essays that were drawn at random and that the scorer had not seen.

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{FEWEST, Finding, Period, RECENT, Verdict, is_beyond_chance, lacks_scorer};
use learn::statistics::{self, Agreement};

// The bounds that are customary in automated scoring.
const LEAST_KAPPA: f64 = 0.7;
const LARGEST_FALL: f64 = 0.1;
const LARGEST_BIAS: f64 = 0.15;

pub struct Audited {
    pub submitted_at: DateTime<Utc>,
    pub scorer: i32,
    pub machine: f64,
    pub human: f64,
}

#[derive(Serialize, ToSchema)]
pub struct MachineCheck {
    #[serde(flatten)]
    pub finding: Finding,
    /// The live scorer's newest audit essays that people have scored.
    n: usize,
    /// Its audit essays that still lack a score.
    waiting: usize,
    agreement: Option<Agreement>,
    /// The 95% interval of the agreement's `qwk`.
    qwk_interval: Option<Vec<f64>>,
    /// What cross-validation found when the scorer was fitted.
    fitted_qwk: Option<f64>,
    /// By `submitted_at`, with whichever scorer was live.
    periods: Vec<MachinePeriod>,
}

#[derive(Serialize, ToSchema)]
struct MachinePeriod {
    start: NaiveDate,
    n: usize,
    agreement: Agreement,
}

impl MachineCheck {
    /// `audited` is newest first, and `live` the scorer's version with its kappa when it was fitted.
    pub fn new(audited: &[Audited], waiting: usize, live: Option<(i32, Option<f64>)>, period: Period) -> Self {
        let in_period = |(start, own): (_, Vec<&Audited>)| {
            let (human, machine) = scores(&own);
            MachinePeriod { start, n: own.len(), agreement: Agreement::new(&human, &machine, &human) }
        };
        let is_live = |essay: &&Audited| live.is_some_and(|(version, _)| version == essay.scorer);
        let (human, machine) = scores(&audited.iter().filter(is_live).take(RECENT).collect::<Vec<_>>());
        let has_any = !human.is_empty();
        let mut check = Self {
            finding: lacks_scorer(),
            n: human.len(),
            waiting,
            agreement: has_any.then(|| Agreement::new(&human, &machine, &human)),
            qwk_interval: has_any.then(|| super::kappa_interval(&human, &machine)).flatten().map(Vec::from),
            fitted_qwk: live.and_then(|(_, kappa)| kappa),
            periods: period.group(audited, |essay| essay.submitted_at).into_iter().map(in_period).collect(),
        };
        if live.is_some() {
            check.finding = check.judge(&human, &machine);
        }
        if check.n >= FEWEST && 4 * waiting > check.n {
            check.finding.detail +=
                &format!(" Another {waiting} still wait for a rater, and doubtful essays tend to be rated first.");
        }
        check
    }

    fn judge(&self, human: &[f64], machine: &[f64]) -> Finding {
        let n = self.n;
        if n < FEWEST {
            let detail = format!("People have scored {n} of this scorer's audit essays, and a verdict needs {FEWEST}.");
            return Verdict::Unknown.because(detail);
        }
        let differences: Vec<_> = machine.iter().zip(human).map(|(machine, human)| machine - human).collect();
        let bias = statistics::mean(&differences);
        if bias.abs() > LARGEST_BIAS * statistics::deviation(human) && is_beyond_chance(&differences) {
            let side = if bias > 0.0 { "higher" } else { "lower" };
            return Verdict::Warning.because(format!(
                "On {n} audit essays the machine scores {:.2} points {side} than people do. Fit the scorer again.",
                bias.abs()
            ));
        }
        let Some(kappa) = self.agreement.as_ref().and_then(|agreement| agreement.qwk) else {
            return Verdict::Unknown.because(format!("All {n} audit essays have the same score, which shows little."));
        };
        let wanted = self.fitted_qwk.map_or(LEAST_KAPPA, |fitted| LEAST_KAPPA.max(fitted - LARGEST_FALL));
        let at_best = self.qwk_interval.as_ref().map_or(kappa, |interval| interval[1]);
        let found = format!("On {n} audit essays the machine's agreement with people is {kappa:.2}");
        if at_best < wanted {
            let advice = "Have people score more of the essays, and fit the scorer again.";
            Verdict::Warning.because(format!("{found}, clearly under the {wanted:.2} that it should reach. {advice}"))
        } else if kappa < wanted {
            Verdict::Unknown
                .because(format!("{found}, under the {wanted:.2} that it should reach, but that may be chance."))
        } else {
            Verdict::Ok.because(format!("{found}, where 1 is perfect and {wanted:.2} is enough."))
        }
    }
}

/// The people's and the machine's.
fn scores(essays: &[&Audited]) -> (Vec<f64>, Vec<f64>) {
    essays.iter().map(|essay| (essay.human, essay.machine)).unzip()
}
