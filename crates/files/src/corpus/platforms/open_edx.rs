//! Open edX's ORA data report, whose `Response` is JSON: `{"parts": [{"text": …}]}`, with a part for each question.

use serde_json::Value;

use super::column;
use crate::corpus::documents::Content;
use crate::corpus::markup;

pub fn is_report(names: &[String]) -> bool {
    ["submissionid", "anonymizedstudentid"].iter().all(|name| column(names, name).is_some())
}

/// The answer in a cell that is a JSON object or an array of parts, a paragraph for each part. Any other JSON object
/// is no essay.
pub fn answer(cell: &Value) -> Result<Option<Content>, String> {
    let parsed = cell.as_str().map(parse).transpose()?.flatten();
    let response = parsed.as_ref().unwrap_or(cell);
    let response = response.get("answer").filter(|inner| inner.is_object()).unwrap_or(response);
    let parts = match (response, &response["parts"], &response["text"]) {
        (_, Value::Array(parts), _) => parts.as_slice(),
        (_, _, Value::String(_)) => std::slice::from_ref(response),
        (Value::Array(parts), ..) if parts.iter().any(|part| text_of(part).is_some()) => parts.as_slice(),
        (Value::Object(_), ..) => {
            return Err("is a JSON object with neither `parts` nor `text`, and no essay".to_owned());
        }
        _ => return Ok(None),
    };
    let shown: Vec<_> = parts.iter().filter_map(text_of).map(|text| markup::shown(text.trim())).collect();
    let texts: Vec<_> = shown.iter().map(|part| part.text.as_str()).filter(|text| !text.is_empty()).collect();
    let mut answer = Content::from(texts.join("\n\n"));
    answer.reading.hidden_words = shown.iter().map(|part| part.reading.hidden_words).sum();
    Ok(Some(answer))
}

fn text_of(part: &Value) -> Option<&str> {
    part["text"].as_str().or(part.as_str())
}

/// `None` for prose, also when it starts with a bracket.
fn parse(text: &str) -> Result<Option<Value>, String> {
    if !text.trim_start().starts_with(['{', '[']) {
        return Ok(None);
    }
    let start: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    let is_data = ["{\"", "{'", "{u'"].iter().any(|opening| start.starts_with(opening));
    match serde_json::from_str(text) {
        Err(_) if is_data && text.contains("parts") => {
            Err("looks like an Open edX response, but is not valid JSON".to_owned())
        }
        parsed => Ok(parsed.ok()),
    }
}
