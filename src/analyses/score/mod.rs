//! What a rater would give an essay. It reads the text alone: never a group or a first language.

mod blend;
mod doubt;
mod estimator;
mod file;
mod format_1;
mod guards;
pub mod padding;
mod prediction;
mod prior;
mod reading;
mod recipe;
mod scale;
mod scorer;
mod validation;

pub use blend::{Blend, Target};
pub use doubt::Doubt;
pub use estimator::{BENDS, Estimator, Inputs, MEMBERS, Members, Ridge, Shares};
pub use file::ScorerFile;
pub use guards::{Concern, Guards, Profile};
pub use padding::{SetAside, SetAsideReason};
pub use prediction::{Contribution, Factor, PredictedScore, TraitScore};
pub use prior::Prior;
pub use reading::{Encoding, Reader, Reading, scorer_features};
pub use recipe::ScorerRecipe;
pub use scale::Scale;
pub use scorer::Scorer;
pub use validation::{
    AgreementIntervals, Flag, GroupFairness, LearningPoint, Readiness, ReviewPoint, ScorePair, ScorerVerdict,
    TraitAgreement, Validation,
};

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
        if scorer.lacks_encoder() {
            let detail = "There is no score, since this scorer was not given its encoder.";
            return output.advisories.add(AdvisoryCode::NeedsReview, detail);
        }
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

    fn columns(names: &ExportNames) -> Vec<Column> {
        let mut columns = vec![
            Column::field("predicted_score", "value"),
            Column::field("predicted_raw", "raw"),
            Column::field("scorer", "scorer"),
            Column::field("needs_review", "needs_review"),
            Column::field("predicted_provisional", "provisional"),
            Column::field("predicted_confidence", "confidence"),
            Column::new("predicted_low", |score| score["interval"][0].clone()),
            Column::new("predicted_high", |score| score["interval"][1].clone()),
            Column::field("predicted_set_aside", "set_aside"),
        ];
        for name in &names.traits {
            let header = format!("predicted_traits.{name}");
            let name = name.clone();
            columns.push(Column::new(header, move |score| score["traits"][&name]["value"].clone()));
        }
        columns
    }
}
