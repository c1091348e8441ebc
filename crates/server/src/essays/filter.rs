//! Which essays a list, an export or an aggregate covers.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{Postgres, QueryBuilder};
use utoipa::ToSchema;

use analysis::essay::{Invalid, ScoreFrom, check_moment, check_name};
use analysis::key_points::PointStatus;

use super::search::pattern;
use crate::platform::{Result, Within};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    /// Any of these.
    pub prompt_versions: Option<Vec<i32>>,
    pub engine: Option<String>,
    pub group: Option<String>,
    /// The author or the name that her platform shows, however its accents and spaces are typed.
    pub author: Option<String>,
    pub batch: Option<String>,
    pub score: Option<f64>,
    /// Any of these.
    pub scores: Option<Vec<f64>>,
    pub advisory: Option<String>,
    pub with_any_advisory: bool,
    pub is_scored: Option<bool>,
    /// A part of the id or the author, whatever its case and accents.
    pub search: Option<String>,
    pub from: Option<DateTime<Utc>>,
    pub to: Option<DateTime<Utc>>,
    /// Only the essays that the samples added, or with false, only the others.
    pub is_sample: Option<bool>,
    /// For training: only essays that still have their text and have a score, or a declared first language.
    pub rated: bool,
    pub with_l1: bool,
    pub drafts: Drafts,
    pub score_from: Option<ScoreFrom>,
    /// Any of these.
    pub ids: Option<Vec<String>>,
    /// Its name, and how an essay stands to it.
    pub key_point: Option<(String, PointStatus)>,
}

/// Which of an essay's drafts count.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Drafts {
    #[default]
    All,
    Latest,
    /// Or else the latest.
    LatestGraded,
}

/// Of a row of `essays`.
pub const HAS_LATER_DRAFT: &str = "EXISTS (SELECT FROM essays AS later
    WHERE later.first_draft = coalesce(essays.first_draft, essays.key) AND later.key > essays.key)";

impl Drafts {
    fn condition(self, counts_accepted: bool) -> String {
        let rank = |table: &str| {
            format!(
                "({table}.score IS NOT NULL OR {counts_accepted} AND {table}.accepted_score IS NOT NULL, {table}.key)"
            )
        };
        let none_better = |draft: &str| {
            format!(
                " AND NOT EXISTS (SELECT FROM essays AS other WHERE {draft} AND {} > {})",
                rank("other"),
                rank("essays")
            )
        };
        match self {
            Self::All => String::new(),
            Self::Latest => format!(" AND NOT {HAS_LATER_DRAFT}"),
            Self::LatestGraded => {
                none_better("other.first_draft = coalesce(essays.first_draft, essays.key)")
                    + &none_better("other.key = essays.first_draft")
            }
        }
    }
}

/// An essay's place in the order of listing.
#[derive(Clone, Copy, Serialize, serde::Deserialize)]
pub struct Position(pub DateTime<Utc>, pub i64);

impl Position {
    /// For one that comes back from a client.
    pub fn is_sound(self) -> bool {
        check_moment("cursor", Some(self.0)).is_ok()
    }
}

impl Filter {
    pub fn check(&self) -> Result<(), Invalid> {
        for (field, name) in [
            ("prompt", &self.prompt),
            ("group", &self.group),
            ("author", &self.author),
            ("batch", &self.batch),
            ("search", &self.search),
        ] {
            name.as_ref().map_or(Ok(()), |name| check_name(field, name))?;
        }
        self.ids.iter().flatten().try_for_each(|id| check_name("ids", id))?;
        self.key_point.iter().try_for_each(|(name, _)| check_name("key_point", name))?;
        if self.score.is_some_and(|score| !score.is_finite()) {
            return Err(Invalid::new("score", "is not a number"));
        }
        check_moment("from", self.from).and(check_moment("to", self.to))
    }

    pub(super) fn is_prompt_at_most(&self) -> bool {
        *self == Self { prompt: self.prompt.clone(), ..Self::default() }
    }

    /// Only the conditions that apply are written, so that each combination gets a plan of its own.
    pub fn select(&self, columns: &str, within: impl Within) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new(format!("SELECT {columns} FROM essays WHERE "));
        within.reach().push_to(&mut query);
        macro_rules! conditions {
            ($($field:ident: $before:literal $($after:literal)?),+) => {
                $(if let Some(value) = &self.$field { query.push(concat!(" AND ", $before)).push_bind(value)$(.push($after))?; })+
            };
        }
        conditions!(
            prompt: "prompt = ", prompt_version: "prompt_version = ", engine: "engine = ", group: "\"group\" = ",
            batch: "batch = ", score: "coalesce(score, accepted_score) = ", advisory: "advisories @> ARRAY[" "]", from: "submitted_at >= ", to: "submitted_at < ",
            is_sample: "is_sample = ", prompt_versions: "prompt_version = ANY (" ")", scores: "score = ANY (" ")",
            ids: "id = ANY (" ")"
        );
        if let Some(author) = &self.author {
            query.push(" AND (name_key(author) = name_key(").push_bind(author);
            query.push(") OR name_key(metadata ->> 'author_name') = name_key(").push_bind(author).push("))");
        }
        if let Some(pattern) = self.search.as_deref().map(pattern) {
            query
                .push(" AND (id ~ ")
                .push_bind(&pattern)
                .push(" OR author ~ ")
                .push_bind(&pattern)
                .push(" OR metadata ->> 'author_name' ~ ")
                .push_bind(&pattern)
                .push(")");
        }
        if let Some((name, status)) = &self.key_point {
            let wanted = serde_json::json!([{"name": name, "status": status}]);
            query.push(" AND (analysis -> 'key_points')::jsonb @> ").push_bind(wanted.to_string()).push("::jsonb");
        }
        if let Some(is_scored) = self.is_scored {
            query.push(" AND coalesce(score, accepted_score) IS ").push(if is_scored { "NOT NULL" } else { "NULL" });
        }
        query.push(match self.score_from {
            None => "",
            Some(ScoreFrom::Ratings) => " AND score_is_rated",
            Some(ScoreFrom::Set) => " AND score IS NOT NULL AND NOT score_is_rated",
            Some(ScoreFrom::Accepted) => " AND accepted_score IS NOT NULL",
        });
        // Two drafts of one essay would let a model be validated on what it has learned.
        query.push(if self.rated { Drafts::LatestGraded } else { self.drafts }.condition(!self.rated));
        query.push(if self.with_any_advisory { " AND advisories <> '{}'" } else { "" });
        query.push(if self.rated { " AND score IS NOT NULL AND text IS NOT NULL" } else { "" });
        query.push(if self.with_l1 { " AND l1 IS NOT NULL AND text IS NOT NULL" } else { "" });
        query
    }
}
