//! A prompt's scorers: which there are, and which is live.

use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::Scorers;
use crate::platform::database::from_json;
use crate::platform::{Error, Result};
use crate::prompts::PromptKey;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct ScorerEntry {
    pub version: i32,
    /// `queued`, `running`, and at last `done` or `failed`.
    pub status: String,
    /// Whether new essays are scored by it.
    pub live: bool,
    /// `fast`, `deep`, or `format-1` for one that the first release fitted.
    pub recipe: String,
    /// The version of the prompt that it was fitted on.
    pub prompt_version: i32,
    pub created_at: DateTime<Utc>,
    /// While it is running.
    #[schema(value_type = Option<FitProgress>)]
    pub progress: Option<Json<FitProgress>>,
    pub error: Option<String>,
    /// How many of the essays that it was fitted on have been deleted since; null if it kept no list of them.
    pub deleted_essays: Option<i64>,
    /// How many of them have lost or changed their score since, as when an upload is undone.
    pub regraded_essays: i64,
    /// Whether it learned from the sample essays alone.
    pub only_samples: bool,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct FitProgress {
    pub stage: String,
    /// The steps of this stage.
    pub done: usize,
    pub total: usize,
}

/// An entry, with the figures by which scorers are told apart.
#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct ListedScorer {
    #[serde(flatten)]
    #[sqlx(flatten)]
    pub entry: ScorerEntry,
    pub essays: Option<i64>,
    pub qwk: Option<f64>,
}

impl Scorers {
    /// From the version `newest` down.
    pub(super) async fn scorers(&self, prompt: PromptKey, newest: i32, limit: usize) -> Result<Vec<ListedScorer>> {
        let select = "SELECT s.version, status, recipe, prompt_version, created_at, progress, error,
                s.version IS NOT DISTINCT FROM scorer AS live,
                (report ->> 'essays')::bigint AS essays, (report #>> '{agreement,qwk}')::double precision AS qwk,
                listed_essays - kept AS deleted_essays, regraded_essays,
                coalesce((notes ->> 'only_samples')::boolean, status = 'done' AND recipe <> 'format-1'
                    AND coalesce(are_samples, listed_essays IS NULL)) AS only_samples
            FROM scorers s JOIN prompts ON key = prompt, LATERAL (
                SELECT count(*) AS kept, bool_and(is_sample) AS are_samples,
                    count(*) FILTER (WHERE e.score IS NULL OR e.score <> l.score) AS regraded_essays
                FROM scorer_essays l JOIN essays e ON e.key = l.essay WHERE l.prompt = s.prompt AND l.version = s.version
            ) AS learned
            WHERE prompt = $1 AND s.version <= $2 ORDER BY s.version DESC LIMIT $3";
        Ok(sqlx::query_as(select).bind(prompt).bind(newest).bind(limit as i64).fetch_all(&self.db.pool()).await?)
    }

    /// The one that a roll back would make live.
    pub(super) async fn previous_scorer(&self, prompt: PromptKey) -> Result<Option<i32>> {
        let select = sqlx::query_scalar("SELECT (array_remove(activated, scorer))[1] FROM prompts WHERE key = $1");
        select.bind(prompt).fetch_optional(&self.db.pool()).await?.ok_or_else(Error::prompt_gone)
    }

    pub(super) async fn scorer_file(&self, prompt: PromptKey, version: i32) -> Result<Vec<u8>> {
        let select = "SELECT file FROM scorers WHERE prompt = $1 AND version = $2 AND file IS NOT NULL";
        let select = sqlx::query_scalar(select).bind(prompt).bind(version);
        select.fetch_optional(&self.db.pool()).await?.ok_or_else(Error::prompt_gone)
    }

    /// `None` until it is fitted.
    pub async fn stored_report<T: DeserializeOwned>(&self, prompt: PromptKey, version: i32) -> Result<Option<T>> {
        self.scorer_json("SELECT report::text FROM scorers WHERE prompt = $1 AND version = $2", prompt, version).await
    }

    /// What the service added to the report.
    pub(super) async fn scorer_notes<T: DeserializeOwned>(&self, prompt: PromptKey, version: i32) -> Result<Option<T>> {
        self.scorer_json("SELECT notes::text FROM scorers WHERE prompt = $1 AND version = $2", prompt, version).await
    }

    async fn scorer_json<T: DeserializeOwned>(
        &self,
        select: &'static str,
        prompt: PromptKey,
        version: i32,
    ) -> Result<Option<T>> {
        let select = sqlx::query_scalar::<_, Option<String>>(select).bind(prompt).bind(version);
        select.fetch_optional(&self.db.pool()).await?.flatten().as_deref().map(from_json).transpose()
    }

    /// The first of `scorers` that was fitted on a version with the same scale as `prompt_version`.
    pub(super) async fn first_on_scale(
        &self,
        prompt: PromptKey,
        prompt_version: i32,
        scorers: &[i32],
    ) -> Result<Option<i32>> {
        let select = "WITH scales AS (
                SELECT version, ARRAY[spec ->> 'score_min', spec ->> 'score_max']::double precision[] AS scale
                FROM prompt_versions WHERE prompt = $1
            )
            SELECT s.version FROM scorers s JOIN scales ON scales.version = prompt_version
            WHERE prompt = $1 AND s.version = ANY ($3) AND scale = (SELECT scale FROM scales WHERE version = $2)
            ORDER BY array_position($3, s.version) LIMIT 1";
        let select = sqlx::query_scalar(select).bind(prompt).bind(prompt_version).bind(scorers);
        Ok(select.fetch_optional(&self.db.pool()).await?)
    }

