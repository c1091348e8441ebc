//! A new essay on its way into its row.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use serde_json::json;
use sqlx::PgExecutor;

use analysis::engine::{EssayResult, Evidence, ScorePrediction};
use analysis::essay::{Essay, Situation, Suggestion};
use text::Format;

use super::choice::{Choice, select_choice};
use super::context::Context;
use crate::essays::{EssayKey, Figures, posted_fields, stored_traits};
use crate::platform::database::to_json;
use crate::platform::{Result, Tenant};

/// Whose a new essay is, and how it came.
#[derive(Clone)]
pub struct Arrival {
    pub tenant: Tenant,
    pub made_by: Option<String>,
    pub first_draft: Option<EssayKey>,
    pub is_sample: bool,
}

/// A new essay, ready to insert.
pub struct Record {
    pub arrival: Arrival,
    pub id: String,
    pub essay: Essay,
    /// If given, the essay goes in only while this is in force.
    pub assumed: Option<Arc<Choice>>,
    score: Option<f64>,
    metadata: String,
    submitted_at: DateTime<Utc>,
    batch: Option<(String, i32)>,
    posted: Vec<u8>,
    figures: Figures,
    lot: f64,
    /// As JSON: the first entry of its ledger, its place in the queue and in the audit, if it has any of them.
    beside: Option<String>,
}

impl Record {
    pub fn new(arrival: Arrival, context: &Context, essay: Essay, result: &EssayResult, evidence: &Evidence) -> Self {
        let posted = posted_fields(&essay, result.prompt_version)
            .into_iter()
            .flat_map(|(_, value)| value.unwrap_or_default().0.to_le_bytes());
        let lot = f64::from(uuid::Uuid::new_v4().as_fields().0) / f64::from(u32::MAX);
        Self {
            id: result.id.clone(),
            score: result.details.score.map(|score| score.0),
            metadata: to_json(&result.details.metadata),
            submitted_at: result.details.submitted_at.unwrap_or_else(Utc::now),
            batch: result.batch.clone().zip(result.row),
            posted: posted.collect(),
            figures: Figures::new(result.prompt_version, &result.findings, evidence),
            assumed: None,
            beside: beside(&arrival, context, result, lot),
            lot,
            arrival,
            essay,
        }
    }
}

fn beside(
    arrival: &Arrival,
    context: &Context,
    EssayResult { details, findings, .. }: &EssayResult,
    lot: f64,
) -> Option<String> {
    let predicted = findings.get::<ScorePrediction>().filter(|score| !score.provisional);
    let suggestion = predicted.as_ref().map(|score| Suggestion {
        confidence: score.confidence,
        percentiles: context.percentiles.clone(),
        lot: (!arrival.is_sample).then_some(lot),
    });
    let situation = Situation {
        has_score: details.score.is_some(),
        is_rated: false,
        is_watched: findings.watched.as_ref().is_some_and(|spans| !spans.is_empty()),
        noted: findings.advisories.codes(),
        suggestion,
        ..Situation::default()
    };
    let (reasons, urgency) = situation.place(&context.rule).map(|place| (place.reasons, place.urgency)).unzip();
    // An essay that comes with its score needs no rater, and is as new to the scorer as any other.
    let audited = predicted.filter(|_| situation.is_audited(&context.rule));
    let is_graded = details.score.is_some() || !details.traits.is_empty();
    (is_graded || reasons.is_some() || audited.is_some()).then(|| {
        let rubric = context.prompt.as_ref().map(|prompt| &prompt.rubric);
        to_json(&json!({
            "is_graded": is_graded, "scale": rubric.and_then(|rubric| rubric.scale), "trait_scales": rubric.map(|rubric| &rubric.traits),
            "made_by": arrival.made_by, "reasons": reasons, "urgency": urgency,
            "scorer": audited.as_ref().map(|score| score.scorer), "value": audited.map(|score| score.value),
        }))
    })
}

