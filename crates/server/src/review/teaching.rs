//! The few essays to grade first, while a prompt has no scorer. They are chosen when the queue is read, since the
//! choice depends on the other essays and storing one must stay cheap.

use sqlx::PgExecutor;

use analysis::essay::{ReviewRule, Situation};
use analysis::score::Priors;
use analysis::score::teaching::{self, Candidate};
use text::Format;

use super::Review;
use super::claims::UNGRADED;
use super::queue::ReviewFilter;
use crate::essays::{Drafts, EssayKey, Filter};
use crate::grades::note_reason;
use crate::platform::fairness::Priority;
use crate::platform::{Reach, Result, Tenant};

/// Without a prompt named, offers are made for this many, those with the newest essays.
const PROMPTS_AT_ONCE: i64 = 20;
/// Offers are chosen among a prompt's newest essays.
const CANDIDATES: i64 = 300;
const TEACHES: &str = "teaches_scorer";
/// Of a row of `essays`: it counts towards the prompt's `teaching_essays`, and goes on counting once it is graded.
const IS_TAKEN: &str = "(score IS NOT NULL OR EXISTS (SELECT FROM added_reasons WHERE essay = essays.key
    AND reason IN ('teaches_scorer', 'second_rating', 'rater_disagreement')))";
/// Of the same row: the share of its prompt's key points that it makes.
const POINTS_MADE: &str = "(SELECT avg((status = 'made')::integer)::double precision FROM json_to_recordset(
    CASE WHEN json_typeof(analysis -> 'key_points') = 'array' THEN analysis -> 'key_points' END) AS point (status text))";

#[derive(sqlx::FromRow)]
struct StoredCandidate {
    key: EssayKey,
    text: String,
    is_html: bool,
    points_made: Option<f64>,
    is_taken: bool,
}

impl StoredCandidate {
    fn as_candidate(&self) -> Candidate<'_> {
        let format = if self.is_html { Format::Html } else { Format::Text };
        Candidate { text: &self.text, format, points_made: self.points_made, is_taken: self.is_taken }
    }
}

impl Review {
    pub(super) async fn offer_for_teaching(&self, reach: &Reach, filter: &ReviewFilter) -> Result<()> {
        let select = "SELECT id, (review_rule -> 'teaching_essays')::integer::bigint FROM prompts,
                LATERAL (SELECT max(submitted_at) FROM essays WHERE tenant = $1 AND prompt = prompts.id) AS own (newest)
            WHERE tenant = $1 AND (id = $2 OR $2 IS NULL) AND scorer IS NULL AND newest IS NOT NULL
            ORDER BY newest DESC LIMIT $3";
        let select = sqlx::query_as(select).bind(reach.tenant).bind(&filter.prompt).bind(PROMPTS_AT_ONCE);
        let prompts: Vec<(String, i64)> = select.fetch_all(&self.db.pool()).await?;
        for (prompt, wanted) in prompts {
            let essays = Filter { prompt: Some(prompt.clone()), drafts: Drafts::Latest, ..Filter::default() };
            if lacking(&self.db.pool(), reach, &essays, wanted).await? > 0 {
                self.offer(reach, &prompt, &essays, wanted).await?;
            }
        }
        Ok(())
    }

    async fn offer(&self, reach: &Reach, prompt: &str, essays: &Filter, wanted: i64) -> Result<()> {
        // It leaves out what is queued for another reason, or was dismissed.
        let mut query =
            essays.select(&format!("key, text, is_html, {POINTS_MADE} AS points_made, {IS_TAKEN} AS is_taken"), reach);
        query.push(format!(
            " AND text IS NOT NULL AND ({IS_TAKEN} OR accepted_score IS NULL AND NOT EXISTS (SELECT FROM reviews WHERE essay = essays.key)
                AND NOT EXISTS (SELECT FROM dismissals WHERE essay = essays.key))
            ORDER BY submitted_at DESC, key DESC LIMIT {CANDIDATES}"
        ));
        let candidates: Vec<StoredCandidate> = query.build_query_as().fetch_all(&self.db.pool()).await?;
        if candidates.iter().all(|essay| essay.is_taken) {
            return Ok(());
        }
        let count = lacking(&self.db.pool(), reach, essays, wanted).await?;
        let stored = self.prompts.find(reach.tenant, prompt, None).await?;
        let prompt = self.prompts.prepared((stored.key, stored.version), Priority::Request).await?;
        let choose = move || {
            let class: Vec<_> = candidates.iter().map(StoredCandidate::as_candidate).collect();
            teaching::choose(Priors::bundled(), Some(&prompt), &class, count)
                .into_iter()
                .map(|at| candidates[at].key)
                .collect::<Vec<_>>()
        };
        let chosen = self.workers.run(Priority::Request, choose).await?;

        // Another reader of the queue may have made its offers meanwhile.
        let mut transaction = self.db.begin().await?;
        reach.tenant.lock(&mut transaction).await?;
        if lacking(&mut *transaction, reach, essays, wanted).await? >= chosen.len() {
            note_reason(&mut transaction, &chosen, TEACHES, true).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Those of prompts that now have a scorer or want none, and the ungraded essays whose claims have ended.
    /// An essay stays with a rater who holds it.
    pub(super) async fn withdraw_offers(&self, tenant: Tenant) -> Result<()> {
        let select = "SELECT essay, reason FROM reviews JOIN added_reasons USING (essay)
                LEFT JOIN prompts ON prompts.tenant = $1 AND id = prompt
            WHERE reviews.tenant = $1 AND urgency >= $4 AND claimed_until > now() IS NOT TRUE
                AND (reason = $2 AND (scorer IS NOT NULL OR review_rule -> 'teaching_essays' = '0') OR reason = $3)";
        let offered = Situation { noted: vec![TEACHES.to_owned()], ..Situation::default() };
        let urgency = offered.place(&ReviewRule::default()).map(|place| place.urgency);
        let select = sqlx::query_as(select).bind(tenant).bind(TEACHES).bind(UNGRADED).bind(urgency);
        let stale: Vec<(EssayKey, String)> = select.fetch_all(&self.db.pool()).await?;
        for withdrawn in [TEACHES, UNGRADED] {
            let essays: Vec<_> =
                stale.iter().filter(|(_, reason)| reason == withdrawn).map(|(essay, _)| *essay).collect();
            if !essays.is_empty() {
                let mut transaction = self.db.begin().await?;
                note_reason(&mut transaction, &essays, withdrawn, false).await?;
                transaction.commit().await?;
            }
        }
        Ok(())
    }
}

async fn lacking(executor: impl PgExecutor<'_>, reach: &Reach, essays: &Filter, wanted: i64) -> Result<usize> {
    let mut taken = essays.select("true", reach);
    taken.push(format!(" AND {IS_TAKEN} LIMIT ")).push_bind(wanted);
    Ok(wanted as usize - taken.build().fetch_all(executor).await?.len())
}
