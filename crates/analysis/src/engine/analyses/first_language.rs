//! The section `native_language`.

use serde_json::Value;

use crate::engine::{Analysis, Column, ExportNames, Output, Task};
use crate::first_language::{LanguageEvidence, NativeLanguage};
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
        let (prediction, evidence) = model.identify(subject, task.language_precision);
        output.report(&prediction, &evidence);
    }

    fn columns(names: &ExportNames) -> Vec<Column> {
        if !names.has_languages {
            return Vec::new();
        }
        let candidates = |figures: &Value| {
            let codes = figures["candidates"].as_array().into_iter().flatten().filter_map(Value::as_str);
            Value::from(codes.collect::<Vec<_>>().join(" "))
        };
        let language = |figures: &Value| match &figures["language"] {
            Value::Null if !figures.is_null() => "unknown".into(),
            language => language.clone(),
        };
        vec![
            Column::new("predicted_language", language),
            Column::field("language_abstained", "abstained"),
            Column::field("language_model", "model"),
            Column::field("language_model_version", "version"),
            Column::new("language_candidates", candidates),
        ]
    }
}
