//! Reading the review queue, and claims on it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, Postgres, QueryBuilder};
use utoipa::ToSchema;

use analysis::essay::{REASONS, ReviewRule};
use text::Span;

use super::Review;
use crate::essays::StoredEssay;
use crate::platform::{Reach, Result};

/// A claim that has lapsed shows as none, and a blind rule hides the author.
const REVIEW_ENTRY: &str =
    "essay, urgency, (SELECT id FROM essays WHERE key = essay) AS id, prompt, reasons, entered_at,
    (SELECT \"group\" FROM essays WHERE key = essay),
    (SELECT author FROM essays WHERE key = essay AND NOT EXISTS (
        SELECT FROM prompts WHERE tenant = reviews.tenant AND id = reviews.prompt AND review_rule -> 'blind' = 'true'
    )) AS author,
    CASE WHEN claimed_until > now() THEN claimed_by END AS claimed_by,
    CASE WHEN claimed_until > now() THEN claimed_until END AS claimed_until";

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct ReviewEntry {
    #[serde(skip)]
    essay: i64,
    #[serde(skip)]
    urgency: i32,
    pub id: String,
    pub prompt: Option<String>,
    /// Null under a blind rule.
    author: Option<String>,
    group: Option<String>,
    /// The most urgent first.
    pub reasons: Vec<String>,
    pub entered_at: DateTime<Utc>,
    pub claimed_by: Option<String>,
    pub claimed_until: Option<DateTime<Utc>>,
}

/// An entry's place in the order of the queue.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ReviewPosition(i32, i64);

impl ReviewEntry {
    pub fn position(&self) -> ReviewPosition {
        ReviewPosition(self.urgency, self.essay)
    }
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct Dismissal {
    reasons: Vec<String>,
    rater: Option<String>,
    comment: Option<String>,
    dismissed_at: DateTime<Utc>,
}

#[derive(Clone, Default)]
pub struct ReviewFilter {
    pub prompt: Option<String>,
    pub group: Option<String>,
    pub reason: Option<String>,
    pub claimed_by: Option<String>,
}

impl ReviewFilter {
    fn push_to(&self, query: &mut QueryBuilder<Postgres>, reach: &Reach) {
        query.push(" FROM reviews WHERE tenant = ").push_bind(reach.tenant);
        reach.narrow(query, "reviews.essay");
        if let Some(group) = &self.group {
            query
                .push(r#" AND EXISTS (SELECT FROM essays WHERE key = essay AND "group" = "#)
                .push_bind(group)
                .push(")");
        }
        if let Some(prompt) = &self.prompt {
            query.push(" AND prompt = ").push_bind(prompt);
        }
        if let Some(reason) = &self.reason {
            query.push(" AND ").push_bind(reason).push(" = ANY (reasons)");
        }
        if let Some(rater) = &self.claimed_by {
            query.push(" AND claimed_until > now() AND claimed_by = ").push_bind(rater);
        }
    }
}

impl Review {
    /// Most urgent first, and then oldest first.
    pub(super) async fn list_reviews(
        &self,
        reach: &Reach,
        filter: &ReviewFilter,
        after: Option<ReviewPosition>,
        limit: usize,
    ) -> Result<Vec<ReviewEntry>> {
        let mut query = QueryBuilder::new(format!("SELECT {REVIEW_ENTRY}"));
        filter.push_to(&mut query, reach);
        if let Some(ReviewPosition(urgency, essay)) = after {
            query.push(" AND (urgency, essay) > (").push_bind(urgency).push(", ").push_bind(essay).push(")");
        }
        query.push(" ORDER BY urgency, essay LIMIT ").push_bind(limit as i64);
        Ok(query.build_query_as().fetch_all(&self.db.pool()).await?)
    }

    pub(super) async fn count_reviews(&self, reach: &Reach, filter: &ReviewFilter) -> Result<i64> {
        let mut query = QueryBuilder::new("SELECT count(*)");
        filter.push_to(&mut query, reach);
        Ok(query.build_query_scalar().fetch_one(&self.db.pool()).await?)
    }

    pub(super) async fn is_blind(&self, essay: &StoredEssay) -> Result<bool> {
        let select =
            "SELECT EXISTS (SELECT FROM essays JOIN prompts ON prompts.tenant = essays.tenant AND prompts.id = prompt
            WHERE essays.key = $1 AND review_rule -> 'blind' = 'true')";
        Ok(sqlx::query_scalar(select).bind(essay.key).fetch_one(&self.db.pool()).await?)
    }

    pub(super) async fn review_of(&self, essay: &StoredEssay) -> Result<Option<ReviewEntry>> {
        let select = format!("SELECT {REVIEW_ENTRY} FROM reviews WHERE essay = $1");
        Ok(sqlx::query_as(AssertSqlSafe(select)).bind(essay.key).fetch_optional(&self.db.pool()).await?)
    }

    pub(super) async fn dismissals(&self, essay: &StoredEssay) -> Result<Vec<Dismissal>> {
        let select = "SELECT reasons, rater, comment, dismissed_at FROM dismissals WHERE essay = $1 ORDER BY key";
        Ok(sqlx::query_as(select).bind(essay.key).fetch_all(&self.db.pool()).await?)
    }

    pub(super) async fn watch_spans(&self, essay: &StoredEssay) -> Result<Vec<Span>> {
        let select = sqlx::query_scalar("SELECT unnest(watch_spans) FROM essays WHERE key = $1").bind(essay.key);
        let offsets: Vec<i32> = select.fetch_all(&self.db.pool()).await?;
        Ok(offsets.as_chunks().0.iter().map(|&[start, end]| Span { start: start as u32, end: end as u32 }).collect())
    }

    /// The id of the most urgent essay that nobody holds and this rater has not rated, or passed on to another.
    pub(super) async fn claim_review(
        &self,
        reach: &Reach,
        rater: &str,
        filter: &ReviewFilter,
    ) -> Result<Option<String>> {
        let mut query = QueryBuilder::new("WITH next AS (SELECT essay");
        filter.push_to(&mut query, reach);
        query
            .push(" AND (claimed_until > now()) IS NOT TRUE")
            .push(" AND NOT EXISTS (SELECT FROM ratings WHERE ratings.essay = reviews.essay AND replaced_at IS NULL AND rater = ")
            .push_bind(rater)
            .push(") AND NOT (reasons = '{rater_disagreement}' AND EXISTS (SELECT FROM dismissals WHERE dismissals.essay = reviews.essay AND rater = ")
            .push_bind(rater)
            .push(")) ORDER BY urgency, essay LIMIT 1 FOR UPDATE SKIP LOCKED) UPDATE reviews SET claimed_by = ")
            .push_bind(rater)
            .push(
                ", claimed_until = now() + interval '1 second' * coalesce(
                (SELECT (review_rule ->> 'claim_seconds')::integer FROM prompts WHERE tenant = reviews.tenant AND id = prompt), ",
            )
            .push_bind(ReviewRule::default().claim_seconds as i32)
            .push(") FROM next WHERE reviews.essay = next.essay RETURNING (SELECT id FROM essays WHERE key = reviews.essay)");
        Ok(query.build_query_scalar().fetch_optional(&self.db.pool()).await?)
    }

    pub(super) async fn release_review(&self, essay: &StoredEssay, rater: &str) -> Result<()> {
        let update = "UPDATE reviews SET claimed_by = NULL, claimed_until = NULL WHERE essay = $1 AND lower(claimed_by) = lower($2)";
        sqlx::query(update).bind(essay.key).bind(rater).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// For each reason, how many essays of all tenants have it as their most urgent, and the seconds that the oldest has waited.
    pub(super) async fn review_load(&self) -> Result<Vec<(String, i64, f64)>> {
        let select =
            "SELECT reason, coalesce(essays, 0), coalesce(extract(epoch FROM now() - oldest), 0)::double precision
            FROM unnest($1::text[]) AS reason LEFT JOIN (
                SELECT reasons[1] AS reason, count(*) AS essays, min(entered_at) AS oldest FROM reviews GROUP BY 1
            ) AS queued USING (reason)";
        self.db.promptly(async { Ok(sqlx::query_as(select).bind(REASONS).fetch_all(&self.db.pool()).await?) }).await
    }
}
