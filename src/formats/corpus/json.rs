//! JSON Lines, JSON arrays and prompts files.

use std::io::{self, BufRead};
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::Value;

use super::{CorpusError, Fault, Reader, Row, Sink, decode, values};
use crate::essay::{Invalid, Limits, PromptSpec, check_name};

pub fn read_lines(mut text: impl BufRead, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    let mut chunk = String::new();
    let mut number = 0;
    while text.read_line(&mut chunk)? > 0 {
        if number == 0 && chunk.trim() == "{" {
            return read_indented(chunk.as_bytes(), text, reader, sink);
        }
        for line in chunk.trim_end_matches(['\r', '\n']).split('\r') {
            number += 1;
            let line = line.trim().trim_start_matches('\u{feff}');
            let parsed = || {
                serde_json::from_str(line)
                    .map_err(|error| format!("is not JSON: {error}").replace(" at line 1 ", " at "))
            };
            if !line.is_empty()
                && sink(parsed().map_or_else(|cause| Row::failed(number, cause), |value| row(number, value, reader)))
                    .is_break()
            {
                return Ok(());
            }
        }
        chunk.clear();
    }
    Ok(())
}

/// Objects that each take several lines, as `jq` prints them.
fn read_indented(start: &[u8], rest: impl BufRead, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    for (value, number) in serde_json::Deserializer::from_reader(io::Read::chain(start, rest)).into_iter().zip(1..) {
        if sink(row(number, value.map_err(|error| Fault::at(number, format!("is not JSON: {error}")))?, reader))
            .is_break()
        {
            break;
        }
    }
    Ok(())
}

pub fn read_array(text: impl BufRead, reader: &Reader, sink: Sink) -> Result<(), Fault> {
    struct Rows<'a>(&'a mut dyn FnMut(usize, Value) -> bool);
    impl<'de> Visitor<'de> for Rows<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
            formatter.write_str("an array of essays")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
            let mut number = 0;
            while let Some(value) = items.next_element()? {
                number += 1;
                if self.0(number, value) {
                    return Err(A::Error::custom("stopped"));
                }
            }
            Ok(())
        }
    }
    let mut json = serde_json::Deserializer::from_reader(text);
    let mut stopped = false;
    let outcome = json.deserialize_seq(Rows(&mut |number, value| {
        stopped = sink(row(number, value, reader)).is_break();
        stopped
    }));
    if stopped {
        Ok(())
    } else {
        outcome.and_then(|()| json.end()).map_err(|error| Fault::new(format!("is not JSON: {error}")))
    }
}

fn row(number: usize, value: Value, reader: &Reader) -> Row {
    let Value::Object(object) = value else { return Row::failed(number, "is not a JSON object") };
    // In a program's JSON, `language` is more likely the essay's, and a result's `native_language` is a prediction.
    let is_no_field = |name: &str, value: &Value| {
        (name == "language" && !reader.mapping.names(name)) || (name == "native_language" && value.is_object())
    };
    let (names, cells): (Vec<_>, Vec<_>) = object.into_iter().filter(|(name, value)| !is_no_field(name, value)).unzip();
    match reader.mapping.resolve(&names.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(fields) => values::row(
            number,
            fields
                .iter()
                .zip(&names)
                .zip(cells)
                .filter_map(|((field, name), cell)| Some((field.as_deref()?, name.as_str(), cell))),
        ),
        Err(cause) => Row::failed(number, cause),
    }
}

/// A prompts file's checked prompts, by id.
pub fn read_prompts(path: &Path, limits: &Limits) -> Result<IndexMap<String, PromptSpec>, CorpusError> {
    let read = || {
        let text = io::read_to_string(decode::reader(super::open(path)?)?)?;
        let items = match serde_json::from_str(&text).map_err(|error| Fault::new(format!("is not JSON: {error}")))? {
            Value::Array(items) => items,
            one => vec![one],
        };
        let mut prompts = IndexMap::new();
        for (item, number) in items.into_iter().zip(1..) {
            let at = |invalid: Invalid| Fault(Some(format!("prompt {number}")), invalid.to_string());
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
    keep_known(
        &mut item,
        &[
            "title",
            "instructions",
            "sources",
            "contrast",
            "score_min",
            "score_max",
            "key_points",
            "traits",
            "provisional_scores",
        ],
    );
    let traits = item.get_mut("traits").and_then(Value::as_array_mut);
    traits.into_iter().flatten().for_each(|own| keep_known(own, &["name", "min", "max"]));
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
