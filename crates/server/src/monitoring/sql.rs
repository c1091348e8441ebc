//! What monitoring reads, and the verdicts that it leaves.

use chrono::{DateTime, Utc};
use serde::Serialize;
use utoipa::ToSchema;

use analysis::monitor::{Audited, Finding, Judged};

use super::Monitoring;
use crate::essays::Filter;
use crate::platform::{Result, Tenant};
use crate::prompts::{PromptKey, StoredPrompt};

/// The newest that a report reads.
const MOST_AUDITS: i64 = 5000;
const MOST_RATINGS: i64 = 10_000;
const PROMPTS_AT_ONCE: i64 = 50;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct StoredVerdict {
    pub prompt: String,
    /// `machine`, `raters` or `drift`.
    pub check: String,
    verdict: String,
    detail: String,
    checked_at: DateTime<Utc>,
}

impl Monitoring {
    /// Those that have a human score, newest first, and how many of the live scorer's still wait for one.
    pub(super) async fn audited(&self, prompt: &StoredPrompt, within: &Filter) -> Result<(Vec<Audited>, usize)> {
        macro_rules! audits {
            () => {
                " FROM audits JOIN essays ON key = essay WHERE audits.prompt = $1
                    AND (submitted_at >= $2) IS NOT FALSE AND (submitted_at < $3) IS NOT FALSE"
            };
        }
        let scored = concat!(
            "SELECT submitted_at, scorer, machine_score, score",
            audits!(),
            " AND score IS NOT NULL ORDER BY essay DESC LIMIT $4"
        );
        let scored = sqlx::query_as(scored).bind(prompt.key).bind(within.from).bind(within.to).bind(MOST_AUDITS);
        let read = |(submitted_at, scorer, machine, human)| Audited { submitted_at, scorer, machine, human };
        let mut scored: Vec<_> = scored.fetch_all(&self.db.pool()).await?.into_iter().map(read).collect();
        scored.sort_by_key(|essay| std::cmp::Reverse(essay.submitted_at));
        let waiting = sqlx::query_scalar(concat!("SELECT count(*)", audits!(), " AND score IS NULL AND scorer = $4"));
        let waiting = waiting.bind(prompt.key).bind(within.from).bind(within.to).bind(prompt.scorer);
        let waiting: i64 = waiting.fetch_one(&self.db.pool()).await?;
        Ok((scored, waiting as usize))
    }

    /// The ratings in force, newest first, that were given on the prompt's present scale.
    pub(super) async fn judged(&self, tenant: Tenant, prompt: &StoredPrompt, within: &Filter) -> Result<Vec<Judged>> {
        let select = "SELECT essay, rater, score, rated_at,
                CASE WHEN (predicted ->> 'scorer')::integer > 0 THEN (predicted ->> 'value')::double precision END
            FROM (
                SELECT essay, rater, ratings.score, rated_at, analysis -> 'predicted_score' AS predicted
                FROM ratings JOIN essays ON essays.key = essay
                WHERE ratings.tenant = $1 AND essays.tenant = $1 AND prompt = $2 AND replaced_at IS NULL
                    AND (rated_at >= $3) IS NOT FALSE AND (rated_at < $4) IS NOT FALSE
                    AND scale IS NOT DISTINCT FROM $5
                ORDER BY ratings.key DESC LIMIT $6
            ) AS newest ORDER BY rated_at DESC";
        let select = sqlx::query_as(select).bind(tenant).bind(&prompt.id).bind(within.from).bind(within.to);
        let select = select.bind(prompt.spec.scale()).bind(MOST_RATINGS);
        let read = |(essay, rater, score, rated_at, machine)| Judged { essay, rater, score, rated_at, machine };
        Ok(select.fetch_all(&self.db.pool()).await?.into_iter().map(read).collect())
    }

    pub(super) async fn save_verdicts(&self, prompt: PromptKey, findings: [(&str, &Finding); 3]) -> Result<()> {
        let upsert = r#"INSERT INTO verdicts (prompt, "check", verdict, detail) SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[])
            ON CONFLICT (prompt, "check") DO UPDATE SET verdict = excluded.verdict, detail = excluded.detail, checked_at = now()"#;
        sqlx::query(upsert)
            .bind(prompt)
            .bind(findings.map(|(check, _)| check))
            .bind(findings.map(|(_, finding)| finding.verdict.name()))
            .bind(findings.map(|(_, finding)| finding.detail.as_str()))
            .execute(&self.db.pool())
            .await?;
        Ok(())
    }

    /// Of all tenants: every ten minutes for a prompt with an essay from the last fortnight, and daily for the others.
    pub(super) async fn prompts_to_check(&self) -> Result<Vec<(Tenant, String)>> {
        let select = r#"SELECT tenant, id FROM prompts LEFT JOIN verdicts ON prompt = key AND "check" = 'machine'
            WHERE checked_at IS NULL OR checked_at < now() - interval '1 day'
                OR checked_at < now() - interval '10 minutes' AND EXISTS (
                    SELECT FROM essays WHERE tenant = prompts.tenant AND essays.prompt = prompts.id
                        AND submitted_at > now() - interval '14 days'
                )
            ORDER BY checked_at NULLS FIRST LIMIT $1"#;
        Ok(sqlx::query_as(select).bind(PROMPTS_AT_ONCE).fetch_all(&self.db.pool()).await?)
    }

    /// By prompt and check.
    pub(super) async fn stored_verdicts(
        &self,
        tenant: Tenant,
        verdict: Option<&str>,
        (prompt, check): (String, String),
        limit: usize,
    ) -> Result<Vec<StoredVerdict>> {
        let select = r#"SELECT id AS prompt, "check", verdict, detail, checked_at FROM verdicts JOIN prompts ON key = prompt
            WHERE tenant = $1 AND (verdict = $2) IS NOT FALSE AND (id, "check") > ($3, $4) ORDER BY id, "check" LIMIT $5"#;
        let select = sqlx::query_as(select).bind(tenant).bind(verdict).bind(prompt).bind(check).bind(limit as i64);
        Ok(select.fetch_all(&self.db.pool()).await?)
    }

    /// How many prompts, of all tenants, have each verdict on each check.
    pub(super) async fn count_verdicts(&self) -> Result<Vec<(String, String, i64)>> {
        let select = sqlx::query_as(r#"SELECT "check", verdict, count(*) FROM verdicts GROUP BY 1, 2"#);
        self.db.promptly(async { Ok(select.fetch_all(&self.db.pool()).await?) }).await
    }
}
