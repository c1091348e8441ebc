//! The checks that names, texts and metadata must pass.

use chrono::{DateTime, Datelike, Utc};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use super::Limits;

/// Why an input was refused. The cause never quotes an essay.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{field}` {cause}")]
#[non_exhaustive]
pub struct Invalid {
    pub field: String,
    pub cause: String,
}

impl Invalid {
    pub fn new(field: impl Into<String>, cause: impl Into<String>) -> Self {
        Self { field: field.into(), cause: cause.into() }
    }

    /// From a deserialiser's error, under the field `whole` if it points at no other.
    pub fn from_serde(error: &serde_path_to_error::Error<impl std::fmt::Display>, whole: &str) -> Self {
        let path = error.path().to_string();
        let mut cause = error.inner().to_string();
        // Serde quotes a string of the wrong type, which could be an essay.
        if let Some((start, end)) = cause.find('"').zip(cause.rfind('"')).filter(|(start, end)| end - start > 40) {
            cause.replace_range(start + 1..end, "…");
        }
        Self::new(if matches!(path.as_str(), "." | "?") { whole } else { &path }, format!("is not valid: {cause}"))
    }
}

pub fn check_moment(field: &str, moment: Option<DateTime<Utc>>) -> Result<(), Invalid> {
    moment
        .is_none_or(|at| (1..=9999).contains(&at.year()))
        .then_some(())
        .ok_or_else(|| Invalid::new(field, "must lie in the years 1 to 9999"))
}

/// An identifier or label.
pub fn check_name(field: &str, name: &str) -> Result<(), Invalid> {
    const LONGEST: usize = 256;
    let cause = match name {
        _ if name.trim().is_empty() => "is empty".to_owned(),
        _ if name.chars().count() > LONGEST => format!("is longer than the limit of {LONGEST} characters"),
        _ if name.contains('\0') => NUL.to_owned(),
        _ if name.contains(char::is_control) => "holds a control character".to_owned(),
        "." | ".." if field == "id" => "cannot be `.` or `..`, which no URL can address".to_owned(),
        _ => return Ok(()),
    };
    Err(Invalid::new(field, cause))
}

/// The one form in which people's names are compared: accents composed, and any white space as one space.
pub fn normal_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Those of these fields that are given.
pub fn check_names<const N: usize>(fields: [(&str, &Option<String>); N]) -> Result<(), Invalid> {
    fields.into_iter().try_for_each(|(field, name)| name.as_ref().map_or(Ok(()), |name| check_name(field, name)))
}

pub(super) const NUL: &str = "holds a NUL character (U+0000), which cannot be stored";

pub(super) fn check_text(field: &str, text: &str, longest: usize, limit: &str) -> Result<(), Invalid> {
    let cause = match text {
        _ if text.trim().is_empty() => "is empty".to_owned(),
        _ if text.len() > longest && text.chars().count() > longest => {
            format!("is longer than the limit of {longest} characters (limits.{limit})")
        }
        _ if text.contains('\0') => NUL.to_owned(),
        _ => return Ok(()),
    };
    Err(Invalid::new(field, cause))
}

pub(super) fn check_metadata(metadata: &Map<String, Value>, limits: &Limits) -> Result<(), Invalid> {
    let mut pending: Vec<(&str, &Value, usize)> =
        metadata.iter().map(|(key, value)| (key.as_str(), value, 1)).collect();
    while let Some((key, value, depth)) = pending.pop() {
        if depth > limits.metadata_depth {
            let cause =
                format!("is nested deeper than the limit of {} levels (limits.metadata_depth)", limits.metadata_depth);
            return Err(Invalid::new("metadata", cause));
        }
        if key.contains('\0') || value.as_str().is_some_and(|text| text.contains('\0')) {
            return Err(Invalid::new("metadata", NUL));
        }
        pending.extend(value.as_array().into_iter().flatten().map(|item| ("", item, depth + 1)));
        pending.extend(value.as_object().into_iter().flatten().map(|(key, item)| (key.as_str(), item, depth + 1)));
    }
    if serde_json::to_vec(metadata).is_ok_and(|bytes| bytes.len() > limits.metadata_bytes) {
        let cause = format!("is larger than the limit of {} bytes (limits.metadata_bytes)", limits.metadata_bytes);
        return Err(Invalid::new("metadata", cause));
    }
    Ok(())
}
