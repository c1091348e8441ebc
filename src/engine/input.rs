//! An essay as it is handed in, and the checks that it must pass.

use chrono::{DateTime, Datelike, SubsecRound, Utc};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Limits, Passage};
use crate::nli::language_code;
use crate::text::Format;

/// Why an input was refused. The cause never quotes an essay.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{field}` {cause}")]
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

/// An essay with what is known of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Essay {
    #[schema(example = "Teams share the risk of failure.")]
    pub text: String,
    pub format: Option<Format>,
    pub prompt: Option<String>,
    /// The latest, unless given.
    pub prompt_version: Option<i32>,
    /// The caller's own, unique in a tenant. One is made up if it is missing.
    pub id: Option<String>,
    pub author: Option<String>,
    pub group: Option<String>,
    /// The declared first language, as a code or a name.
    pub l1: Option<String>,
    /// The final human grade.
    pub score: Option<Score>,
    pub score1: Option<Score>,
    pub score2: Option<Score>,
    pub submitted_at: Option<DateTime<Utc>>,
    #[schema(value_type = Option<Object>)]
    pub metadata: Option<Map<String, Value>>,
    /// The native-language model; the tenant's default, unless given.
    pub model: Option<String>,
    /// `false` keeps nothing.
    pub store: Option<bool>,
    /// Passages in place of a prompt, on `/v1/similarity` only.
    pub sources: Option<Vec<Passage>>,
}

impl Essay {
    /// Checks every field, and brings `l1` and `submitted_at` to the form in which they are stored.
    pub fn check(&mut self, limits: &Limits) -> Result<(), Invalid> {
        check_text("text", &self.text, limits.essay_chars, "essay_chars")?;
        self.check_details(limits)
    }

    /// [`Self::check`] without the text, for a patch.
    pub fn check_details(&mut self, limits: &Limits) -> Result<(), Invalid> {
        let Self { id, prompt, author, group, l1, model, .. } = &*self;
        for (field, name) in
            [("id", id), ("prompt", prompt), ("author", author), ("group", group), ("l1", l1), ("model", model)]
        {
            name.as_ref().map_or(Ok(()), |name| check_name(field, name))?;
        }
        if self.prompt_version.is_some() && self.prompt.is_none() {
            return Err(Invalid::new("prompt_version", "needs `prompt`"));
        }
        check_moment("submitted_at", self.submitted_at)?;
        self.check_scores(None)?;
        self.submitted_at =
            self.submitted_at.and_then(|at| DateTime::from_timestamp_micros(at.trunc_subsecs(6).timestamp_micros()));
        self.l1 = self.l1.as_deref().map(|label| language_code(label).unwrap_or(label).to_owned());
        self.metadata.as_ref().map_or(Ok(()), |metadata| check_metadata(metadata, limits))
    }

    pub fn check_scores(&self, scale: Option<[f64; 2]>) -> Result<(), Invalid> {
        let scores = [("score", self.score), ("score1", self.score1), ("score2", self.score2)];
        scores.into_iter().try_for_each(|(field, score)| score.map_or(Ok(()), |score| score.check(field, scale)))
    }
}

/// A grade. A whole one is written without a decimal point.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, ToSchema)]
pub struct Score(pub f64);

impl Score {
    pub(super) fn check(self, field: &str, scale: Option<[f64; 2]>) -> Result<(), Invalid> {
        let [lowest, highest] = scale.unwrap_or([-1e6, 1e6]);
        let whose = if scale.is_some() { "the prompt's scale" } else { "the range" };
        let outside = || Invalid::new(field, format!("is {}, outside {whose} of {lowest} to {highest}", self.0));
        (lowest..=highest).contains(&self.0).then_some(()).ok_or_else(outside)
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        crate::scoring::whole_if_possible(&self.0, serializer)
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

const NUL: &str = "holds a NUL character (U+0000), which cannot be stored";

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

fn check_metadata(metadata: &Map<String, Value>, limits: &Limits) -> Result<(), Invalid> {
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
