//! Registering and finding prompts and their versions.

use std::hash::Hash;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Map, Value};
use sqlx::PgConnection;
use utoipa::ToSchema;

use analysis::essay::{PromptSpec, ReviewRule};

use super::Prompts;
use crate::platform::database::{from_json, known_part, to_json};
use crate::platform::fairness::Priority;
use crate::platform::http::{Precondition, entity_tag, varied};
use crate::platform::{Error, Result, Tenant};

/// Never reused, so with a version it names content that cannot change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct PromptKey(i64);

#[derive(Serialize, ToSchema)]
pub struct StoredPrompt {
    #[serde(skip)]
    pub key: PromptKey,
    pub id: String,
    pub version: i32,
    pub latest_version: i32,
    /// The version of its live scorer.
    pub scorer: Option<i32>,
    pub created_at: DateTime<Utc>,
    /// Changes with every edit, also one that makes no version.
    #[serde(skip)]
    pub etag: String,
    /// What this release knows of it.
    #[serde(skip)]
    pub spec: PromptSpec,
    /// The same, with any fields that a later release stored.
    #[serde(flatten)]
    #[schema(value_type = Object)]
    fields: Map<String, Value>,
}

/// A prompt without its texts.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct PromptEntry {
    pub id: String,
    pub version: i32,
    pub title: Option<String>,
    pub source_names: Vec<String>,
    pub scorer: Option<i32>,
}

fn etag_of(key: PromptKey, version: i32, spec: &str) -> String {
    entity_tag(&format!("prompt {} {version} {spec}", key.0))
}

impl Prompts {
    /// The prompt as now stored, and whether it is new. `check` may refuse the write, given the present entity tag.
    pub async fn write<E>(
        &self,
        tenant: Tenant,
        id: &str,
        spec: &PromptSpec,
        check: impl FnOnce(Option<String>) -> Result<(), E>,
    ) -> Result<Result<(StoredPrompt, bool), E>> {
        let mut transaction = self.db.begin().await?;
        let lock = "INSERT INTO prompts (tenant, id) VALUES ($1, $2)
            ON CONFLICT (tenant, id) DO UPDATE SET version = prompts.version RETURNING key, version, scorer";
        let (key, latest, scorer): (PromptKey, i32, _) =
            sqlx::query_as(lock).bind(tenant).bind(id).fetch_one(&mut *transaction).await?;
        let before: Option<String> =
            sqlx::query_scalar(SPEC).bind(key).bind(latest).fetch_optional(&mut *transaction).await?;
        if let Err(refusal) = check(before.as_deref().map(|json| etag_of(key, latest, json))) {
            return Ok(Err(refusal));
        }
        let review = spec.review.clone().or_else(|| known_part::<PromptSpec>(before.as_deref()?).ok()?.review);
        let spec = &PromptSpec { review, ..spec.clone() };
        // A version with fields of a later release is never the same, and so is never overwritten.
        let same = before.and_then(|json| from_json::<PromptSpec>(&json).ok()?.edited_in_place(spec));
        let version = latest + i32::from(same.is_none());
        let spec = same.as_ref().unwrap_or(spec);
        let write = "WITH latest AS (UPDATE prompts SET version = $2, provisional_scores = $4 WHERE key = $1)
            INSERT INTO prompt_versions (prompt, version, spec) VALUES ($1, $2, $3::json)
            ON CONFLICT (prompt, version) DO UPDATE SET spec = excluded.spec RETURNING created_at";
        let write = sqlx::query_scalar(write).bind(key).bind(version).bind(to_json(spec));
        let created_at = write.bind(spec.provisional_scores).fetch_one(&mut *transaction).await?;
        set_rule(&mut transaction, key, &spec.review.clone().unwrap_or_default()).await?;
        transaction.commit().await?;
        Ok(Ok((
            StoredPrompt {
                key,
                id: id.to_owned(),
                version,
                latest_version: version,
                scorer,
                created_at,
                etag: varied(&etag_of(key, version, &to_json(spec)), &format!("{version} {scorer:?}")),
                spec: spec.clone(),
                fields: from_json(&to_json(spec))?,
            },
            latest == 0,
        )))
    }

