//! The essays that the review queue offers while a prompt has no scorer.

use super::Review;
use crate::essays::EssayKey;
use crate::platform::{Result, Tenant};

/// Without a prompt named, offers are made for this many, those with the newest essays.
const PROMPTS_AT_ONCE: i64 = 20;
/// Offers are chosen among a prompt's newest essays.
const CANDIDATES: i64 = 1000;
const REASON: &str = "teaches_scorer";

#[derive(sqlx::FromRow)]
pub struct Candidate {
    pub key: EssayKey,
    pub words: i32,
    /// It has a score, or is on offer already.
    pub is_taken: bool,
}

impl Review {
    /// The prompts without a scorer whose offers have run low, with how many each lacks.
    pub(super) async fn prompts_to_teach(&self, tenant: Tenant, prompt: Option<&str>) -> Result<Vec<(String, i64)>> {
        let select = "SELECT id, wanted - offered FROM (
                SELECT id, (review_rule -> 'teaching_essays')::integer AS wanted,
                    (SELECT max(submitted_at) FROM essays WHERE tenant = $1 AND prompt = prompts.id) AS newest
                FROM prompts WHERE tenant = $1 AND (id = $2 OR $2 IS NULL) AND scorer IS NULL
                ORDER BY newest DESC NULLS LAST LIMIT $3
            ) AS recent, LATERAL (
                SELECT count(*) AS offered FROM reviews WHERE tenant = $1 AND prompt = id AND claimed_until > now() IS NOT TRUE
                    AND urgency >= urgency_of($4)
            ) AS offers
            WHERE newest IS NOT NULL AND offered < wanted";
        let select = sqlx::query_as(select).bind(tenant).bind(prompt).bind(PROMPTS_AT_ONCE);
        Ok(select.bind(REASON).fetch_all(&self.db.pool()).await?)
    }

    /// Leaves out what is queued for another reason, was dismissed, or has lost its text.
    pub(super) async fn teaching_candidates(&self, tenant: Tenant, prompt: &str) -> Result<Vec<Candidate>> {
        let select = "SELECT key, words, score IS NOT NULL OR reasons IS NOT NULL AS is_taken
            FROM (
                SELECT key, words, score, text IS NOT NULL AS has_text FROM essays WHERE tenant = $1 AND prompt = $2
                ORDER BY submitted_at DESC, key DESC LIMIT $3
            ) AS newest LEFT JOIN reviews ON essay = key
            WHERE has_text AND (reasons IS NULL OR reasons && ARRAY[$4, 'second_rating', 'rater_disagreement'])
                AND (score IS NOT NULL OR NOT EXISTS (SELECT FROM dismissals WHERE dismissals.essay = newest.key))
            ORDER BY key";
        Ok(sqlx::query_as(select)
            .bind(tenant)
            .bind(prompt)
            .bind(CANDIDATES)
            .bind(REASON)
            .fetch_all(&self.db.pool())
            .await?)
    }

    pub(super) async fn offer_for_teaching(&self, essays: &[EssayKey]) -> Result<()> {
        sqlx::query("SELECT add_review_reason($1, $2)").bind(essays).bind(REASON).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// For prompts that now have a scorer, or want no offers. An essay stays with a rater who holds it.
    pub(super) async fn withdraw_teaching_offers(&self, tenant: Tenant) -> Result<()> {
        let withdraw = "SELECT remove_review_reason(ARRAY(
            SELECT essay FROM reviews JOIN prompts ON prompts.tenant = $1 AND id = prompt
            WHERE reviews.tenant = $1 AND urgency >= urgency_of($2)
                AND (scorer IS NOT NULL OR review_rule -> 'teaching_essays' = '0') AND claimed_until > now() IS NOT TRUE
        ), $2)";
        sqlx::query(withdraw).bind(tenant).bind(REASON).execute(&self.db.pool()).await?;
        Ok(())
    }
}
