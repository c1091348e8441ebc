//! The narrow sheet that a teacher keeps.

use serde_json::{Value, json};

use analysis::engine::EssayResult;

use super::csv::{header_line, line};

pub struct GradeSheet {
    pub traits: Vec<String>,
}

impl GradeSheet {
    pub fn header(&self) -> Vec<u8> {
        let leading = ["id", "author", "name", "group", "prompt", "score", "out_of", "score_from"];
        let traits: Vec<_> = self.traits.iter().map(|name| format!("traits.{name}")).collect();
        header_line(leading.into_iter().chain(traits.iter().map(String::as_str)).chain(["comment"]))
    }

    pub fn row(&self, essay: &EssayResult, out_of: Option<analysis::essay::Score>, comments: &[String]) -> Vec<u8> {
        let details = &essay.details;
        let name = details.metadata.get("author_name");
        let leading = json!([
            essay.id,
            details.author,
            name,
            details.group,
            essay.prompt,
            details.score,
            out_of,
            details.score_from
        ]);
        let traits = self.traits.iter().map(|name| json!(details.traits.get(name)));
        line(leading.as_array().into_iter().flatten().cloned().chain(traits).chain([Value::from(comments.join("\n"))]))
    }
}
