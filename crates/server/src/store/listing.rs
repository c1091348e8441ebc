//! Many essays at a time, newest first.

use chrono::{DateTime, NaiveDate, Utc};
use serde::Serialize;
use sqlx::{Postgres, QueryBuilder};
use utoipa::ToSchema;

use super::{Parts, Result, Store, StoredEssay, Tenant};
use analysis::essay::{Invalid, check_moment, check_name};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    /// Any of these.
    pub prompt_versions: Option<Vec<i32>>,
    pub engine: Option<String>,
    pub group: Option<String>,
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
}

/// An essay's place in the order of listing.
#[derive(Clone, Copy, Serialize, serde::Deserialize)]
pub struct Position(pub(super) DateTime<Utc>, pub(super) i64);

impl Position {
    /// For one that comes back from a client.
    pub fn is_sound(self) -> bool {
        check_moment("cursor", Some(self.0)).is_ok()
    }
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct VersionCount {
    pub prompt: Option<String>,
    pub prompt_version: Option<i32>,
    pub engine: String,
    pub essays: i64,
    /// Those with a human score.
    pub scored: i64,
}

impl Filter {
    pub fn check(&self) -> std::result::Result<(), Invalid> {
        for (field, name) in [
            ("prompt", &self.prompt),
            ("group", &self.group),
            ("author", &self.author),
            ("batch", &self.batch),
            ("search", &self.search),
        ] {
            name.as_ref().map_or(Ok(()), |name| check_name(field, name))?;
        }
        if self.score.is_some_and(|score| !score.is_finite()) {
            return Err(Invalid::new("score", "is not a number"));
        }
        check_moment("from", self.from).and(check_moment("to", self.to))
    }

    pub(super) fn is_prompt_at_most(&self) -> bool {
        *self == Self { prompt: self.prompt.clone(), ..Self::default() }
    }

    /// Only the conditions that apply are written, so that each combination gets a plan of its own.
    pub(super) fn select(&self, columns: &str, tenant: Tenant) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new(format!("SELECT {columns} FROM essays WHERE tenant = "));
        query.push_bind(tenant);
        macro_rules! conditions {
            ($($field:ident: $before:literal $($after:literal)?),+) => {
                $(if let Some(value) = &self.$field { query.push(concat!(" AND ", $before)).push_bind(value)$(.push($after))?; })+
            };
        }
        conditions!(
            prompt: "prompt = ", prompt_version: "prompt_version = ", engine: "engine = ", group: "\"group\" = ", author: "author = ",
            batch: "batch = ", score: "score = ", advisory: "advisories @> ARRAY[" "]", from: "submitted_at >= ", to: "submitted_at < ",
            is_sample: "is_sample = ", prompt_versions: "prompt_version = ANY (" ")", scores: "score = ANY (" ")"
        );
        if let Some(pattern) = self.search.as_deref().map(super::search::pattern) {
            query.push(" AND (id ~ ").push_bind(&pattern).push(" OR author ~ ").push_bind(&pattern).push(")");
        }
        if let Some(is_scored) = self.is_scored {
            query.push(if is_scored { " AND score IS NOT NULL" } else { " AND score IS NULL" });
        }
        query.push(if self.with_any_advisory { " AND advisories <> '{}'" } else { "" });
        query.push(if self.rated { " AND score IS NOT NULL AND text IS NOT NULL" } else { "" });
        query.push(if self.with_l1 { " AND l1 IS NOT NULL AND text IS NOT NULL" } else { "" });
        query
    }
}

