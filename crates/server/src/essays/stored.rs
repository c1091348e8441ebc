//! An essay as it is read from its row.

use std::hash::Hash;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use analysis::engine::{EssayResult, Evidence, Findings};
use analysis::essay::{Details, Essay, Invalid, Passage, Score, ScoreFrom, TraitScores, normal_name};
use learn::Term;
use text::Format;

use super::filter::Position;
use crate::platform::database::{from_json, known_part};
use crate::platform::http::entity_tag;
use crate::platform::{Error, Result};

/// A fingerprint of each field that is given. The order is part of the stored format.
pub fn posted_fields(essay: &Essay, prompt_version: Option<i32>) -> [(&'static str, Option<Term>); 15] {
    let print = |mut value: Value| {
        value.sort_all_objects();
        (!value.is_null() && value != json!({})).then(|| Term::of(&value.to_string()))
    };
    [
        ("text", Some(Term::of(&essay.text))),
        ("format", print(json!(essay.format.unwrap_or_default()))),
        ("prompt", print(json!(essay.prompt))),
        ("prompt_version", print(json!(prompt_version))),
        ("sources", print(json!(essay.sources))),
        ("author", print(json!(essay.author))),
        ("group", print(json!(essay.group))),
        ("l1", print(json!(essay.l1))),
        ("score", print(json!(essay.score))),
        ("score1", print(json!(essay.score1))),
        ("score2", print(json!(essay.score2))),
        ("submitted_at", print(json!(essay.submitted_at))),
        ("metadata", print(json!(essay.metadata))),
        ("traits", print(json!(essay.traits))),
        ("revises", print(json!(essay.revises))),
    ]
}

/// Which of an essay's large columns to read.
#[derive(Clone, Copy, Default)]
pub struct Parts {
    pub text: bool,
    pub evidence: bool,
}

impl Parts {
    pub const ALL: Self = Self { text: true, evidence: true };

    /// The columns of a [`StoredEssay`].
    pub fn columns(self) -> String {
        let text =
            if self.text { "text, inline_sources::text" } else { "NULL::text AS text, NULL::text AS inline_sources" };
        let evidence = if self.evidence { "evidence" } else { "NULL::bytea AS evidence" };
        format!(
            r#"key, id, prompt, prompt_version, author, "group", l1, score, score1, score2, traits::text, metadata::text, submitted_at,
            batch, "row", posted, is_html, score_is_rated, accepted_score, accepted_traits::text, revises, first_draft,
            text IS NOT NULL AS has_text, essays.xmin::text AS revision, analysis::text, {text}, {evidence}"#
        )
    }
}

/// One stored essay. Another under the same id, after a deletion, has another key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, sqlx::Type)]
#[sqlx(transparent)]
pub struct EssayKey(pub i64);

/// Its JSON is left unread, since reading it is work for another thread when there are many.
#[derive(sqlx::FromRow)]
pub struct StoredEssay {
    pub key: EssayKey,
    pub id: String,
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    pub author: Option<String>,
    pub group: Option<String>,
    l1: Option<String>,
    score: Option<f64>,
    score1: Option<f64>,
    score2: Option<f64>,
    traits: Option<String>,
    metadata: String,
    submitted_at: DateTime<Utc>,
    batch: Option<String>,
    row: Option<i32>,
    posted: Vec<u8>,
    is_html: bool,
    /// Whether `score` follows from ratings.
    score_is_rated: bool,
    accepted_score: Option<f64>,
    accepted_traits: Option<String>,
    revises: Option<String>,
    first_draft: Option<EssayKey>,
    /// False once retention has removed it.
    pub has_text: bool,
    /// The transaction that last wrote it.
    revision: String,
    analysis: String,
    text: Option<String>,
    inline_sources: Option<String>,
    evidence: Option<Vec<u8>>,
}

impl StoredEssay {
    pub fn key(&self) -> EssayKey {
        self.key
    }

    /// The same for all drafts of one essay.
    pub fn first_draft(&self) -> EssayKey {
        self.first_draft.unwrap_or(self.key)
    }

    /// By its `author`, or by the name that the platform shows.
    pub fn is_by(&self, name: &str) -> bool {
        let shown = from_json::<Value>(&self.metadata)
            .ok()
            .and_then(|metadata| Some(metadata["author_name"].as_str()?.to_owned()));
        self.author.iter().chain(&shown).any(|own| normal_name(own) == normal_name(name))
    }

    pub fn prompt_and_version(&self) -> Option<(&str, i32)> {
        self.prompt.as_deref().zip(self.prompt_version)
    }

    pub(super) fn without_accepted(self) -> Self {
        Self { accepted_score: None, accepted_traits: None, ..self }
    }

    /// A comment may quote the essay, and so cannot outlive its text.
    pub fn check_takes(&self, comment: Option<&str>) -> Result<(), Invalid> {
        if comment.is_some() && !self.has_text {
            return Err(Invalid::new(
                "comment",
                "cannot be kept, since retention has removed the essay's text and its comments",
            ));
        }
        Ok(())
    }

    /// Changes with every write to the essay or its ratings.
    pub fn etag(&self) -> String {
        entity_tag(&format!("essay {} {}", self.key.0, self.revision))
    }

    pub fn position(&self) -> Position {
        Position(self.submitted_at, self.key.0)
    }

    /// Names the first field that `again` gives otherwise than this essay was posted.
    pub fn conflict(&self, again: &Essay) -> Option<String> {
        self.differing_field(again).map(Self::differs_in)
    }

    pub fn differing_field(&self, again: &Essay) -> Option<&'static str> {
        // A client may echo the time of receipt that it was answered with.
        let again = Essay { submitted_at: again.submitted_at.filter(|at| *at != self.submitted_at), ..again.clone() };
        // An essay from before a field existed was posted without it.
        let first = self.posted.as_chunks().0.iter().chain(std::iter::repeat(&[0; 8]));
        let mut fields = posted_fields(&again, again.prompt_version).into_iter().zip(first);
        fields
            .find(|((_, given), first)| given.is_some_and(|given| given.0 != u64::from_le_bytes(**first)))
            .map(|((name, _), _)| name)
    }

    pub fn differs_in(field: &str) -> String {
        format!("`{field}` differs from that of the essay already stored under this `id`")
    }

    pub fn inline_sources(&self) -> Result<Option<Vec<Passage>>> {
        self.inline_sources.as_deref().map(known_part).transpose()
    }

    pub fn details(&self) -> Result<Details> {
        let [score, score1, score2] = [self.score, self.score1, self.score2].map(|score| score.map(Score));
        let [author, group, l1] = [&self.author, &self.group, &self.l1].map(Clone::clone);
        let read = |json: &Option<String>| json.as_deref().map_or(Ok(TraitScores::default()), from_json);
        let mut traits = read(&self.accepted_traits)?;
        traits.extend(read(&self.traits)?);
        let score_from = match score {
            Some(_) if self.score_is_rated => Some(ScoreFrom::Ratings),
            Some(_) => Some(ScoreFrom::Set),
            None => self.accepted_score.and(Some(ScoreFrom::Accepted)),
        };
        Ok(Details {
            author,
            group,
            l1,
            score: score.or(self.accepted_score.map(Score)),
            score_from,
            revises: self.revises.clone(),
            score1,
            score2,
            traits,
            metadata: from_json(&self.metadata)?,
            submitted_at: Some(self.submitted_at),
        })
    }

    /// With the parts that were read.
    pub fn into_result(self) -> Result<EssayResult> {
        Ok(EssayResult {
            details: self.details()?,
            findings: read_findings(&self.analysis)?,
            evidence: self.evidence.as_deref().and_then(Evidence::from_stored),
            format: self.text.is_some().then_some(if self.is_html { Format::Html } else { Format::Text }),
            id: self.id,
            prompt: self.prompt,
            prompt_version: self.prompt_version,
            batch: self.batch,
            row: self.row,
            text: self.text,
        })
    }
}

pub fn read_findings(json: &str) -> Result<Findings> {
    Findings::from_stored(json).map_err(|_| Error::refused("a stored result cannot be read".to_owned()))
}
