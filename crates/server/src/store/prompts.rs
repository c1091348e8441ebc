//! Prompts and their versions.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::later::known_part;
use super::record::entity_tag;
use super::{Result, Store, StoreError, Tenant, from_json, to_json};
use analysis::essay::PromptSpec;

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

impl Store {
    /// The prompt as now stored, and whether it is new. `check` may refuse the write, given the present entity tag.
    pub async fn put_prompt<E>(
        &self,
        tenant: Tenant,
        id: &str,
        spec: &PromptSpec,
        check: impl FnOnce(Option<String>) -> std::result::Result<(), E>,
    ) -> Result<std::result::Result<(StoredPrompt, bool), E>> {
        let mut transaction = self.begin().await?;
        let lock = "INSERT INTO prompts (tenant, id) VALUES ($1, $2)
            ON CONFLICT (tenant, id) DO UPDATE SET version = prompts.version RETURNING key, version, scorer";
        let (key, latest, scorer): (PromptKey, i32, _) =
            sqlx::query_as(lock).bind(tenant).bind(id).fetch_one(&mut *transaction).await?;
        let before: Option<String> =
            sqlx::query_scalar(SPEC).bind(key).bind(latest).fetch_optional(&mut *transaction).await?;
        if let Err(refusal) = check(before.as_deref().map(|json| etag_of(key, latest, json))) {
            return Ok(Err(refusal));
        }
        // A version with fields of a later release is never the same, and so is never overwritten.
        let same = before.and_then(|json| from_json::<PromptSpec>(&json).ok()?.edited_in_place(spec));
        let version = latest + i32::from(same.is_none());
        let spec = same.as_ref().unwrap_or(spec);
        let write = "WITH latest AS (UPDATE prompts SET version = $2, provisional_scores = $4 WHERE key = $1)
            INSERT INTO prompt_versions (prompt, version, spec) VALUES ($1, $2, $3::json)
            ON CONFLICT (prompt, version) DO UPDATE SET spec = excluded.spec RETURNING created_at";
        let write = sqlx::query_scalar(write).bind(key).bind(version).bind(to_json(spec));
        let created_at = write.bind(spec.provisional_scores).fetch_one(&mut *transaction).await?;
        super::review_upkeep::set_rule(&mut transaction, key, &spec.review.clone().unwrap_or_default()).await?;
        transaction.commit().await?;
        Ok(Ok((
            StoredPrompt {
                key,
                id: id.to_owned(),
                version,
                latest_version: version,
                scorer,
                created_at,
                etag: etag_of(key, version, &to_json(spec)),
                spec: spec.clone(),
                fields: from_json(&to_json(spec))?,
            },
            latest == 0,
        )))
    }

    pub async fn prompt(&self, tenant: Tenant, id: &str, version: Option<i32>) -> Result<Option<StoredPrompt>> {
        let select = "SELECT key, v.version, p.version, scorer, created_at, spec::text
            FROM prompts p JOIN prompt_versions v ON prompt = key AND v.version = coalesce($3, p.version) WHERE tenant = $1 AND id = $2";
        let found = sqlx::query_as(select).bind(tenant).bind(id).bind(version).fetch_optional(&self.pool()).await?;
        let read = |(key, version, latest_version, scorer, created_at, json): (_, _, _, _, _, String)| {
            let spec: PromptSpec = known_part(&json)?;
            let mut fields: Map<String, Value> = from_json(&to_json(&spec))?;
            fields.extend(from_json::<Map<String, Value>>(&json)?);
            let etag = etag_of(key, version, &json);
            Ok(StoredPrompt { key, id: id.to_owned(), version, latest_version, scorer, created_at, etag, spec, fields })
        };
        found.map(read).transpose()
    }

    pub async fn prompt_spec(&self, key: PromptKey, version: i32) -> Result<PromptSpec> {
        let spec: Option<String> =
            sqlx::query_scalar(SPEC).bind(key).bind(version).fetch_optional(&self.pool()).await?;
        known_part(&spec.ok_or(StoreError::PromptGone)?)
    }

    /// The prompt's versions that declare this scale, or that all leave it open.
    pub async fn versions_on_scale(&self, key: PromptKey, scale: Option<[f64; 2]>) -> Result<Vec<i32>> {
        let select = "SELECT version FROM prompt_versions WHERE prompt = $1
            AND (spec ->> 'score_min')::double precision IS NOT DISTINCT FROM $2
            AND (spec ->> 'score_max')::double precision IS NOT DISTINCT FROM $3 ORDER BY version";
        let select =
            sqlx::query_scalar(select).bind(key).bind(scale.map(|ends| ends[0])).bind(scale.map(|ends| ends[1]));
        Ok(select.fetch_all(&self.pool()).await?)
    }

    pub async fn list_prompts(&self, tenant: Tenant, after: &str, limit: i64) -> Result<Vec<PromptEntry>> {
        let select = "SELECT id, p.version, spec ->> 'title' AS title, scorer,
                ARRAY(SELECT source ->> 'name' FROM json_array_elements(spec -> 'sources') AS source) AS source_names
            FROM prompts p JOIN prompt_versions v ON prompt = key AND v.version = p.version
            WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT $3";
        Ok(sqlx::query_as(select).bind(tenant).bind(after).bind(limit).fetch_all(&self.pool()).await?)
    }

    /// The latest versions of the newest prompts of all tenants.
    pub async fn recent_prompts(&self, limit: i64) -> Result<Vec<(PromptKey, i32)>> {
        Ok(sqlx::query_as("SELECT key, version FROM prompts ORDER BY key DESC LIMIT $1")
            .bind(limit)
            .fetch_all(&self.pool())
            .await?)
    }

    /// `Some(false)` if it has essays and so stays; `None` if there is no such prompt.
    pub async fn delete_prompt(&self, tenant: Tenant, id: &str, cascade: bool) -> Result<Option<bool>> {
        // Most essays go before the prompt is locked, since inserts for it wait on that lock.
        if cascade {
            self.erase(tenant, id, "prompt = $2", "prompt = $2").await?;
        }
        let mut transaction = self.begin().await?;
        let mut run = async |sql: &'static str| {
            sqlx::query(sql).bind(tenant).bind(id).execute(&mut *transaction).await.map(|done| done.rows_affected())
        };
        if run("SELECT FROM prompts WHERE tenant = $1 AND id = $2 FOR UPDATE").await? == 0 {
            return Ok(None);
        }
        let in_use = "SELECT WHERE EXISTS (SELECT FROM essays WHERE tenant = $1 AND prompt = $2)
            OR EXISTS (SELECT FROM batch_rows JOIN batches ON key = batch WHERE tenant = $1 AND batch_rows.prompt = $2)";
        if !cascade && run(in_use).await? > 0 {
            return Ok(Some(false));
        }
        run("DELETE FROM essays WHERE tenant = $1 AND prompt = $2").await?;
        run("DELETE FROM prompts WHERE tenant = $1 AND id = $2").await?;
        transaction.commit().await?;
        Ok(Some(true))
    }
}

const SPEC: &str = "SELECT spec::text FROM prompt_versions WHERE prompt = $1 AND version = $2";
