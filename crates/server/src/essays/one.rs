//! Reading, locking and changing one essay.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor};
use utoipa::ToSchema;

use analysis::engine::{EssayResult, Evidence, Findings};
use analysis::essay::{Details, Rubric, TraitScores};

use super::Essays;
use super::stored::{EssayKey, Parts, StoredEssay, read_findings};
use crate::platform::database::to_json;
use crate::platform::fairness::Priority;
use crate::platform::postgres::Transaction;
use crate::platform::{Error, Result, Tenant};

pub async fn fetch(
    connection: impl PgExecutor<'_>,
    tenant: Tenant,
    id: &str,
    parts: Parts,
    lock: bool,
) -> Result<Option<StoredEssay>> {
    let select = format!(
        "SELECT {} FROM essays WHERE tenant = $1 AND id = $2 {}",
        parts.columns(),
        if lock { "FOR UPDATE" } else { "" }
    );
    Ok(sqlx::query_as(AssertSqlSafe(select)).bind(tenant).bind(id).fetch_optional(connection).await?)
}

/// Without a score of its own, the essay has the one that its ratings give.
pub async fn set_details(connection: &mut PgConnection, essay: EssayKey, details: &Details) -> Result<()> {
    let update = r#"UPDATE essays SET "group" = $2, l1 = $3, metadata = $4::json,
            score = coalesce($5, rated_score),
            score_is_rated = CASE WHEN $5 IS NULL THEN rated_score IS NOT NULL ELSE score_is_rated AND score = $5 END,
            score1 = $6, score2 = $7,
        traits = $8::json WHERE key = $1"#;
    let update =
        sqlx::query(update).bind(essay).bind(&details.group).bind(&details.l1).bind(to_json(&details.metadata));
    let scores = [details.score, details.score1, details.score2];
    scores
        .into_iter()
        .fold(update, |update, score| update.bind(score.map(|score| score.0)))
        .bind(stored_traits(&details.traits))
        .execute(connection)
        .await?;
    Ok(())
}

pub fn stored_traits(traits: &TraitScores) -> Option<String> {
    (!traits.is_empty()).then(|| to_json(traits))
}

/// Replaces an essay's figures, if it still exists and they are of no newer prompt version; `keep_earlier` files the old ones.
pub async fn set_figures(
    connection: &mut PgConnection,
    essay: EssayKey,
    figures: &Figures,
    keep_earlier: bool,
) -> Result<bool> {
    let update = "WITH old AS (SELECT key, prompt_version, analysis, evidence FROM essays
            WHERE key = $1 AND (prompt_version > $2) IS NOT TRUE FOR UPDATE),
        filed AS (INSERT INTO earlier_results (essay, prompt_version, analysis, evidence) SELECT * FROM old WHERE $8)
        UPDATE essays SET prompt_version = $2, analysis = $3::json, engine = $4, words = $5,
            advisories = string_to_array($6, ' '), evidence = $7,
            watch_spans = nullif(coalesce($9::text::integer[], watch_spans), '{}')
        FROM old WHERE essays.key = old.key";
    let Figures { prompt_version, analysis, engine, words, advisories, evidence, watch_spans } = figures;
    let update = sqlx::query(update)
        .bind(essay)
        .bind(prompt_version)
        .bind(analysis)
        .bind(engine)
        .bind(words)
        .bind(advisories)
        .bind(evidence);
    Ok(update.bind(keep_earlier).bind(watch_spans).execute(connection).await?.rows_affected() > 0)
}

/// An essay that nobody else can change until this is saved or dropped.
pub struct Locked {
    pub transaction: Transaction,
    pub key: EssayKey,
}

impl Locked {
    /// Returns the essay as it now is.
    pub async fn save_details(mut self, details: &Details) -> Result<StoredEssay> {
        set_details(&mut self.transaction, self.key, details).await?;
        let select = format!("SELECT {} FROM essays WHERE key = $1", Parts::default().columns());
        let saved = sqlx::query_as(AssertSqlSafe(select)).bind(self.key).fetch_one(&mut *self.transaction).await?;
        self.transaction.commit().await?;
        Ok(saved)
    }

    pub async fn delete(mut self) -> Result<()> {
        sqlx::query("DELETE FROM essays WHERE key = $1").bind(self.key).execute(&mut *self.transaction).await?;
        Ok(self.transaction.commit().await?)
    }

    pub async fn save_figures(mut self, figures: &Figures) -> Result<()> {
        set_figures(&mut self.transaction, self.key, figures, false).await?;
        Ok(self.transaction.commit().await?)
    }
}

