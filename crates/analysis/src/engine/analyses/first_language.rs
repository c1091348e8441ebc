//! The section `native_language`.

use serde_json::Value;

use crate::advisories::{AdvisoryCode, is_not_english};
use crate::engine::{Analysis, Column, ExportNames, Output, Task};
use crate::first_language::{Abstention, LanguageEvidence, NativeLanguage};
use crate::subject::Subject;

pub struct FirstLanguage;

impl Analysis for FirstLanguage {
    const NAME: &'static str = "native_language";
    const VERSION: u32 = 1;
    type Figures = NativeLanguage;
    type Evidence = Vec<LanguageEvidence>;

    fn applies(task: &Task) -> bool {
        task.model.is_some()
    }

    fn run(task: &Task, subject: &Subject, output: &mut Output<Self>) {
        let Some(model) = task.model else { return };
        let (mut prediction, evidence) = model.identify(subject, None, task.language_precision);
        if is_not_english(subject.signals()) {
            prediction.language = None;
            prediction.abstained = Some(Abstention::NotEnglish);
        }
        if let Some(reason) = prediction.abstained {
            let detail = format!("No first language is named: {}.", remedy(reason));
            output.advisories.add(AdvisoryCode::LanguageAbstained, detail);
        }
        output.report(&prediction, &evidence);
    }

    fn columns(_: &ExportNames) -> Vec<Column> {
        let language = |figures: &Value| match &figures["language"] {
            Value::Null if !figures.is_null() => "unknown".into(),
            language => language.clone(),
        };
        vec![
            Column::new("predicted_language", language),
            Column::field("language_abstained", "abstained"),
            Column::field("language_model", "model"),
            Column::field("language_model_version", "version"),
        ]
    }
}

fn remedy(reason: Abstention) -> &'static str {
    match reason {
        Abstention::TooShort => "the text is too short; send a longer one",
        Abstention::NotEnglish => "the text is not English; send one that is",
        Abstention::UnlikeTrainingText => {
            "the text is unlike those that the model learned from; train one on your own essays with `essaylens nli train` or POST /v1/models"
        }
        Abstention::OtherLanguage => "none of the model's languages fits it well, so the writer's may be another",
        Abstention::Unsure | Abstention::Unrecognised => {
            "no language stands out; a longer text, or a model trained on more essays, may tell"
        }
    }
}
