//! What a rater would give an essay. It reads the text alone: never a group or a first language.

mod file;
mod guards;
mod model;
mod recipe;
mod validation;

pub use file::ScorerFile;
pub use guards::{Concern, Guards, Profile};
pub use model::{Contribution, Factor, PredictedScore, QUALITY_WEIGHT, Regression, Scale, Scorer, wording_scale};
pub use recipe::ScorerRecipe;
pub use validation::{Flag, GroupFairness, ScorePair, Validation};

use super::{AdvisoryCode, Analysis, Column, ExportNames, Output, Task};
use crate::features::Subject;

pub struct ScorePrediction;

impl Analysis for ScorePrediction {
    const NAME: &'static str = "predicted_score";
    const VERSION: u32 = 1;
    type Figures = PredictedScore;
    type Evidence = Vec<Contribution>;

    fn applies(task: &Task) -> bool {
        task.scorer.is_some()
    }

    fn run(task: &Task, subject: &Subject, output: &mut Output<Self>) {
        let Some(scorer) = task.scorer else { return };
        let (score, contributions) = scorer.predict(subject);
        if score.needs_review {
            let reasons: Vec<_> = score.concerns.iter().map(|concern| concern.describe()).collect();
            let detail = format!("A person should read this essay: {}.", reasons.join("; "));
            output.advisories.add(AdvisoryCode::NeedsReview, detail);
        }
        if task.prompt.is_some_and(|prompt| scorer.prompt != prompt.fingerprint) {
            let detail = "The scorer was fitted on another version of this prompt; fit it again.";
            output.advisories.add(AdvisoryCode::ScorerOutdated, detail);
        }
        output.report(&score, &contributions);
    }

    fn columns(_: &ExportNames) -> Vec<Column> {
        vec![
            Column::field("predicted_score", "value"),
            Column::field("predicted_raw", "raw"),
            Column::field("scorer", "scorer"),
            Column::field("needs_review", "needs_review"),
        ]
    }
}