/// A result that rescoring replaced.
#[derive(Serialize, ToSchema)]
pub struct EarlierResult {
    pub prompt_version: Option<i32>,
    pub replaced_at: DateTime<Utc>,
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
}

impl Essays {
    pub async fn stored(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<Option<StoredEssay>> {
        self.db.promptly(fetch(&self.db.pool(), tenant, id, parts, false)).await
    }

    pub async fn lock_essay(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<Option<(StoredEssay, Locked)>> {
        let mut transaction = self.db.begin().await?;
        let essay = fetch(&mut *transaction, tenant, id, parts, true).await?;
        Ok(essay.map(|essay| {
            let key = essay.key;
            (essay, Locked { transaction, key })
        }))
    }

    /// Newest first.
    pub async fn earlier_results(&self, essay: &StoredEssay, with_evidence: bool) -> Result<Vec<EarlierResult>> {
        let select = "SELECT prompt_version, replaced_at, analysis::text, evidence FROM earlier_results WHERE essay = $1 ORDER BY key DESC";
        let read = |(prompt_version, replaced_at, analysis, evidence): (_, _, String, Vec<u8>)| {
            let evidence = with_evidence.then(|| Evidence::from_stored(&evidence)).flatten();
            Ok(EarlierResult { prompt_version, replaced_at, findings: read_findings(&analysis)?, evidence })
        };
        sqlx::query_as(select).bind(essay.key).fetch_all(&self.db.pool()).await?.into_iter().map(read).collect()
    }
}

/// An analysis in its stored form.
pub struct Figures {
    pub prompt_version: Option<i32>,
    pub analysis: String,
    pub engine: String,
    pub words: i32,
    pub advisories: String,
    pub evidence: Vec<u8>,
    /// The start and end of each watch phrase, as Postgres writes an array. `None` if they were not looked for.
    pub watch_spans: Option<String>,
}

impl Figures {
    pub fn new(prompt_version: Option<i32>, findings: &Findings, evidence: &Evidence) -> Self {
        Self {
            prompt_version,
            analysis: findings.to_stored(),
            engine: findings.engine.clone(),
            words: findings.words as i32,
            advisories: findings.advisories.codes().join(" "),
            evidence: evidence.to_stored(),
            watch_spans: findings.watched.as_ref().map(|spans| {
                let offsets: Vec<_> = spans.iter().map(|span| format!("{},{}", span.start, span.end)).collect();
                format!("{{{}}}", offsets.join(","))
            }),
        }
    }
}

impl Essays {
    /// With its entity tag.
    pub async fn result(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<(EssayResult, String)> {
        let stored = self.find(tenant, id, parts).await?;
        let etag = stored.etag();
        Ok((stored.into_result()?, etag))
    }

    pub(super) async fn history(&self, tenant: Tenant, id: &str, with_evidence: bool) -> Result<Vec<EarlierResult>> {
        let stored = self.find(tenant, id, Parts::default()).await?;
        self.earlier_results(&stored, with_evidence).await
    }

    pub async fn find(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<StoredEssay> {
        self.stored(tenant, id, parts).await?.ok_or_else(|| Error::missing("id", "essay", id))
    }

    pub async fn lock(&self, tenant: Tenant, id: &str) -> Result<(StoredEssay, Locked)> {
        self.lock_essay(tenant, id, Parts::default()).await?.ok_or_else(|| Error::missing("id", "essay", id))
    }

    /// That of the prompt version that a stored essay was scored under, with the traits that the prompt has gained since.
    pub async fn rubric_of(&self, tenant: Tenant, id: &str) -> Result<Rubric> {
        let stored = self.find(tenant, id, Parts::default()).await?;
        let Some((prompt, own)) = stored.prompt.as_deref().zip(stored.prompt_version) else {
            return Ok(Rubric::default());
        };
        let (key, latest) = self.prompts.latest(tenant, prompt).await?.ok_or_else(Error::prompt_gone)?;
        let mut rubric = self.prompts.prepared((key, own), Priority::Request).await?.rubric.clone();
        for (name, scale) in &self.prompts.prepared((key, latest), Priority::Request).await?.rubric.traits {
            rubric.traits.entry(name.clone()).or_insert(*scale);
        }
        Ok(rubric)
    }

    /// Those of these essays that are stored, without their texts.
    pub async fn with_ids(&self, tenant: Tenant, ids: &[&str]) -> Result<Vec<StoredEssay>> {
        let select = format!("SELECT {} FROM essays WHERE tenant = $1 AND id = ANY ($2)", Parts::default().columns());
        Ok(sqlx::query_as(AssertSqlSafe(select)).bind(tenant).bind(ids).fetch_all(&self.db.pool()).await?)
    }
}
