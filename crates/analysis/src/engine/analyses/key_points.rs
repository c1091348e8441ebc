//! Which of the prompt's key points an essay makes.

use serde_json::Value;

use crate::engine::{Analysis, Column, ExportNames, Output, Task};
use crate::key_points::{PointEvidence, PointResult};
use crate::subject::Subject;

pub struct KeyPointsMade;

impl Analysis for KeyPointsMade {
    const NAME: &'static str = "key_points";
    const VERSION: u32 = 1;
    type Figures = Vec<PointResult>;
    type Evidence = Vec<PointEvidence>;

    fn applies(task: &Task) -> bool {
        task.similarity && task.prompt.is_some_and(|prompt| prompt.key_points.is_some())
    }

    fn run(_: &Task, subject: &Subject, output: &mut Output<Self>) {
        if let Some(found) = subject.key_points() {
            output.report(&found.results, &found.evidence);
        }
    }

    fn columns(names: &ExportNames) -> Vec<Column> {
        let column = |name: &String, suffix: &str, field: &'static str| {
            let name = name.clone();
            Column::new(format!("key_point.{name}{suffix}"), move |points: &Value| {
                let point = points.as_array().and_then(|points| points.iter().find(|point| point["name"] == *name));
                point.map_or(Value::Null, |point| point[field].clone())
            })
        };
        let both = |name| [column(name, "", "status"), column(name, ".probability", "probability")];
        names.key_points.iter().flat_map(both).collect()
    }
}
