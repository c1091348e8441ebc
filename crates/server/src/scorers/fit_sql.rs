//! A scorer on its way from being asked for to being stored, and the essays that it was fitted on.

use foldhash::HashMap;
use sqlx::PgConnection;

use super::Scorers;
use super::sql::{FitProgress, activate, lock_prompt};
use crate::platform::database::to_json;
use crate::platform::jobs::{JobKind, enqueue};
use crate::platform::{Error, Result, Tenant};
use crate::prompts::PromptKey;

/// Of one tenant.
const MOST_WAITING: i64 = 100;

/// What a fit leaves to be stored.
pub struct FittedScorer {
    pub prompt_version: i32,
    pub recipe: &'static str,
    pub file: Vec<u8>,
    /// JSON, as are the notes.
    pub report: String,
    pub notes: String,
    /// `None` if they are not stored essays.
    pub held_out: Option<Vec<LearnedEssay>>,
}

pub struct LearnedEssay {
    pub id: String,
    /// What a person gave it, and what the scorer did while it was held out.
    pub score: f64,
    pub held_out: f64,
}

/// A fit that has yet to end.
#[derive(sqlx::FromRow)]
pub struct PendingFit {
    pub prompt: PromptKey,
    pub prompt_id: String,
    pub version: i32,
    pub recipe: String,
}

impl Scorers {
    /// The new scorer's version; `None` if the tenant has too many waiting.
    pub(super) async fn queue_fit(&self, tenant: Tenant, prompt: PromptKey, recipe: &str) -> Result<Option<i32>> {
        let mut transaction = self.db.begin().await?;
        tenant.lock(&mut transaction).await?;
        let count = "SELECT count(*) FROM scorers JOIN prompts ON key = prompt WHERE tenant = $1 AND status = 'queued'";
        let waiting: i64 = sqlx::query_scalar(count).bind(tenant).fetch_one(&mut *transaction).await?;
        if waiting >= MOST_WAITING {
            return Ok(None);
        }
        let (version, subject) = add(&mut transaction, prompt, recipe).await?;
        enqueue(&mut transaction, tenant, JobKind::Scorer, &subject).await?;
        transaction.commit().await?;
        self.db.announce_jobs();
        Ok(Some(version))
    }

    /// By the subject of its job. `None` once it has ended or been deleted.
    pub(super) async fn pending_fit(&self, tenant: Tenant, subject: &str) -> Result<Option<PendingFit>> {
        let select = "SELECT prompt, id AS prompt_id, s.version, recipe FROM scorers s JOIN prompts ON key = prompt
            WHERE tenant = $1 AND prompt = split_part($2, '/', 1)::bigint AND s.version = split_part($2, '/', 2)::integer
                AND status IN ('queued', 'running')";
        Ok(sqlx::query_as(select).bind(tenant).bind(subject).fetch_optional(&self.db.pool()).await?)
    }

    /// False if nobody wants the fit any more.
    pub(super) async fn note_progress(&self, fit: &PendingFit, progress: &FitProgress) -> Result<bool> {
        let update = "UPDATE scorers SET status = 'running', progress = $3::json
            WHERE prompt = $1 AND version = $2 AND status IN ('queued', 'running')";
        let update = sqlx::query(update).bind(fit.prompt).bind(fit.version).bind(to_json(progress));
        Ok(update.execute(&self.db.pool()).await?.rows_affected() > 0)
    }

    pub(super) async fn fail_fit(&self, fit: &PendingFit, error: &str) -> Result<()> {
        let update = "UPDATE scorers SET status = 'failed', progress = NULL, error = $3
            WHERE prompt = $1 AND version = $2 AND status IN ('queued', 'running')";
        sqlx::query(update).bind(fit.prompt).bind(fit.version).bind(error).execute(&self.db.pool()).await?;
        Ok(())
    }