    /// False unless there is such a scorer, and it is fitted.
    pub(super) async fn make_live(&self, prompt: PromptKey, version: i32) -> Result<bool> {
        let mut transaction = self.db.begin().await?;
        lock_prompt(&mut transaction, prompt).await?;
        let is_live = activate(&mut transaction, prompt, version).await?;
        transaction.commit().await?;
        Ok(is_live)
    }

    /// Makes the one before it live again, if there is one, and returns that.
    pub(super) async fn make_previous_live(&self, prompt: PromptKey) -> Result<Option<i32>> {
        let update = "UPDATE prompts SET activated = array_remove(activated, scorer),
                scorer = (array_remove(activated, scorer))[1]
            WHERE key = $1 AND array_remove(activated, scorer) <> '{}' RETURNING scorer";
        Ok(sqlx::query_scalar(update).bind(prompt).fetch_optional(&self.db.pool()).await?)
    }

    /// `Some(false)` if it is live and so stays; `None` if there is no such scorer.
    pub(super) async fn delete_version(
        &self,
        prompt: PromptKey,
        version: i32,
        even_if_live: bool,
    ) -> Result<Option<bool>> {
        let mut transaction = self.db.begin().await?;
        if lock_prompt(&mut transaction, prompt).await? == Some(version) && !even_if_live {
            return Ok(Some(false));
        }
        let delete = "WITH forgotten AS (
                UPDATE prompts SET scorer = nullif(scorer, $2), activated = array_remove(activated, $2) WHERE key = $1
            )
            DELETE FROM scorers WHERE prompt = $1 AND version = $2";
        let deleted = sqlx::query(delete).bind(prompt).bind(version).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok((deleted.rows_affected() > 0).then_some(true))
    }
}

/// Puts changes to a prompt's scorers in order, without holding up its essays. Returns the live one.
pub async fn lock_prompt(connection: &mut PgConnection, prompt: PromptKey) -> Result<Option<i32>> {
    let lock = sqlx::query_scalar("SELECT scorer FROM prompts WHERE key = $1 FOR NO KEY UPDATE").bind(prompt);
    lock.fetch_optional(connection).await?.ok_or_else(Error::prompt_gone)
}

pub async fn activate(connection: &mut PgConnection, prompt: PromptKey, version: i32) -> Result<bool> {
    let update = "UPDATE prompts SET scorer = $2, activated = $2 || array_remove(activated, $2)
        WHERE key = $1 AND EXISTS (SELECT FROM scorers WHERE prompt = $1 AND version = $2 AND status = 'done')";
    Ok(sqlx::query(update).bind(prompt).bind(version).execute(connection).await?.rows_affected() > 0)
}
