//! Prompts files.

use std::io;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::decode::Text;
use super::{CorpusError, Fault, values};
use analysis::essay::{Invalid, Limits, PromptSpec, check_name};

const FIELDS: [&str; 13] = [
    "title",
    "instructions",
    "sources",
    "contrast",
    "score_min",
    "score_max",
    "score_step",
    "levels",
    "total",
    "key_points",
    "traits",
    "provisional_scores",
    "review",
];

/// A prompts file's checked prompts, by id.
pub fn read_prompts(path: &Path, limits: &Limits) -> Result<IndexMap<String, PromptSpec>, CorpusError> {
    let read = || {
        let text = io::read_to_string(Text::new(&mut super::open(path)?)?.open()?)?;
        let items = match serde_json::from_str(&text).map_err(|error| Fault::new(format!("is not JSON: {error}")))? {
            Value::Array(items) => items,
            one => vec![one],
        };
        let mut prompts = IndexMap::new();
        for (item, number) in items.into_iter().zip(1..) {
            let at = |invalid: Invalid| Fault::new(invalid).at(format!("prompt {number}"));
            let (id, spec) = prompt(item, limits).map_err(at)?;
            if prompts.insert(id.clone(), spec).is_some() {
                return Err(at(Invalid::new("id", format!("is `{id}`, like an earlier prompt's"))));
            }
        }
        Ok(prompts)
    };
    read().map_err(|fault| fault.of(&super::display_name(path)))
}

fn prompt(mut item: Value, limits: &Limits) -> Result<(String, PromptSpec), Invalid> {
    let id = match &item["id"] {
        Value::String(id) => id.trim().to_owned(),
        Value::Number(id) => id.to_string(),
        _ => return Err(Invalid::new("id", "is missing")),
    };
    check_name("id", &id)?;
    keep_known(&mut item, &FIELDS);
    let traits = item.get_mut("traits").and_then(Value::as_array_mut);
    traits.into_iter().flatten().for_each(|own| keep_known(own, &["name", "min", "max", "weight", "levels"]));
    item.get_mut("sources")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(|source| keep_known(source, &["name", "text"]));
    for end in ["score_min", "score_max"] {
        if let Some(cell) = item[end].as_str() {
            item[end] = values::number(cell.trim()).map_err(|cause| Invalid::new(end, cause))?;
        }
    }
    let spec: PromptSpec =
        serde_path_to_error::deserialize(item).map_err(|error| Invalid::from_serde(&error, "prompt"))?;
    spec.check(limits).map(|()| (id, spec))
}

fn keep_known(value: &mut Value, known: &[&str]) {
    if let Value::Object(object) = value {
        let lowered = std::mem::take(object).into_iter().map(|(key, value)| (key.trim().to_lowercase(), value));
        object.extend(lowered.filter(|(key, _)| known.contains(&key.as_str())));
    }
}