/// Inserts in one statement, and says of each record whether it went in: its id was free, and what it assumed still held.
pub async fn insert(connection: impl PgExecutor<'_>, records: &[&Record]) -> Result<Vec<bool>> {
    // One order for all writers, so that two with the same ids cannot deadlock.
    let mut sorted = records.to_vec();
    sorted.sort_by_key(|record| (record.arrival.tenant, &record.id));
    // Of two with one id only the first is tried, so that a returned id names one record.
    sorted.dedup_by_key(|record| (record.arrival.tenant, &record.id));
    macro_rules! bind_columns {
        ($query:expr, $record:ident => $($value:expr),+) => { $query$(.bind(sorted.iter().map(|$record| $value).collect::<Vec<_>>()))+ };
    }
    // `(SELECT $1)` hides how few the rows are. Postgres would otherwise plan each small group anew.
    let statement = concat!(
        r#"WITH added AS (
            INSERT INTO essays (tenant, id, prompt, prompt_version, author, "group", l1, score, score1, score2, submitted_at,
                batch, "row", posted, is_html, text, engine, words, evidence, metadata, inline_sources, analysis, advisories,
                is_sample, traits, watch_spans, lot, revises, first_draft)
            SELECT a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t::json, u::json, v::json, string_to_array(w, ' '),
                z, traits::json, nullif(watch_spans, '{}')::integer[], lot, revises, first_draft
            FROM unnest((SELECT $1), $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20,
                    $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31)
                AS given (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z, traits, watch_spans,
                    lot, revises, first_draft)
            WHERE y IS NULL OR y = (SELECT choice::text FROM ("#,
        select_choice!("a", "c", "x"),
        ") AS choice)
            ON CONFLICT (tenant, id) DO NOTHING RETURNING key, tenant, id, prompt, score, traits
        ), beside AS (
            SELECT added.*, rest.* FROM added JOIN unnest((SELECT $1), $2, $32) AS given (tenant, id, json) USING (tenant, id),
                json_to_record(json::json) AS rest (is_graded boolean, scale double precision[], trait_scales json,
                    made_by text, reasons text[], urgency integer, scorer integer, value double precision)
            WHERE json IS NOT NULL
        ), graded AS (
            INSERT INTO grades (essay, tenant, turn, origin, score, traits, scale, trait_scales, made_by)
            SELECT key, tenant, 1, 'posted', score, coalesce(traits, '{}'), scale, coalesce(trait_scales, '{}'), made_by
            FROM beside WHERE is_graded
        ), queued AS (
            INSERT INTO reviews (essay, tenant, prompt, reasons, urgency)
            SELECT key, tenant, prompt, reasons, urgency FROM beside WHERE reasons IS NOT NULL
        ), audited AS (
            INSERT INTO audits SELECT key, (SELECT key FROM prompts WHERE tenant = beside.tenant AND id = prompt), scorer, value
            FROM beside WHERE scorer IS NOT NULL
        )
        SELECT tenant, id FROM added"
    );
    let query = bind_columns!(sqlx::query_as(statement), r =>
        r.arrival.tenant, r.id.as_str(), r.essay.prompt.as_deref(), r.figures.prompt_version,
        r.essay.author.as_deref(), r.essay.group.as_deref(), r.essay.l1.as_deref(),
        r.score, r.essay.score1.map(|score| score.0), r.essay.score2.map(|score| score.0),
        r.submitted_at, r.batch.as_ref().map(|batch| batch.0.as_str()), r.batch.as_ref().map(|batch| batch.1),
        r.posted.as_slice(), r.essay.format == Some(Format::Html), r.essay.text.as_str(),
        r.figures.engine.as_str(), r.figures.words, r.figures.evidence.as_slice(),
        r.metadata.as_str(), r.essay.sources.as_ref().map(to_json), r.figures.analysis.as_str(), r.figures.advisories.as_str(),
        r.essay.model.as_deref(), r.assumed.as_ref().map(|choice| choice.whole.as_str()), r.arrival.is_sample,
        r.essay.traits.as_ref().and_then(stored_traits), r.figures.watch_spans.as_deref(),
        r.lot, r.essay.revises.as_deref(), r.arrival.first_draft, r.beside.as_deref()
    );
    let mut inserted: HashSet<(Tenant, String)> = query.fetch_all(connection).await?.into_iter().collect();
    Ok(records.iter().map(|record| inserted.remove(&(record.arrival.tenant, record.id.clone()))).collect())
}