    pub async fn stored(&self, tenant: Tenant, id: &str, version: Option<i32>) -> Result<Option<StoredPrompt>> {
        let select = "SELECT key, v.version, p.version, scorer, created_at, spec::text
            FROM prompts p JOIN prompt_versions v ON prompt = key AND v.version = coalesce($3, p.version) WHERE tenant = $1 AND id = $2";
        let found = sqlx::query_as(select).bind(tenant).bind(id).bind(version).fetch_optional(&self.db.pool()).await?;
        let read = |(key, version, latest_version, scorer, created_at, json): (_, _, i32, Option<i32>, _, String)| {
            let spec: PromptSpec = known_part(&json)?;
            let mut fields: Map<String, Value> = from_json(&to_json(&spec))?;
            fields.extend(from_json::<Map<String, Value>>(&json)?);
            let etag = varied(&etag_of(key, version, &json), &format!("{latest_version} {scorer:?}"));
            Ok(StoredPrompt { key, id: id.to_owned(), version, latest_version, scorer, created_at, etag, spec, fields })
        };
        found.map(read).transpose()
    }

    /// The id and latest version of the prompt that a file names by its id, or else by a title that only it has.
    pub async fn named(&self, tenant: Tenant, name: &str) -> Result<Option<(String, i32)>> {
        if let Some((_, version)) = self.latest(tenant, name).await? {
            return Ok(Some((name.to_owned(), version)));
        }
        let select =
            "SELECT id, p.version FROM prompts p JOIN prompt_versions v ON prompt = key AND v.version = p.version
            WHERE tenant = $1 AND lower(btrim(spec ->> 'title')) = lower(btrim($2)) LIMIT 2";
        let mut titled = sqlx::query_as(select).bind(tenant).bind(name).fetch_all(&self.db.pool()).await?;
        Ok(titled.pop().filter(|_| titled.is_empty()))
    }

    /// `None` if there is no such prompt.
    pub async fn latest(&self, tenant: Tenant, id: &str) -> Result<Option<(PromptKey, i32)>> {
        let select = sqlx::query_as("SELECT key, version FROM prompts WHERE tenant = $1 AND id = $2");
        Ok(select.bind(tenant).bind(id).fetch_optional(&self.db.pool()).await?)
    }

    pub async fn spec(&self, key: PromptKey, version: i32) -> Result<PromptSpec> {
        let spec: Option<String> =
            sqlx::query_scalar(SPEC).bind(key).bind(version).fetch_optional(&self.db.pool()).await?;
        known_part(&spec.ok_or_else(Error::prompt_gone)?)
    }

    /// By id and version, those that declare one.
    pub async fn scales(
        &self,
        tenant: Tenant,
        prompt: Option<&str>,
    ) -> Result<foldhash::HashMap<(String, i32), [f64; 2]>> {
        let select = "SELECT id, v.version, ARRAY[spec ->> 'score_min', spec ->> 'score_max']::double precision[]
            FROM prompts JOIN prompt_versions v ON prompt = key
            WHERE tenant = $1 AND (id = $2) IS NOT FALSE AND spec ->> 'score_max' IS NOT NULL";
        let found = sqlx::query_as(select).bind(tenant).bind(prompt).fetch_all(&self.db.pool()).await?;
        Ok(found.into_iter().map(|(id, version, scale)| ((id, version), scale)).collect())
    }

    /// The prompt's versions that declare this scale, or that all leave it open.
    pub async fn versions_on_scale(&self, key: PromptKey, scale: Option<[f64; 2]>) -> Result<Vec<i32>> {
        let select = "SELECT version FROM prompt_versions WHERE prompt = $1
            AND (spec ->> 'score_min')::double precision IS NOT DISTINCT FROM $2
            AND (spec ->> 'score_max')::double precision IS NOT DISTINCT FROM $3 ORDER BY version";
        let select =
            sqlx::query_scalar(select).bind(key).bind(scale.map(|ends| ends[0])).bind(scale.map(|ends| ends[1]));
        Ok(select.fetch_all(&self.db.pool()).await?)
    }

