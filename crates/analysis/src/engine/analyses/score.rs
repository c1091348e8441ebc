//! The section `predicted_score`.

use crate::advisories::AdvisoryCode;
use crate::engine::{Analysis, Column, ExportNames, Output, Task};
use crate::score::{Contribution, PredictedScore, Prediction};
use crate::subject::Subject;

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
        if scorer.lacks_encoder() || task.prompt.is_some_and(|prompt| prompt.lacks_encoder()) {
            let detail = "There is no score, since this scorer or its prompt was not given the encoder.";
            return output.advisories.add(AdvisoryCode::NeedsReview, detail);
        }
        let Prediction { score, contributions, padding } = scorer.predict(subject);
        output.advisories.extend(&padding.advisories);
        if score.needs_review {
            let reasons: Vec<_> = score.concerns.iter().map(|concern| concern.describe()).collect();
            let detail = format!("A person should read this essay: {}.", reasons.join("; "));
            output.advisories.add(AdvisoryCode::NeedsReview, detail);
        }
        if task.prompt.is_some_and(|prompt| scorer.prompt != prompt.fingerprint) {
            let detail = "The scorer was fitted on another version of this prompt; fit it again.";
            output.advisories.add(AdvisoryCode::ScorerOutdated, detail);
        }
        if scorer.is_outdated() {
            let detail = "An earlier release fitted the scorer, on features that have changed; fit it again.";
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
