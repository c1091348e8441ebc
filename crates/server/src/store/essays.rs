//! Storing, reading and changing single essays.

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use serde::Serialize;
use sqlx::{AssertSqlSafe, PgConnection, PgExecutor};
use utoipa::ToSchema;

use super::choice::select_choice;
use super::record::{EssayKey, read_findings};
use super::{Figures, Parts, Record, Result, Store, StoredEssay, Tenant, Transaction, to_json};
use analysis::engine::{Evidence, Findings};
use analysis::essay::{Details, TraitScores};
use text::Format;

/// Inserts in one statement, and says of each record whether it went in: its id was free, and what it assumed still held.
pub(super) async fn insert(connection: impl PgExecutor<'_>, records: &[&Record]) -> Result<Vec<bool>> {
    // One order for all writers, so that two with the same ids cannot deadlock.
    let mut sorted = records.to_vec();
    sorted.sort_by_key(|record| (record.tenant, &record.id));
    // Of two with one id only the first is tried, so that a returned id names one record.
    sorted.dedup_by_key(|record| (record.tenant, &record.id));
    macro_rules! bind_columns {
        ($query:expr, $record:ident => $($value:expr),+) => { $query$(.bind(sorted.iter().map(|$record| $value).collect::<Vec<_>>()))+ };
    }
    // `(SELECT $1)` hides how few the rows are. Postgres would otherwise plan each small group anew.
    let statement = concat!(
        r#"INSERT INTO essays (tenant, id, prompt, prompt_version, author, "group", l1, score, score1, score2,
            submitted_at, batch, "row", posted, is_html, text, engine, words, evidence, metadata, inline_sources, analysis, advisories,
            is_sample, traits, watch_spans)
        SELECT a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t::json, u::json, v::json, string_to_array(w, ' '), z, traits::json,
            nullif(watch_spans, '{}')::integer[]
        FROM unnest((SELECT $1), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28)
            AS given (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, traits, watch_spans)
        WHERE y IS NULL OR y = (SELECT choice::text FROM ("#,
        select_choice!("a", "c", "x"),
        ") AS choice)
        ON CONFLICT (tenant, id) DO NOTHING RETURNING tenant, id"
    );
    let query = bind_columns!(sqlx::query_as(statement), r =>
        r.tenant, r.id.as_str(), r.essay.prompt.as_deref(), r.figures.prompt_version,
        r.essay.author.as_deref(), r.essay.group.as_deref(), r.essay.l1.as_deref(),
        r.essay.score.map(|score| score.0), r.essay.score1.map(|score| score.0), r.essay.score2.map(|score| score.0),
        r.submitted_at, r.batch.as_ref().map(|batch| batch.0.as_str()), r.batch.as_ref().map(|batch| batch.1),
        r.posted.as_slice(), r.essay.format == Some(Format::Html), r.essay.text.as_str(),
        r.figures.engine.as_str(), r.figures.words, r.figures.evidence.as_slice(),
        r.metadata.as_str(), r.essay.sources.as_ref().map(to_json), r.figures.analysis.as_str(), r.figures.advisories.as_str(),
        r.essay.model.as_deref(), r.assumed.as_ref().map(|choice| choice.whole.as_str()), r.is_sample,
        r.essay.traits.as_ref().and_then(stored_traits), r.figures.watch_spans.as_deref()
    );
    let mut inserted: HashSet<(Tenant, String)> = query.fetch_all(connection).await?.into_iter().collect();
    Ok(records.iter().map(|record| inserted.remove(&(record.tenant, record.id.clone()))).collect())
}

pub(super) async fn fetch(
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
pub(super) async fn set_details(connection: &mut PgConnection, essay: EssayKey, details: &Details) -> Result<()> {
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

pub(super) fn stored_traits(traits: &TraitScores) -> Option<String> {
    (!traits.is_empty()).then(|| to_json(traits))
}

/// Replaces an essay's figures, if it still exists and they are of no newer prompt version; `keep_earlier` files the old ones.
pub(super) async fn set_figures(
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
    pub(super) transaction: Transaction,
    pub(super) key: EssayKey,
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

impl Store {
    pub async fn essay(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<Option<StoredEssay>> {
        self.promptly(fetch(&self.pool(), tenant, id, parts, false)).await
    }

    pub async fn lock_essay(&self, tenant: Tenant, id: &str, parts: Parts) -> Result<Option<(StoredEssay, Locked)>> {
        let mut transaction = self.begin().await?;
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
        sqlx::query_as(select).bind(essay.key).fetch_all(&self.pool()).await?.into_iter().map(read).collect()
    }
}