impl Store {
    pub async fn list_essays(
        &self,
        tenant: Tenant,
        filter: &Filter,
        parts: Parts,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Vec<StoredEssay>> {
        let mut query = filter.select(&parts.columns(), tenant);
        if let Some(Position(submitted_at, key)) = after {
            query.push(" AND (submitted_at, key) < (").push_bind(submitted_at).push(", ").push_bind(key).push(")");
        }
        query.push(" ORDER BY submitted_at DESC, key DESC LIMIT ").push_bind(limit as i64);
        Ok(query.build_query_as().fetch_all(&self.pool()).await?)
    }

    /// The newest version first.
    pub async fn count_versions(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<VersionCount>> {
        let mut query =
            filter.select("prompt, prompt_version, engine, count(*) AS essays, count(score) AS scored", tenant);
        query.push(" GROUP BY 1, 2, 3 ORDER BY 1, 2 DESC, length(engine) DESC, 3 DESC");
        Ok(query.build_query_as().fetch_all(&self.pool()).await?)
    }

    /// Lowest first, for a filter of rated essays.
    pub async fn distinct_scores(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<f64>> {
        let mut query = filter.select("DISTINCT score", tenant);
        Ok(query.push(" ORDER BY 1").build_query_scalar().fetch_all(&self.pool()).await?)
    }

    pub async fn count_days(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<(NaiveDate, i64)>> {
        let mut query = filter.select("(submitted_at AT TIME ZONE 'UTC')::date, count(*)", tenant);
        Ok(query.push(" GROUP BY 1 ORDER BY 1").build_query_as().fetch_all(&self.pool()).await?)
    }

    /// Each with its essays and its authors. An essay without an author counts as one.
    pub async fn count_languages(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<(String, i64, i64)>> {
        let filter = Filter { with_l1: true, ..filter.clone() };
        let mut query = filter.select("l1, count(*), count(DISTINCT author) + count(*) - count(author)", tenant);
        Ok(query.push(" GROUP BY 1").build_query_as().fetch_all(&self.pool()).await?)
    }

    /// The names of the sources that matching essays were compared with.
    pub async fn source_names(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<String>> {
        let mut query =
            filter.select("name FROM (SELECT DISTINCT prompt, prompt_version, inline_sources::text", tenant);
        query.push(") AS used LEFT JOIN prompts ON id = used.prompt AND tenant = ").push_bind(tenant).push(
            " LEFT JOIN prompt_versions v ON v.prompt = key AND v.version = prompt_version,
            json_to_recordset(coalesce(inline_sources::json, spec -> 'sources')) AS source (name text) GROUP BY name ORDER BY name",
        );
        Ok(query.build_query_scalar().fetch_all(&self.pool()).await?)
    }

    /// The traits of every version of the matching essays' prompts, since an essay may be rated on a later one's.
    pub async fn export_traits(&self, tenant: Tenant, filter: &Filter) -> Result<Vec<String>> {
        let mut query = filter.select("part ->> 'name' FROM (SELECT DISTINCT prompt", tenant);
        query.push(") AS used JOIN prompts ON id = used.prompt AND tenant = ").push_bind(tenant).push(
            " JOIN prompt_versions v ON v.prompt = key,
            json_array_elements(spec -> 'traits') WITH ORDINALITY AS parts (part, place) GROUP BY 1 ORDER BY min(place), 1",
        );
        Ok(query.build_query_scalar().fetch_all(&self.pool()).await?)
    }

    /// The names in one list, such as `key_points`, of the matching essays' prompts, in the prompts' own order.
    pub async fn part_names(&self, tenant: Tenant, filter: &Filter, list: &str) -> Result<Vec<String>> {
        let mut query = filter.select("part ->> 'name' FROM (SELECT DISTINCT prompt, prompt_version", tenant);
        query.push(") AS used JOIN prompts ON id = used.prompt AND tenant = ").push_bind(tenant);
        query.push(
            " JOIN prompt_versions v ON v.prompt = key AND v.version = prompt_version, json_array_elements(spec -> ",
        );
        query.push_bind(list).push(") WITH ORDINALITY AS parts (part, place) GROUP BY 1 ORDER BY min(place), 1");
        Ok(query.build_query_scalar().fetch_all(&self.pool()).await?)
    }
}
