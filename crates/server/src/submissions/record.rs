//! A new essay on its way into its row.

use std::sync::Arc;

use chrono::{DateTime, Utc};
use foldhash::HashSet;
use sqlx::PgExecutor;

use analysis::engine::{EssayResult, Evidence};
use analysis::essay::Essay;
use text::Format;

use super::choice::{Choice, select_choice};
use crate::essays::{Figures, posted_fields, stored_traits};
use crate::platform::database::to_json;
use crate::platform::{Result, Tenant};

/// A new essay, ready to insert.
pub struct Record {
    pub tenant: Tenant,
    pub id: String,
    pub essay: Essay,
    pub metadata: String,
    pub submitted_at: DateTime<Utc>,
    pub batch: Option<(String, i32)>,
    pub posted: Vec<u8>,
    pub figures: Figures,
    /// If given, the essay goes in only while this is in force.
    pub assumed: Option<Arc<Choice>>,
    pub is_sample: bool,
}

impl Record {
    pub fn new(tenant: Tenant, essay: Essay, result: &EssayResult, evidence: &Evidence) -> Self {
        let posted = posted_fields(&essay, result.prompt_version)
            .into_iter()
            .flat_map(|(_, value)| value.unwrap_or_default().0.to_le_bytes());
        Self {
            tenant,
            id: result.id.clone(),
            metadata: to_json(&result.details.metadata),
            submitted_at: result.details.submitted_at.unwrap_or_else(Utc::now),
            batch: result.batch.clone().zip(result.row),
            posted: posted.collect(),
            figures: Figures::new(result.prompt_version, &result.findings, evidence),
            assumed: None,
            is_sample: false,
            essay,
        }
    }
}

/// Inserts in one statement, and says of each record whether it went in: its id was free, and what it assumed still held.
pub async fn insert(connection: impl PgExecutor<'_>, records: &[&Record]) -> Result<Vec<bool>> {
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