    pub(super) async fn finish_fit(&self, fit: &PendingFit, fitted: &FittedScorer) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        lock_prompt(&mut transaction, fit.prompt).await?;
        fill(&mut transaction, fit.prompt, fit.version, fitted).await?;
        Ok(transaction.commit().await?)
    }

    /// Stores a prompt's next scorer, makes it live, and returns its version.
    pub(super) async fn add_live_scorer(&self, prompt: PromptKey, fitted: &FittedScorer) -> Result<i32> {
        let mut transaction = self.db.begin().await?;
        let (version, _) = add(&mut transaction, prompt, fitted.recipe).await?;
        fill(&mut transaction, prompt, version, fitted).await?;
        activate(&mut transaction, prompt, version).await?;
        transaction.commit().await?;
        Ok(version)
    }

    /// By id, the rated essays that a scorer may have been fitted on, with their held-out scores where it kept them.
    /// One without a list has not seen those that it, or a later one, scored when they arrived.
    pub(super) async fn essays_seen_by(&self, prompt: PromptKey, version: i32) -> Result<HashMap<String, Option<f64>>> {
        let select =
            "SELECT id, held_out FROM scorer_essays s JOIN essays ON key = essay WHERE s.prompt = $1 AND version = $2
            UNION ALL
            SELECT e.id, NULL FROM prompts p JOIN essays e ON e.tenant = p.tenant AND e.prompt = p.id
            WHERE p.key = $1 AND score IS NOT NULL
                AND (SELECT listed_essays IS NULL FROM scorers WHERE prompt = $1 AND version = $2)
                AND (is_sample OR coalesce((analysis #>> '{predicted_score,scorer}')::integer, 0) < $2
                    OR EXISTS (SELECT FROM earlier_results WHERE essay = e.key))";
        Ok(sqlx::query_as(select).bind(prompt).bind(version).fetch_all(&self.db.pool()).await?.into_iter().collect())
    }
}

/// The new row's version, and the subject of a job for it.
async fn add(connection: &mut PgConnection, prompt: PromptKey, recipe: &str) -> Result<(i32, String)> {
    let insert =
        "WITH next AS (UPDATE prompts SET last_scorer = last_scorer + 1 WHERE key = $1 RETURNING last_scorer, version)
        INSERT INTO scorers (prompt, version, prompt_version, recipe, status)
        SELECT $1, last_scorer, version, $2, 'queued' FROM next RETURNING version, concat(prompt, '/', version)";
    sqlx::query_as(insert).bind(prompt).bind(recipe).fetch_optional(connection).await?.ok_or_else(Error::prompt_gone)
}

/// Changes nothing that is done already, since a version's content is cached.
async fn fill(connection: &mut PgConnection, prompt: PromptKey, version: i32, fitted: &FittedScorer) -> Result<()> {
    let fill = "WITH filled AS (
            UPDATE scorers SET status = 'done', progress = NULL, prompt_version = $3, file = $4, report = $5::json,
                notes = $6::json, listed_essays = $7
            WHERE prompt = $1 AND version = $2 AND status IN ('queued', 'running') RETURNING prompt
        )
        INSERT INTO scorer_essays SELECT $1, $2, e.key, held_out, given.score
        FROM filled JOIN prompts p ON p.key = filled.prompt, essays e,
            unnest($8::text[], $9::double precision[], $10::double precision[]) AS given (id, held_out, score)
        WHERE e.tenant = p.tenant AND e.id = given.id AND e.prompt = p.id FOR KEY SHARE OF e";
    let (ids, held_out, scores): (Vec<_>, Vec<_>, Vec<_>) =
        fitted.held_out.iter().flatten().map(|essay| (essay.id.as_str(), essay.held_out, essay.score)).collect();
    let fill = sqlx::query(fill).bind(prompt).bind(version).bind(fitted.prompt_version);
    let fill = fill.bind(&fitted.file).bind(&fitted.report).bind(&fitted.notes);
    fill.bind(fitted.held_out.as_ref().map(|essays| essays.len() as i32))
        .bind(ids)
        .bind(held_out)
        .bind(scores)
        .execute(connection)
        .await?;
    Ok(())
}
