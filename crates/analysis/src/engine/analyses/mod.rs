//! What one essay shows. Each section of a result is a file, and one line in [`REGISTERED`].

mod columns;
mod first_language;
mod key_points;
mod registry;
mod score;
mod sources;

use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

pub use columns::{Column, ExportNames};
pub use first_language::FirstLanguage;
pub use key_points::KeyPointsMade;
pub use registry::{Output, Registered, Section};
pub use score::ScorePrediction;
pub use sources::SourceUse;

use crate::first_language::Model;
use crate::score::Scorer;
use crate::sources::Models;
use crate::subject::{Prompt, Subject};
use crate::watch::Watch;

/// In the order of a result's fields.
pub static REGISTERED: &[&dyn Registered] = &[&SourceUse, &KeyPointsMade, &FirstLanguage, &ScorePrediction];

/// One section of a result. How it is stored, exported and described follows from this.
pub trait Analysis: Sync + Sized {
    /// The section's field in a result and in its evidence.
    const NAME: &'static str;
    /// Goes up when a reader of the last version would misread the figures. Adding a field does not count.
    const VERSION: u32;
    type Figures: Serialize + DeserializeOwned + ToSchema;
    /// Offsets and no words, since it outlives the essay's text.
    type Evidence: Serialize + ToSchema;

    /// Whether the task has what this needs.
    fn applies(task: &Task) -> bool;

    /// Called only where it applies. Never fails: what cannot be measured is null, and an advisory says why.
    fn run(task: &Task, subject: &Subject, output: &mut Output<Self>);

    /// Its columns in a CSV export: unless it says otherwise, one for each field of the figures.
    fn columns(_names: &ExportNames) -> Vec<Column> {
        Column::for_each_field::<Self::Figures>(Self::NAME)
    }
}

/// Which analyses to run, and with what.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub prompt: Option<&'a Prompt>,
    pub similarity: bool,
    pub model: Option<&'a Model>,
    /// The probability that a first language needs to be named, in place of the model's own.
    pub language_precision: Option<f64>,
    pub scorer: Option<&'a Scorer>,
    /// Phrases to look for, for the review queue.
    pub watch: Option<&'a Watch>,
    pub models: &'a Models,
    /// False saves writing evidence that nobody will read.
    pub evidence: bool,
}

impl Default for Task<'_> {
    fn default() -> Self {
        Self {
            prompt: None,
            similarity: false,
            model: None,
            language_precision: None,
            scorer: None,
            watch: None,
            models: Models::bundled(),
            evidence: true,
        }
    }
}
