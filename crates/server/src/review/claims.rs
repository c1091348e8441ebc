//! The essays that need a person, and handing them out.

use chrono::{DateTime, Utc};
use metrics::gauge;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Invalid, REASONS, check_comment, check_name, check_names};
use text::{Format, Span};

use super::Review;
use super::queue::{Dismissal, ReviewEntry, ReviewFilter};
use crate::essays::{Drafts, EssayKey, Filter, Parts, StoredEssay};
use crate::grades::{StoredRating, note_reason, refresh_queue};
use crate::platform::http::Identity;
use crate::platform::{Error, Reach, Result};

/// The reason of an essay that is in the queue only while a rater holds it.
pub const UNGRADED: &str = "ungraded";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimRequest {
    /// A person who has signed in need not say.
    rater: Option<String>,
    prompt: Option<String>,
    group: Option<String>,
    /// When the queue is empty, goes on to the essays that have no final score.
    rest: Option<bool>,
    /// True keeps this rater blind even where the prompt's rule does not.
    blind: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReleaseRequest {
    id: String,
    rater: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DismissRequest {
    id: String,
    rater: Option<String>,
    comment: Option<String>,
    /// Only these of its reasons, such as `watch_phrase` to say that it has been seen. All, unless given.
    reasons: Option<Vec<String>>,
}

/// An essay as a rater is shown it.
#[derive(Serialize, ToSchema)]
pub struct Assignment {
    id: String,
    prompt: Option<String>,
    prompt_version: Option<i32>,
    /// Empty if it is not in the queue.
    reasons: Vec<String>,
    claimed_by: Option<String>,
    claimed_until: Option<DateTime<Utc>>,
    blind: bool,
    /// Null once retention has removed it.
    text: Option<String>,
    format: Option<Format>,
    /// Where watch phrases were found.
    watched: Vec<Span>,
    /// With its evidence. Null for a blind rater.
    result: Option<EssayResult>,
    /// A blind rater sees only their own.
    ratings: Vec<StoredRating>,
    /// Empty for a blind rater.
    dismissals: Vec<Dismissal>,
}

/// What the queue holds of an essay, for its author's export.
#[derive(Serialize, ToSchema)]
pub struct ReviewRecord {
    queued: Option<ReviewEntry>,
    watched: Vec<Span>,
    dismissals: Vec<Dismissal>,
}

impl Review {
    pub async fn record_gauges(&self) -> Result<()> {
        for (reason, essays, seconds) in self.review_load().await? {
            gauge!("essaylens_review_queue_depth", "reason" => reason.clone()).set(essays as f64);
            gauge!("essaylens_review_longest_wait_seconds", "reason" => reason).set(seconds);
        }
        Ok(())
    }

    /// Brings the queue up to date, and says whether a backlog is left.
    pub(super) async fn prepare_review(&self, reach: &Reach, filter: &ReviewFilter) -> Result<bool> {
        check_names([("prompt", &filter.prompt), ("group", &filter.group), ("claimed_by", &filter.claimed_by)])?;
        filter.reason.as_deref().map_or(Ok(()), |reason| check_reason("reason", reason))?;
        let is_behind = self.catch_up(reach.tenant).await?;
        self.withdraw_offers(reach.tenant).await?;
        self.offer_for_teaching(reach, filter).await?;
        Ok(is_behind)
    }

    /// `None` if there is nothing for this rater.
    pub(super) async fn claim(&self, identity: &Identity, request: ClaimRequest) -> Result<Option<Assignment>> {
        let ClaimRequest { rater, prompt, group, rest, blind } = request;
        let rater = self.rater(identity, rater.as_deref()).await?.ok_or_else(|| Invalid::new("rater", "is missing"))?;
        let reach = &Reach { claimant: None, ..identity.reach.clone() };
        let filter = ReviewFilter { prompt, group, ..ReviewFilter::default() };
        self.prepare_review(reach, &filter).await?;
        let may_take_rest = rest == Some(true) && identity.reach.claimant.is_none();
        loop {
            match self.claim_review(reach, &rater, &filter).await? {
                // It may have been deleted since.
                Some(id) => {
                    if let Some(essay) = self.essays.stored(reach, &id, Parts::ALL).await? {
                        return self.assignment_of(essay, Some(&rater), blind == Some(true)).await.map(Some);
                    }
                }
                None if may_take_rest && self.queue_one_ungraded(reach, &rater, &filter).await? => {}
                None => break,
            }
        }
        match &filter.prompt {
            Some(id) if self.prompts.latest(reach.tenant, id).await?.is_none() => {
                Err(Error::missing("prompt", "prompt", id))
            }
            _ => Ok(None),
        }
    }

    async fn rater(&self, identity: &Identity, named: Option<&str>) -> Result<Option<String>> {
        match named.or(identity.person()) {
            Some(name) => self.grades.rater(identity, name).await.map(Some),
            None => Ok(None),
        }
    }

    /// False if every essay has a score, is queued already, or has this rater's rating.
    async fn queue_one_ungraded(
        &self,
        reach: &Reach,
        rater: &str,
        ReviewFilter { prompt, group, .. }: &ReviewFilter,
    ) -> Result<bool> {
        let ungraded = Filter {
            prompt: prompt.clone(),
            group: group.clone(),
            is_scored: Some(false),
            drafts: Drafts::Latest,
            ..Filter::default()
        };
        let mut query = ungraded.select("key", reach);
        query.push(" AND NOT EXISTS (SELECT FROM reviews WHERE essay = essays.key)");
        query
            .push(" AND NOT EXISTS (SELECT FROM added_reasons WHERE essay = essays.key AND reason = ")
            .push_bind(UNGRADED);
        query
            .push(") AND NOT EXISTS (SELECT FROM ratings WHERE essay = essays.key AND replaced_at IS NULL AND rater = ")
            .push_bind(rater);
        query.push(") ORDER BY submitted_at, key LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED");
        let mut transaction = self.db.begin().await?;
        let next: Vec<EssayKey> = query.build_query_scalar().fetch_all(&mut *transaction).await?;
        note_reason(&mut transaction, &next, UNGRADED, true).await?;
        transaction.commit().await?;
        Ok(!next.is_empty())
    }

    pub(super) async fn assignment(
        &self,
        identity: &Identity,
        id: &str,
        rater: Option<&str>,
        blind: bool,
    ) -> Result<Assignment> {
        let rater = self.rater(identity, rater).await?;
        self.assignment_of(self.essays.find(&identity.reach, id, Parts::ALL).await?, rater.as_deref(), blind).await
    }

    async fn assignment_of(&self, essay: StoredEssay, rater: Option<&str>, blind: bool) -> Result<Assignment> {
        let blind = blind || self.is_blind(&essay).await?;
        let ReviewRecord { queued, watched, dismissals } = self.review_record(&essay).await?;
        let mut ratings = self.grades.ratings_of(&essay).await?.items;
        ratings.retain(|rating| !blind || Some(rating.rater.as_str()) == rater);
        let mut result = essay.into_result()?;
        Ok(Assignment {
            id: result.id.clone(),
            prompt: result.prompt.clone(),
            prompt_version: result.prompt_version,
            claimed_by: queued.as_ref().and_then(|entry| entry.claimed_by.clone()),
            claimed_until: queued.as_ref().and_then(|entry| entry.claimed_until),
            reasons: queued.map(|entry| entry.reasons).unwrap_or_default(),
            blind,
            text: result.text.take(),
            format: result.format.take(),
            watched,
            result: (!blind).then_some(result),
            ratings,
            dismissals: if blind { Vec::new() } else { dismissals },
        })
    }

    pub async fn review_record(&self, essay: &StoredEssay) -> Result<ReviewRecord> {
        Ok(ReviewRecord {
            queued: self.review_of(essay).await?,
            watched: self.watch_spans(essay).await?,
            dismissals: self.dismissals(essay).await?,
        })
    }

    pub(super) async fn release(&self, identity: &Identity, request: &ReleaseRequest) -> Result<()> {
        check_name("id", &request.id)?;
        let rater = self.grades.rater(identity, &request.rater).await?;
        let essay = self.essays.find(&identity.reach, &request.id, Parts::default()).await?;
        self.release_review(&essay, &rater).await?;
        self.withdraw_offers(identity.reach.tenant).await
    }

    /// Sets aside the reasons for which the essay is queued now. Another reason may bring it back.
    pub(super) async fn dismiss(&self, identity: &Identity, request: &DismissRequest) -> Result<()> {
        let DismissRequest { id, rater, comment, reasons } = request;
        check_name("id", id).and(check_comment(comment.as_deref()))?;
        reasons.iter().flatten().try_for_each(|reason| check_reason("reasons", reason))?;
        let rater = self.rater(identity, rater.as_deref()).await?;
        let (essay, mut transaction) = self.essays.lock(&identity.reach, id).await?;
        essay.check_takes(comment.as_deref())?;
        let dismiss = "WITH released AS (UPDATE reviews SET claimed_by = NULL, claimed_until = NULL WHERE essay = $1 AND $4::text[] IS NULL)
            INSERT INTO dismissals (essay, reasons, rater, comment, dismissed_at)
            SELECT essay, ARRAY(SELECT reason FROM unnest(reasons) AS reason WHERE (reason = ANY ($4)) IS NOT FALSE), $2, $3, clock_timestamp()
            FROM reviews WHERE essay = $1";
        sqlx::query(dismiss).bind(essay.key).bind(rater).bind(comment).bind(reasons).execute(&mut *transaction).await?;
        refresh_queue(&mut transaction, &[essay.key]).await?;
        Ok(transaction.commit().await?)
    }
}

fn check_reason(field: &str, reason: &str) -> Result<(), Invalid> {
    REASONS
        .contains(&reason)
        .then_some(())
        .ok_or_else(|| Invalid::new(field, format!("must be one of {}", REASONS.join(", "))))
}
