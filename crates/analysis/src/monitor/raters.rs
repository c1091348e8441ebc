//! Each rater against the others. The machine links raters who never scored the same essay.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use super::{FEWEST, Finding, Period, RECENT, Verdict, is_beyond_chance};
use learn::statistics::{self, Agreement};

/// In standard deviations of the ratings.
const LARGEST_SEVERITY: f64 = 0.3;
const LEAST_KAPPA: f64 = 0.5;
const ROUNDS: usize = 200;

/// One rating.
pub struct Judged {
    /// The same for ratings of one essay.
    pub essay: i64,
    pub rater: String,
    pub score: f64,
    pub rated_at: DateTime<Utc>,
    pub machine: Option<f64>,
}

#[derive(Serialize, ToSchema)]
pub struct RatersCheck {
    #[serde(flatten)]
    pub finding: Finding,
    items: Vec<RaterCheck>,
}

#[derive(Serialize, ToSchema)]
struct RaterCheck {
    rater: String,
    #[serde(flatten)]
    finding: Finding,
    /// How many of the ratings that were read are this rater's.
    essays: usize,
    /// The newest of them that another rater or the machine scored too.
    n: usize,
    /// In points below the middle rater. A lenient rater's is negative.
    severity: Option<f64>,
    /// With the mean of the others, less their own severity.
    agreement: Option<Agreement>,
    /// Whether `agreement` counts the machine, because too few essays had a second rater.
    with_machine: bool,
    periods: Vec<RaterPeriod>,
}

#[derive(Serialize, ToSchema)]
struct RaterPeriod {
    start: NaiveDate,
    n: usize,
    severity: f64,
}

/// A rater's name, or `None` for the machine.
type Judge<'a> = Option<&'a str>;
type Panels<'a> = BTreeMap<i64, Vec<(Judge<'a>, f64)>>;

/// A rating beside what the essay's other judges say, each less their own severity.
struct Compared {
    rated_at: DateTime<Utc>,
    own: f64,
    all_others: f64,
    other_people: Option<f64>,
}

impl RatersCheck {
    /// `ratings` are newest first.
    pub fn new(ratings: &[Judged], period: Period) -> Self {
        let mut panels = Panels::new();
        let mut by_rater = BTreeMap::<&str, Vec<&Judged>>::new();
        for rating in ratings {
            let machine = || Vec::from_iter(rating.machine.map(|score| (None, score)));
            panels.entry(rating.essay).or_insert_with(machine).push((Some(rating.rater.as_str()), rating.score));
            by_rater.entry(&rating.rater).or_default().push(rating);
        }
        // With one rater, nothing shows whether the rater or the machine is off.
        panels.retain(|_, panel| panel.len() > 1 && by_rater.len() > 1);
        let leniencies = leniencies(&panels);
        let spread = statistics::deviation(&ratings.iter().map(|rating| rating.score).collect::<Vec<_>>());
        let check = |(rater, own): (&str, Vec<&Judged>)| {
            let compared: Vec<_> = own.iter().filter_map(|rating| compare(rating, &panels, &leniencies)).collect();
            RaterCheck::new(rater, own.len(), &compared, spread, period)
        };
        let items: Vec<_> = by_rater.into_iter().map(check).collect();
        let count = |verdict| items.iter().filter(|item| item.finding.verdict == verdict).count();
        let finding = match (count(Verdict::Warning), count(Verdict::Ok)) {
            (0, 0) => Verdict::Unknown.because("No rater has enough essays that can be compared with another's."),
            (0, sound) => Verdict::Ok.because(format!("No rater stands out among the {sound} that can be compared.")),
            (1, _) => Verdict::Warning.because("One rater scores unlike the others."),
            (unlike, _) => Verdict::Warning.because(format!("{unlike} raters score unlike the others.")),
        };
        Self { finding, items }
    }
}

