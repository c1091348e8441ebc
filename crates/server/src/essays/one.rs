//! Reading, locking and changing one essay.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor};
use utoipa::ToSchema;

use analysis::engine::{EssayResult, Evidence, Findings};
use analysis::essay::{Details, TraitScores};

use super::Essays;
use super::filter::Filter;
use super::stored::{EssayKey, Parts, StoredEssay, read_findings};
use crate::platform::database::to_json;
use crate::platform::postgres::Transaction;
use crate::platform::{Error, Reach, Result, Within};

async fn fetch(
    executor: impl PgExecutor<'_>,
    within: impl Within,
    id: &str,
    parts: Parts,
    lock: &str,
) -> Result<Option<StoredEssay>> {
    let mut query = Filter::default().select(&parts.columns(), within);
    Ok(query.push(" AND id = ").push_bind(id).push(lock).build_query_as().fetch_optional(executor).await?)
}

/// All in one order, so that no two callers deadlock. Those that have been deleted are left out.
pub async fn lock_all(connection: &mut PgConnection, essays: &[EssayKey]) -> Result<Vec<EssayKey>> {
    let lock = sqlx::query_scalar("SELECT key FROM essays WHERE key = ANY ($1) ORDER BY key FOR NO KEY UPDATE");
    Ok(lock.bind(essays).fetch_all(connection).await?)
}

pub async fn read_by_id(connection: &mut PgConnection, within: impl Within, id: &str) -> Result<Option<StoredEssay>> {
    fetch(connection, within, id, Parts::default(), "").await
}

pub async fn read_by_key(connection: &mut PgConnection, essay: EssayKey) -> Result<Option<StoredEssay>> {
    let select = format!("SELECT {} FROM essays WHERE key = $1", Parts::default().columns());
    Ok(sqlx::query_as(AssertSqlSafe(select)).bind(essay).fetch_optional(connection).await?)
}

/// All drafts of the essays that began with these.
pub async fn drafts_of(connection: &mut PgConnection, first_drafts: &[EssayKey]) -> Result<Vec<EssayKey>> {
    let select = sqlx::query_scalar("SELECT key FROM essays WHERE key = ANY ($1) OR first_draft = ANY ($1)");
    Ok(select.bind(first_drafts).fetch_all(connection).await?)
}

/// All but the score and the traits, which follow from the ledger.
pub async fn set_details(connection: &mut PgConnection, essay: EssayKey, details: &Details) -> Result<()> {
    let update =
        r#"UPDATE essays SET "group" = $2, l1 = $3, metadata = $4::json, score1 = $5, score2 = $6 WHERE key = $1"#;
    let update =
        sqlx::query(update).bind(essay).bind(&details.group).bind(&details.l1).bind(to_json(&details.metadata));
    let [first, second] = [details.score1, details.score2].map(|score| score.map(|score| score.0));
    update.bind(first).bind(second).execute(connection).await?;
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
    pub async fn stored(&self, within: impl Within, id: &str, parts: Parts) -> Result<Option<StoredEssay>> {
        self.db.promptly(fetch(&self.db.pool(), within, id, parts, "")).await
    }

    /// Nobody else can change the essay until the transaction ends.
    pub async fn lock_essay(
        &self,
        within: impl Within,
        id: &str,
        parts: Parts,
    ) -> Result<Option<(StoredEssay, Transaction)>> {
        let mut transaction = self.db.begin().await?;
        let essay = fetch(&mut *transaction, within, id, parts, " FOR NO KEY UPDATE").await?;
        Ok(essay.map(|essay| (essay, transaction)))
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
    pub async fn result(&self, within: impl Within, id: &str, parts: Parts) -> Result<(EssayResult, String)> {
        let stored = self.find(within, id, parts).await?;
        let etag = stored.etag();
        Ok((stored.into_result()?, etag))
    }

    pub async fn history(&self, within: impl Within, id: &str, with_evidence: bool) -> Result<Vec<EarlierResult>> {
        let stored = self.find(within, id, Parts::default()).await?;
        self.earlier_results(&stored, with_evidence).await
    }

    pub async fn find(&self, within: impl Within, id: &str, parts: Parts) -> Result<StoredEssay> {
        self.stored(within, id, parts).await?.ok_or_else(|| Error::missing("id", "essay", id))
    }

    pub async fn lock(&self, within: impl Within, id: &str) -> Result<(StoredEssay, Transaction)> {
        self.lock_essay(within, id, Parts::default()).await?.ok_or_else(|| Error::missing("id", "essay", id))
    }

    /// For an undo, whose essays may have moved since.
    pub async fn check_reaches(&self, reach: &Reach, essays: &[EssayKey]) -> Result<()> {
        let mut query = Filter::default().select("count(*)", reach);
        query.push(" AND key = ANY (").push_bind(essays).push(")");
        if reach.is_whole()
            || query.build_query_scalar::<i64>().fetch_one(&self.db.pool()).await? == essays.len() as i64
        {
            return Ok(());
        }
        Err(Error::Forbidden("some of its essays have moved to other classes than yours".to_owned()))
    }

    /// Those of these essays that are stored, without their texts.
    pub async fn with_ids(&self, within: impl Within, ids: &[&str]) -> Result<Vec<StoredEssay>> {
        let mut query = Filter::default().select(&Parts::default().columns(), within);
        Ok(query.push(" AND id = ANY (").push_bind(ids).push(")").build_query_as().fetch_all(&self.db.pool()).await?)
    }
}
