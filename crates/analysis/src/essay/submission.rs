//! An essay as it is handed in, and the checks that it must pass.

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::checks::{check_metadata, check_text};
use super::rubric::check_trait_scores;
use super::{Invalid, Limits, Passage, Reading, Score, ScoreFrom, TraitScores, check_moment, check_name, check_names};
use text::{Format, language_code};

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
    /// The id of the essay of which this is a new draft. It has that one's prompt, author and group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    pub author: Option<String>,
    pub group: Option<String>,
    /// The declared first language, as a code or a name.
    pub l1: Option<String>,
    /// The final human grade.
    pub score: Option<Score>,
    pub score1: Option<Score>,
    pub score2: Option<Score>,
    /// The raters' score for each of the prompt's traits.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<std::collections::HashMap<String, Score>>)]
    pub traits: Option<TraitScores>,
    pub submitted_at: Option<DateTime<Utc>>,
    #[schema(value_type = Option<Object>)]
    pub metadata: Option<Map<String, Value>>,
    /// The native-language model; the tenant's default, unless given.
    pub model: Option<String>,
    /// `false` keeps nothing.
    pub store: Option<bool>,
    /// Passages in place of a prompt, on `/v1/similarity` only.
    pub sources: Option<Vec<Passage>>,
    #[serde(default, skip_serializing_if = "Reading::is_empty")]
    pub file_reading: Reading,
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
        check_names([("revises", &self.revises)])?;
        if self.prompt_version.is_some() && self.prompt.is_none() {
            return Err(Invalid::new("prompt_version", "needs `prompt`"));
        }
        check_moment("submitted_at", self.submitted_at)?;
        self.check_scores(None)?;
        self.traits.as_ref().map_or(Ok(()), |scores| check_trait_scores(scores, limits))?;
        self.submitted_at =
            self.submitted_at.and_then(|at| DateTime::from_timestamp_micros(at.trunc_subsecs(6).timestamp_micros()));
        self.l1 = self.l1.as_deref().map(|label| language_code(label).unwrap_or(label).to_owned());
        self.metadata.as_ref().map_or(Ok(()), |metadata| check_metadata(metadata, limits))
    }

    /// Its `l1`, `group` or `prompt`, or a value of its metadata.
    pub fn label(&self, name: &str) -> Option<String> {
        match name {
            "l1" => self.l1.clone(),
            "group" => self.group.clone(),
            "prompt" => self.prompt.clone(),
            _ => match self.metadata.as_ref()?.get(name.strip_prefix("metadata.").unwrap_or(name))? {
                Value::Null => None,
                Value::String(text) => Some(text.clone()),
                other => Some(other.to_string()),
            },
        }
    }

    pub fn check_scores(&self, scale: Option<[f64; 2]>) -> Result<(), Invalid> {
        if let (Some(top), Some([_, most]), Some(_)) = (self.file_reading.score_out_of, scale, self.score)
            && top != most
        {
            let cause = format!(
                "is out of {top}, but the prompt's top score is {most}; to read no score, give the column mapping score="
            );
            return Err(Invalid::new("score", cause));
        }
        let scores = [("score", self.score), ("score1", self.score1), ("score2", self.score2)];
        scores.into_iter().try_for_each(|(field, score)| score.map_or(Ok(()), |score| score.check(field, scale)))
    }
}

/// What was declared about an essay. No analysis reads it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Details {
    pub author: Option<String>,
    pub group: Option<String>,
    pub l1: Option<String>,
    /// The final score.
    pub score: Option<Score>,
    #[serde(default)]
    pub score_from: Option<ScoreFrom>,
    pub score1: Option<Score>,
    pub score2: Option<Score>,
    #[serde(default)]
    #[schema(value_type = std::collections::HashMap<String, Score>)]
    pub traits: TraitScores,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub metadata: Map<String, Value>,
    /// The essay of which this is a new draft.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revises: Option<String>,
    /// The service fills in the time of receipt.
    pub submitted_at: Option<DateTime<Utc>>,
}

impl Details {
    pub fn of(essay: &Essay) -> Self {
        let Essay { score, score1, score2, submitted_at, .. } = *essay;
        let [author, group, l1] = [&essay.author, &essay.group, &essay.l1].map(Clone::clone);
        Self {
            author,
            group,
            l1,
            score,
            score_from: score.and(Some(ScoreFrom::Set)),
            revises: essay.revises.clone(),
            score1,
            score2,
            traits: essay.traits.clone().unwrap_or_default(),
            metadata: essay.metadata.clone().unwrap_or_default(),
            submitted_at,
        }
    }
}
