//! The essays that need a person, and handing them out.

use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use metrics::gauge;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use analysis::engine::EssayResult;
use analysis::essay::{Invalid, check_comment, check_name, check_names};
use analysis::score::teaching::most_instructive;
use text::{Format, Span};

use super::Review;
use super::sql::{Dismissal, ReviewEntry, ReviewFilter};
use crate::essays::{Parts, StoredEssay};
use crate::grades::StoredRating;
use crate::platform::{Error, Result, Tenant};

/// How long a request helps with a backlog, whose rest is left to the next and to the chores.
const CATCH_UP: Duration = Duration::from_secs(2);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimRequest {
    rater: String,
    prompt: Option<String>,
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
    pub(super) async fn prepare_review(&self, tenant: Tenant, filter: &ReviewFilter) -> Result<bool> {
        check_names([("prompt", &filter.prompt), ("claimed_by", &filter.claimed_by)])?;
        if let Some(reason) = &filter.reason {
            let known = self.review_reasons().await?;
            if !known.contains(reason) {
                return Err(Invalid::new("reason", format!("must be one of {}", known.join(", "))).into());
            }
        }
        let is_behind = self.catch_up_review(tenant).await?;
        self.renew_teaching_offers(tenant, filter.prompt.as_deref()).await?;
        Ok(is_behind)
    }

    /// Says whether a backlog is left.
    async fn catch_up_review(&self, tenant: Tenant) -> Result<bool> {
        let started = Instant::now();
        while self.work_on_review_backlog(Some(tenant)).await? {
            if started.elapsed() > CATCH_UP {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Done when the queue is read, since the choice depends on the other essays and storing one must stay cheap.
    async fn renew_teaching_offers(&self, tenant: Tenant, prompt: Option<&str>) -> Result<()> {
        self.withdraw_teaching_offers(tenant).await?;
        for (prompt, lacking) in self.prompts_to_teach(tenant, prompt).await? {
            let candidates = self.teaching_candidates(tenant, &prompt).await?;
            let essays: Vec<_> = candidates.iter().map(|essay| (essay.words as usize, essay.is_taken)).collect();
            let chosen: Vec<_> =
                most_instructive(&essays, lacking as usize).into_iter().map(|at| candidates[at].key).collect();
            if !chosen.is_empty() {
                self.offer_for_teaching(&chosen).await?;
            }
        }
        Ok(())
    }

    /// `None` if there is nothing for this rater.
    pub(super) async fn claim(&self, tenant: Tenant, request: &ClaimRequest) -> Result<Option<Assignment>> {
        let ClaimRequest { rater, prompt, blind } = request;
        check_name("rater", rater)?;
        self.prepare_review(tenant, &ReviewFilter { prompt: prompt.clone(), ..ReviewFilter::default() }).await?;
        while let Some(id) = self.claim_review(tenant, rater, prompt.as_deref()).await? {
            // It may have been deleted since.
            if let Some(essay) = self.essays.stored(tenant, &id, Parts::ALL).await? {
                return self.assignment_of(essay, Some(rater), *blind == Some(true)).await.map(Some);
            }
        }
        match prompt {
            Some(id) if self.prompts.latest(tenant, id).await?.is_none() => Err(Error::missing("prompt", "prompt", id)),
            _ => Ok(None),
        }
    }

    pub(super) async fn assignment(
        &self,
        tenant: Tenant,
        id: &str,
        rater: Option<&str>,
        blind: bool,
    ) -> Result<Assignment> {
        self.assignment_of(self.essays.find(tenant, id, Parts::ALL).await?, rater, blind).await
    }

    async fn assignment_of(&self, essay: StoredEssay, rater: Option<&str>, blind: bool) -> Result<Assignment> {
        let blind = blind || self.grades.review_rule(&essay).await?.blind;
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

    pub(super) async fn release(&self, tenant: Tenant, request: &ReleaseRequest) -> Result<()> {
        check_name("id", &request.id).and(check_name("rater", &request.rater))?;
        let essay = self.essays.find(tenant, &request.id, Parts::default()).await?;
        self.release_review(&essay, &request.rater).await
    }

    pub(super) async fn dismiss(&self, tenant: Tenant, request: &DismissRequest) -> Result<()> {
        let DismissRequest { id, rater, comment } = request;
        check_name("id", id).and(check_comment(comment.as_deref()))?;
        check_names([("rater", rater)])?;
        let (_, lock) = self.essays.lock(tenant, id).await?;
        Ok(lock.dismiss(rater.as_deref(), comment.as_deref()).await?)
    }
}
