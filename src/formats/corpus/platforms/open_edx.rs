//! Open edX's ORA data report, whose `Response` is JSON: `{"parts": [{"text": …}]}`, with a part for each question.

use serde_json::Value;

use super::column;

pub fn is_report(names: &[String]) -> bool {
    ["submissionid", "anonymizedstudentid"].iter().all(|name| column(names, name).is_some())
}

/// The answer in a cell that is a JSON object, a paragraph for each part. Any other such object is no essay.
pub fn answer(cell: &Value) -> Result<Option<String>, String> {
    let parsed;
    let response = match cell {
        Value::Object(_) => cell,
        Value::String(text) if text.trim_start().starts_with('{') => {
            let start: String = text.chars().filter(|c| !c.is_whitespace()).take(3).collect();
            let is_data = ["{\"", "{'", "{u'"].iter().any(|opening| start.starts_with(opening));
            parsed = match serde_json::from_str::<Value>(text) {
                Ok(value) => value,
                Err(_) if is_data && text.contains("parts") => {
                    return Err("looks like an Open edX response, but is not valid JSON".to_owned());
                }
                Err(_) => return Ok(None),
            };
            &parsed
        }
        _ => return Ok(None),
    };
    let response = response.get("answer").filter(|inner| inner.is_object()).unwrap_or(response);
    let parts = match (&response["parts"], &response["text"]) {
        (Value::Array(parts), _) => parts.as_slice(),
        (_, Value::String(_)) => std::slice::from_ref(response),
        _ => return Err("is a JSON object with neither `parts` nor `text`, and no essay".to_owned()),
    };
    let texts = parts.iter().filter_map(|part| part["text"].as_str().or(part.as_str()));
    let visible = texts.map(|text| crate::formats::corpus::markup::visible_text(text.trim()));
    Ok(Some(visible.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")))
}