    pub(super) async fn list_prompts(&self, tenant: Tenant, after: &str, limit: usize) -> Result<Vec<PromptEntry>> {
        let select = "SELECT id, p.version, spec ->> 'title' AS title, scorer,
                ARRAY(SELECT source ->> 'name' FROM json_array_elements(spec -> 'sources') AS source) AS source_names
            FROM prompts p JOIN prompt_versions v ON prompt = key AND v.version = p.version
            WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3";
        Ok(sqlx::query_as(select).bind(tenant).bind(after).bind(limit as i64).fetch_all(&self.db.pool()).await?)
    }

    /// The latest versions of the newest prompts of all tenants.
    pub(super) async fn recent_prompts(&self, limit: i64) -> Result<Vec<(PromptKey, i32)>> {
        Ok(sqlx::query_as("SELECT key, version FROM prompts ORDER BY key DESC LIMIT $1")
            .bind(limit)
            .fetch_all(&self.db.pool())
            .await?)
    }
}

const SPEC: &str = "SELECT spec::text FROM prompt_versions WHERE prompt = $1 AND version = $2";

impl Prompts {
    /// The prompt as now stored, and whether it is new.
    pub async fn put(
        &self,
        tenant: Tenant,
        id: &str,
        spec: &PromptSpec,
        precondition: &Precondition,
    ) -> Result<(StoredPrompt, bool)> {
        spec.check(&self.settings.limits)?;
        let check = |etag: Option<String>| precondition.check("prompt", etag.as_deref(), None);
        let (stored, is_new) = self.write(tenant, id, spec, check).await??;
        // Its first essay then need not wait for the sources to be analysed.
        self.prepared((stored.key, stored.version), Priority::Request).await?;
        Ok((stored, is_new))
    }

    pub async fn find(&self, tenant: Tenant, id: &str, version: Option<i32>) -> Result<StoredPrompt> {
        let missing = || {
            version.map_or_else(
                || Error::missing("id", "prompt", id),
                |version| Error::missing("version", &format!("version of a prompt `{id}`"), &version.to_string()),
            )
        };
        self.stored(tenant, id, version).await?.ok_or_else(missing)
    }
}

/// If the rule has changed, the prompt's unscored essays are to be looked at again. Scores that were given stand.
pub async fn set_rule(connection: &mut PgConnection, prompt: PromptKey, rule: &ReviewRule) -> Result<()> {
    let update = "WITH changed AS (
            UPDATE prompts SET review_rule = $2::jsonb WHERE key = $1 AND review_rule <> $2::jsonb RETURNING tenant, id
        )
        INSERT INTO review_backlog (tenant, prompt) SELECT * FROM changed
        ON CONFLICT (tenant, prompt) DO UPDATE SET before_time = NULL, before_key = NULL";
    sqlx::query(update).bind(prompt).bind(to_json(rule)).execute(connection).await?;
    Ok(())
}

impl Prompts {
    /// Those of one prompt or of all, the newest prompts' first.
    pub async fn trait_names(&self, tenant: Tenant, prompt: Option<&str>, limit: i64) -> Result<Vec<String>> {
        let select = "SELECT own ->> 'name' FROM prompts p
            JOIN prompt_versions v ON prompt = key AND v.version = p.version, json_array_elements(spec -> 'traits') AS own
            WHERE tenant = $1 AND id = coalesce($2, id) GROUP BY 1 ORDER BY max(key) DESC, 1 LIMIT $3";
        Ok(sqlx::query_scalar(select).bind(tenant).bind(prompt).bind(limit).fetch_all(&self.db.pool()).await?)
    }
}