/// Fits score = essay + judge by least squares, so that a rater who was given weak essays does not look harsh.
fn leniencies<'a>(panels: &Panels<'a>) -> BTreeMap<Judge<'a>, f64> {
    let mut leniencies: BTreeMap<_, _> = panels.values().flatten().map(|(judge, _)| (*judge, 0.0)).collect();
    let mut residuals = BTreeMap::<Judge, Vec<f64>>::new();
    for _ in 0..ROUNDS {
        residuals.values_mut().for_each(Vec::clear);
        for panel in panels.values() {
            let worth = panel.iter().map(|(judge, score)| score - leniencies[judge]).sum::<f64>() / panel.len() as f64;
            for (judge, score) in panel {
                residuals.entry(*judge).or_default().push(score - worth);
            }
        }
        let next: BTreeMap<_, _> = residuals.iter().map(|(judge, own)| (*judge, statistics::mean(own))).collect();
        let is_settled = next.iter().all(|(judge, leniency)| (leniency - leniencies[judge]).abs() < 1e-5);
        leniencies = next;
        if is_settled {
            break;
        }
    }
    // From the median, so that one harsh rater does not make the rest look lenient. Between two, the machine decides.
    let is_seasoned = |judge: &&Judge| residuals[*judge].len() >= FEWEST;
    let mut voters: Vec<_> = leniencies.keys().filter(is_seasoned).collect();
    if voters.len() > 3 {
        voters.retain(|judge| judge.is_some());
    } else if voters.is_empty() {
        voters = leniencies.keys().collect();
    }
    let votes: Vec<_> = voters.into_iter().map(|judge| leniencies[judge]).collect();
    let middle = statistics::quantile(&votes, 0.5).unwrap_or(0.0);
    leniencies.into_iter().map(|(judge, leniency)| (judge, leniency - middle)).collect()
}

fn compare(rating: &Judged, panels: &Panels, leniencies: &BTreeMap<Judge, f64>) -> Option<Compared> {
    let panel = panels.get(&rating.essay)?;
    let mean_of_others = |with_machine: bool| {
        let others = panel.iter().filter(|(judge, _)| judge.map_or(with_machine, |name| name != rating.rater));
        let scores: Vec<_> = others.map(|(judge, score)| score - leniencies[judge]).collect();
        (!scores.is_empty()).then(|| statistics::mean(&scores))
    };
    Some(Compared {
        rated_at: rating.rated_at,
        own: rating.score,
        all_others: mean_of_others(true)?,
        other_people: mean_of_others(false),
    })
}

impl RaterCheck {
    fn new(rater: &str, essays: usize, compared: &[Compared], spread: f64, period: Period) -> Self {
        let recent = &compared[..compared.len().min(RECENT)];
        let n = recent.len();
        let shortfalls: Vec<_> = recent.iter().map(Compared::shortfall).collect();
        let severity = (n > 0).then(|| statistics::mean(&shortfalls));
        let shared = recent.iter().filter(|rating| rating.other_people.is_some()).count();
        let with_machine = shared < FEWEST.min(n);
        let pair =
            |rating: &Compared| Some((if with_machine { rating.all_others } else { rating.other_people? }, rating.own));
        let (others, own): (Vec<_>, Vec<_>) = recent.iter().filter_map(pair).unzip();
        let finding = match severity.filter(|_| n >= FEWEST) {
            None => Verdict::Unknown.because(format!(
                "{n} of their essays can be compared with other raters', and a verdict needs {FEWEST}."
            )),
            Some(severity) if severity.abs() > LARGEST_SEVERITY * spread && is_beyond_chance(&shortfalls) => {
                let side = if severity > 0.0 { "harsher" } else { "more lenient" };
                Verdict::Warning
                    .because(format!("{:.2} points {side} than the middle rater, on {n} essays.", severity.abs()))
            }
            Some(_) if super::kappa_interval(&others, &own).is_some_and(|[_, at_best]| at_best < LEAST_KAPPA) => {
                Verdict::Warning
                    .because(format!("Their scores have little to do with the others', on {} essays.", own.len()))
            }
            Some(_) => Verdict::Ok.because(format!("In line with the others, on {n} essays.")),
        };
        let in_period = |(start, own): (_, Vec<&Compared>)| {
            let shortfalls: Vec<_> = own.into_iter().map(Compared::shortfall).collect();
            RaterPeriod { start, n: shortfalls.len(), severity: statistics::mean(&shortfalls) }
        };
        Self {
            rater: rater.to_owned(),
            finding,
            essays,
            n,
            severity,
            agreement: (n > 0).then(|| Agreement::new(&others, &own, &others)),
            with_machine,
            periods: period.group(compared, |rating| rating.rated_at).into_iter().map(in_period).collect(),
        }
    }
}

impl Compared {
    fn shortfall(&self) -> f64 {
        self.all_others - self.own
    }
}
