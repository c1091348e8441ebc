//! Keeps the review queue as `Situation::place` says. A new essay's place goes in with its row.

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, PgConnection};

use analysis::essay::{ReviewRule, Situation, Suggestion};

use crate::essays::{EssayKey, HAS_LATER_DRAFT, drafts_of, lock_all};
use crate::platform::Result;
use crate::platform::database::{known_part, to_json};

#[derive(sqlx::FromRow)]
struct Facts {
    key: EssayKey,
    has_score: bool,
    is_rated: bool,
    has_later_draft: bool,
    is_watched: bool,
    noted: Vec<String>,
    dismissed: Vec<String>,
    rule: Option<String>,
    scorer: Option<i32>,
    value: Option<f64>,
    confidence: Option<f64>,
    percentiles: Option<sqlx::types::Json<Vec<f64>>>,
    lot: Option<f64>,
}

impl Facts {
    fn into_row(self) -> Result<Value> {
        let rule: ReviewRule = self.rule.as_deref().map(known_part).transpose()?.unwrap_or_default();
        let percentiles = self.percentiles.map(|stored| stored.0).unwrap_or_default().into();
        let Self { has_score, is_rated, has_later_draft, is_watched, noted, dismissed, confidence, lot, .. } = self;
        let suggestion = self.scorer.map(|_| Suggestion { confidence, percentiles, lot });
        let situation = Situation { has_score, is_rated, has_later_draft, is_watched, noted, dismissed, suggestion };
        let (reasons, urgency) = situation.place(&rule).map(|place| (place.reasons, place.urgency)).unzip();
        // Once there is a score, the audit keeps what the machine said before any scorer could have learned it.
        let is_audited = (!has_score).then(|| situation.is_audited(&rule) && !has_later_draft);
        Ok(json!({
            "essay": self.key, "reasons": reasons, "urgency": urgency, "is_audited": is_audited, "scorer": self.scorer, "value": self.value,
        }))
    }
}

/// The caller holds the essays' locks.
pub async fn refresh_queue(connection: &mut PgConnection, essays: &[EssayKey]) -> Result<()> {
    if essays.is_empty() {
        return Ok(());
    }
    let select = format!(
        "SELECT essays.key, coalesce(score, accepted_score) IS NOT NULL AS has_score, score_is_rated AS is_rated,
            {HAS_LATER_DRAFT} AS has_later_draft,
            watch_spans IS NOT NULL AND NOT EXISTS (
                SELECT FROM dismissals WHERE essay = essays.key AND 'watch_phrase' = ANY (reasons)
                    AND (dismissed_at > watched_at) IS NOT FALSE
            ) AS is_watched,
            advisories || ARRAY(SELECT reason FROM added_reasons WHERE essay = essays.key) AS noted,
            ARRAY(SELECT unnest(reasons) FROM dismissals WHERE essay = essays.key) AS dismissed,
            review_rule::text AS rule, scorers.version AS scorer, predicted.value, predicted.confidence,
            nullif(confidence_percentiles, 'null') AS percentiles,
            CASE WHEN NOT is_sample AND NOT EXISTS (
                SELECT FROM scorer_essays AS seen WHERE essay = essays.key AND seen.version = scorers.version
            ) THEN coalesce(lot, (hashint8extended(essays.key, 0) & 1048575) / 1048576.0) END AS lot
        FROM essays LEFT JOIN prompts ON prompts.tenant = essays.tenant AND prompts.id = essays.prompt
            CROSS JOIN json_to_record(nullif(analysis ->> 'predicted_score', 'null')::json)
                AS predicted (scorer integer, value double precision, confidence double precision)
            LEFT JOIN scorers ON scorers.prompt = prompts.key AND scorers.version = predicted.scorer
        WHERE essays.key = ANY ($1)"
    );
    let facts: Vec<Facts> = sqlx::query_as(AssertSqlSafe(select)).bind(essays).fetch_all(&mut *connection).await?;
    let rows = facts.into_iter().map(Facts::into_row).collect::<Result<Vec<_>>>()?;
    let write = "WITH placed AS (
            SELECT placed.*, essays.tenant, essays.prompt FROM json_to_recordset($1::json)
                AS placed (essay bigint, reasons text[], urgency integer, is_audited boolean, scorer integer, value double precision)
            JOIN essays ON key = essay WHERE key = ANY ($2)
        ), done AS (DELETE FROM reviews WHERE essay = ANY (ARRAY(SELECT essay FROM placed WHERE reasons IS NULL))),
        unaudited AS (DELETE FROM audits WHERE essay = ANY (ARRAY(SELECT essay FROM placed WHERE NOT is_audited))),
        audited AS (
            INSERT INTO audits SELECT essay, key, placed.scorer, value
            FROM placed JOIN prompts ON prompts.tenant = placed.tenant AND id = prompt WHERE is_audited
            ON CONFLICT (essay) DO UPDATE SET scorer = excluded.scorer, machine_score = excluded.machine_score
        )
        INSERT INTO reviews (essay, tenant, prompt, reasons, urgency)
        SELECT essay, tenant, prompt, reasons, urgency FROM placed WHERE reasons IS NOT NULL
        ON CONFLICT (essay) DO UPDATE SET reasons = excluded.reasons, urgency = excluded.urgency
        WHERE (reviews.reasons, reviews.urgency) <> (excluded.reasons, excluded.urgency)";
    sqlx::query(write).bind(to_json(&rows)).bind(essays).execute(connection).await?;
    Ok(())
}

/// Gives essays a reason that their own rows do not show, or takes it from them.
pub async fn note_reason(connection: &mut PgConnection, essays: &[EssayKey], reason: &str, holds: bool) -> Result<()> {
    if essays.is_empty() {
        return Ok(());
    }
    let locked = lock_all(connection, essays).await?;
    let note = if holds {
        "INSERT INTO added_reasons SELECT unnest($1::bigint[]), $2 ON CONFLICT DO NOTHING RETURNING essay"
    } else {
        "DELETE FROM added_reasons WHERE essay = ANY ($1) AND reason = $2 RETURNING essay"
    };
    let changed = sqlx::query_scalar(note).bind(locked).bind(reason).fetch_all(&mut *connection).await?;
    refresh_queue(connection, &changed).await
}

/// For when a draft has come or gone, and so another is the latest.
pub async fn refresh_drafts(connection: &mut PgConnection, first_drafts: &[EssayKey]) -> Result<()> {
    if first_drafts.is_empty() {
        return Ok(());
    }
    let drafts = drafts_of(connection, first_drafts).await?;
    let locked = lock_all(connection, &drafts).await?;
    refresh_queue(connection, &locked).await
}
