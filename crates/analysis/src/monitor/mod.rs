//! Whether a prompt's scoring still works: the machine against people, each rater against the rest, and drift.
//!
//! A warning needs a fault that is both large enough to matter and too large for chance, since it may wake somebody.

mod drift;
mod machine;
mod raters;

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, Days, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use drift::{DriftCheck, Predicted};
pub use machine::{Audited, MachineCheck};
pub use raters::{Judged, RatersCheck};

/// A verdict rests on this many of the newest essays, so that a long good past hides no new fault.
pub const RECENT: usize = 200;
/// With fewer there is no verdict.
const FEWEST: usize = 20;
/// A difference of more standard errors than this is not taken for chance.
const STANDARD_ERRORS: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = MonitorVerdict)]
pub enum Verdict {
    Ok,
    /// There is too little to go on.
    Unknown,
    Warning,
}

impl Verdict {
    pub const ALL: [Self; 3] = [Self::Ok, Self::Unknown, Self::Warning];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Unknown => "unknown",
            Self::Warning => "warning",
        }
    }

    fn because(self, detail: impl Into<String>) -> Finding {
        Finding { verdict: self, detail: detail.into() }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = MonitorFinding)]
pub struct Finding {
    pub verdict: Verdict,
    /// In plain words.
    pub detail: String,
}

/// In UTC. A week starts on Monday.
#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day,
    #[default]
    Week,
    Month,
}

impl Period {
    pub fn start_of(self, moment: DateTime<Utc>) -> NaiveDate {
        let day = moment.date_naive();
        let days_in = match self {
            Self::Day => 0,
            Self::Week => day.weekday().num_days_from_monday(),
            Self::Month => day.day0(),
        };
        day - Days::new(days_in.into())
    }

    fn group<T>(self, items: &[T], moment: impl Fn(&T) -> DateTime<Utc>) -> BTreeMap<NaiveDate, Vec<&T>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for item in items {
            groups.entry(self.start_of(moment(item))).or_default().push(item);
        }
        groups
    }
}

/// Whether differences with this mean are too consistent for chance.
fn is_beyond_chance(differences: &[f64]) -> bool {
    let standard_error = learn::statistics::deviation(differences) / (differences.len() as f64).sqrt();
    learn::statistics::mean(differences).abs() > STANDARD_ERRORS * standard_error
}

fn lacks_scorer() -> Finding {
    Verdict::Unknown.because("The prompt has no scorer yet.")
}

/// The 95% interval, by Fisher's transformation.
fn kappa_interval(a: &[f64], b: &[f64]) -> Option<[f64; 2]> {
    let centre = learn::statistics::Agreement::new(a, b, a).qwk.filter(|_| a.len() > 3)?.atanh();
    let reach = 1.96 / (a.len() as f64 - 3.0).sqrt();
    Some([(centre - reach).tanh(), (centre + reach).tanh()])
}
