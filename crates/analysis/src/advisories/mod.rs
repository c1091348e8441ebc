//! What a reader of the figures should know. `docs/how-it-works.md` lists the thresholds.

mod reading;
mod writing;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use reading::advise_on_reading;
pub use writing::{advise_on_writing, is_not_english};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Advisory {
    pub code: AdvisoryCode,
    pub detail: String,
}

/// The codes are stable; later releases may add more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdvisoryCode {
    TooShort,
    NoClauses,
    SourceHasNoClauses,
    NotEnglish,
    Scrambled,
    OffTopic,
    Copied,
    RestatesQuestion,
    SourcesSwapped,
    Repetitive,
    /// Only results of earlier releases have it.
    LanguageAbstained,
    NeedsReview,
    ScorerOutdated,
    HiddenText,
    UnsureLayout,
}

impl AdvisoryCode {
    pub fn name(self) -> String {
        serde_json::to_value(self).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
    }
}

/// A result's advisories, in the order of their codes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Advisories(Vec<Listed>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Listed {
    Known(Advisory),
    /// Stored by a later release, and passed on as it is.
    Later(serde_json::Value),
}

impl Advisories {
    /// Keeps the first of each code.
    pub fn add(&mut self, code: AdvisoryCode, detail: impl Into<String>) {
        if self.known().all(|known| known.code != code) {
            let goes_after =
                |listed: &Listed| matches!(listed, Listed::Known(known) if (known.code as u8) > (code as u8));
            let place = self.0.iter().position(goes_after).unwrap_or(self.0.len());
            self.0.insert(place, Listed::Known(Advisory { code, detail: detail.into() }));
        }
    }

    pub fn extend(&mut self, others: &Self) {
        others.known().for_each(|advisory| self.add(advisory.code, &advisory.detail));
    }

    pub fn known(&self) -> impl Iterator<Item = &Advisory> {
        self.0.iter().filter_map(|listed| match listed {
            Listed::Known(advisory) => Some(advisory),
            Listed::Later(_) => None,
        })
    }

    pub fn codes(&self) -> Vec<String> {
        let code = |listed: &Listed| match listed {
            Listed::Known(advisory) => Some(advisory.code.name()),
            Listed::Later(advisory) => advisory["code"].as_str().map(str::to_owned),
        };
        self.0.iter().filter_map(code).collect()
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}
