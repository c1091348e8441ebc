//! Making the machine's suggestions final, and taking that back.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use analysis::essay::{Act, Marks, Rubric, Score};
use analysis::score::{PredictedScore, Readiness};

use super::Review;
use super::queue::ReviewFilter;
use crate::essays::{Drafts, EssayKey, Filter, lock_all};
use crate::grades::{Ledger, NewEntry, enter, essays_entered_by};
use crate::platform::http::Identity;
use crate::platform::{Error, Reach, Result, Tenant};
use crate::prompts::{StoredPrompt, terms_of};

/// Few enough that a step's locks are short.
const ESSAYS_AT_ONCE: usize = 500;
const MOST_LISTED: i64 = 100;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptRequest {
    /// These essays, even if they are queued or their suggestions cannot be relied on. A person's score always stands.
    ids: Option<Vec<String>>,
    group: Option<String>,
    batch: Option<String>,
    /// Counts, and changes nothing.
    pub preview: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Acceptance {
    /// Null in a preview.
    pub id: Option<String>,
    accepted: usize,
    /// Essays that were asked for and have not been given their suggestion.
    held_back: usize,
    /// Their number for each cause: `in_review`, `no_suggestion`, `provisional`, `scorer_outdated`, `scorer_not_ready`,
    /// `not_compared`, `other_scale` or `graded`.
    held_back_for: BTreeMap<&'static str, usize>,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct PastAcceptance {
    id: String,
    accepted: i32,
    held_back: i32,
    undone: bool,
    made_by: String,
    created_at: DateTime<Utc>,
}

#[derive(sqlx::FromRow)]
struct Candidate {
    key: EssayKey,
    prompt_version: i32,
    predicted: Option<sqlx::types::Json<PredictedScore>>,
    has_human_score: bool,
    is_outdated: bool,
    is_queued: bool,
    is_compared: bool,
}

/// What decides which suggestions may be accepted.
struct Reliance {
    is_by_id: bool,
    live_scorer: Option<i32>,
    /// What is wrong with the live scorer.
    doubt: Option<&'static str>,
    /// By its version, that of each scorer that is still there.
    scales: foldhash::HashMap<i32, Option<[f64; 2]>>,
}

impl Reliance {
    fn marks(&self, essay: &Candidate, rubric: &Rubric) -> Result<Marks, &'static str> {
        let predicted = essay.predicted.as_deref().ok_or("no_suggestion")?;
        let on_step = |value: f64, scale| rubric.step.map_or(Score(value), |step| Score(value).on_step(scale, step));
        let trait_score = |(name, scale): (&String, &Option<[f64; 2]>)| {
            Some((name.clone(), on_step(predicted.traits.get(name)?.value, *scale)))
        };
        let traits = rubric.traits.iter().filter_map(trait_score).collect();
        let score = rubric.total_of(&traits).unwrap_or(on_step(predicted.value, rubric.scale));
        let fitted_on = self.scales.get(&predicted.scorer).copied().flatten();
        match self.doubt {
            _ if essay.has_human_score => Err("graded"),
            _ if !Score(predicted.value).means_the_same(fitted_on, rubric.scale) => Err("other_scale"),
            _ if self.is_by_id => Ok(Marks { score, traits }),
            _ if essay.is_queued => Err("in_review"),
            _ if predicted.provisional => Err("provisional"),
            _ if essay.is_outdated || self.live_scorer != Some(predicted.scorer) => Err("scorer_outdated"),
            Some(doubt) => Err(doubt),
            None if !essay.is_compared => Err("not_compared"),
            None => Ok(Marks { score, traits }),
        }
    }
}

impl Review {
    pub(super) async fn accept(&self, identity: &Identity, prompt: &str, request: AcceptRequest) -> Result<Acceptance> {
        let reach = &identity.reach;
        let prompt = self.prompts.find(reach.tenant, prompt, None).await?;
        let id = (request.preview != Some(true)).then(|| uuid::Uuid::now_v7().to_string());
        let reliance = self.reliance(reach.tenant, &prompt, request.ids.is_some()).await?;
        let wanted = self.wanted(reach, &prompt, request).await?;
        let mut outcome = Acceptance { id, accepted: 0, held_back: 0, held_back_for: BTreeMap::new() };
        if let Some(id) = &outcome.id {
            let insert = sqlx::query(
                "INSERT INTO acceptances (id, prompt, accepted, held_back, made_by) VALUES ($1, $2, 0, 0, $3)",
            );
            insert.bind(id).bind(prompt.key).bind(identity.actor()).execute(&self.db.pool()).await?;
        }
        let mut rubrics = foldhash::HashMap::default();
        for essays in wanted.chunks(ESSAYS_AT_ONCE) {
            let mut transaction = self.db.begin().await?;
            if outcome.id.is_some() {
                lock_all(&mut transaction, essays).await?;
            }
            let mut entries = Vec::new();
            for essay in candidates(&mut transaction, essays, self.overlap.is_on()).await? {
                if let std::collections::hash_map::Entry::Vacant(unread) = rubrics.entry(essay.prompt_version) {
                    unread.insert(
                        terms_of(&mut *transaction, reach.tenant, Some((&prompt.id, essay.prompt_version)))
                            .await?
                            .rubric,
                    );
                }
                let rubric = &rubrics[&essay.prompt_version];
                match reliance.marks(&essay, rubric) {
                    Ok(marks) => {
                        entries.push(NewEntry::new(essay.key, Act::Acceptance(marks), rubric, outcome.id.as_deref()))
                    }
                    Err(cause) => *outcome.held_back_for.entry(cause).or_default() += 1,
                }
            }
            outcome.accepted += entries.len();
            outcome.held_back = outcome.held_back_for.values().sum();
            if let Some(id) = &outcome.id {
                enter(&mut transaction, &entries, Some(&identity.actor())).await?;
                let count = sqlx::query("UPDATE acceptances SET accepted = $2, held_back = $3 WHERE id = $1").bind(id);
                count.bind(outcome.accepted as i32).bind(outcome.held_back as i32).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
        }
        Ok(outcome)
    }

    /// In the order of their keys. Without ids, the queue is first brought up to date, since it holds essays back.
    async fn wanted(&self, reach: &Reach, prompt: &StoredPrompt, request: AcceptRequest) -> Result<Vec<EssayKey>> {
        let AcceptRequest { ids, group, batch, .. } = request;
        let mut filter = Filter { prompt: Some(prompt.id.clone()), group, batch, ids, ..Filter::default() };
        filter.check()?;
        if filter.ids.is_none() {
            (filter.is_scored, filter.drafts) = (Some(false), Drafts::Latest);
            self.overlap.catch_up_on(reach.tenant, &prompt.id).await?;
            if self
                .prepare_review(reach, &ReviewFilter { prompt: filter.prompt.clone(), ..ReviewFilter::default() })
                .await?
            {
                return Err(Error::Unavailable(
                    "the review queue is being brought up to date; try again shortly".to_owned(),
                ));
            }
        }
        let mut query = filter.select("key, id", reach);
        let found: Vec<(EssayKey, String)> =
            query.push(" ORDER BY key").build_query_as().fetch_all(&self.db.pool()).await?;
        let found_ids: foldhash::HashSet<_> = found.iter().map(|(_, id)| id).collect();
        if let Some(missing) = filter.ids.iter().flatten().find(|id| !found_ids.contains(id)) {
            return Err(Error::missing("ids", "essay among those of this prompt", missing));
        }
        Ok(found.into_iter().map(|(key, _)| key).collect())
    }

    async fn reliance(&self, tenant: Tenant, prompt: &StoredPrompt, is_by_id: bool) -> Result<Reliance> {
        let mut doubt = None;
        if prompt.scorer.is_some() {
            let report = self.scorers.scorer_report(tenant, &prompt.id, prompt.scorer).await?;
            doubt = match report.validation.map(|validation| validation.verdict.level) {
                Some(Readiness::Refit) => Some("scorer_outdated"),
                _ if report.outdated => Some("scorer_outdated"),
                Some(Readiness::Ready | Readiness::WithReview) => None,
                _ => Some("scorer_not_ready"),
            };
        }
        let select = "SELECT s.version, nullif(ARRAY[spec ->> 'score_min', spec ->> 'score_max'], '{NULL,NULL}')::double precision[]
            FROM scorers s JOIN prompt_versions v ON v.prompt = s.prompt AND v.version = prompt_version WHERE s.prompt = $1";
        let scales = sqlx::query_as(select).bind(prompt.key).fetch_all(&self.db.pool()).await?.into_iter().collect();
        Ok(Reliance { is_by_id, live_scorer: prompt.scorer, doubt, scales })
    }

    /// The newest first. A teacher sees her own.
    pub(super) async fn acceptances(
        &self,
        identity: &Identity,
        prompt: &str,
        only: Option<&str>,
    ) -> Result<Vec<PastAcceptance>> {
        let prompt = self.prompts.find(identity.reach.tenant, prompt, None).await?;
        let select = "SELECT * FROM acceptances WHERE prompt = $1 AND (id = $2) IS NOT FALSE AND ($3 OR made_by = $4) ORDER BY id DESC LIMIT $5";
        let select = sqlx::query_as(select).bind(prompt.key).bind(only).bind(identity.reach.is_whole());
        Ok(select.bind(identity.actor()).bind(MOST_LISTED).fetch_all(&self.db.pool()).await?)
    }

    /// Takes back the scores that nobody has replaced since, and returns their number. It can be repeated.
    pub(super) async fn undo_acceptance(&self, identity: &Identity, prompt: &str, id: &str) -> Result<usize> {
        self.acceptances(identity, prompt, Some(id))
            .await?
            .pop()
            .ok_or_else(|| Error::missing("acceptance", "acceptance", id))?;
        let mut taken_back = 0;
        let entered = essays_entered_by(&self.db.pool(), id).await?;
        self.essays.check_reaches(&identity.reach, &entered).await?;
        for essays in entered.chunks(ESSAYS_AT_ONCE) {
            let mut transaction = self.db.begin().await?;
            let locked = lock_all(&mut transaction, essays).await?;
            let mut entries = Vec::new();
            for (essay, ledger) in Ledger::of_each(&mut *transaction, &locked).await? {
                let is_in_force = ledger.grade()?.accepted().is_some_and(|(_, source)| source.as_deref() == Some(id));
                taken_back += usize::from(is_in_force);
                // One that is covered would otherwise come back when what covers it is undone.
                entries.push(NewEntry::new(essay, Act::Undoing, &Rubric::default(), Some(id)));
            }
            enter(&mut transaction, &entries, Some(&identity.actor())).await?;
            transaction.commit().await?;
        }
        sqlx::query("UPDATE acceptances SET undone = true WHERE id = $1").bind(id).execute(&self.db.pool()).await?;
        Ok(taken_back)
    }
}

async fn candidates(connection: &mut PgConnection, essays: &[EssayKey], compares: bool) -> Result<Vec<Candidate>> {
    let select = "SELECT key, prompt_version, nullif(analysis ->> 'predicted_score', 'null')::json AS predicted,
            score IS NOT NULL AS has_human_score, 'scorer_outdated' = ANY (advisories) AS is_outdated,
            EXISTS (SELECT FROM reviews WHERE essay = key)
                OR EXISTS (SELECT FROM ratings WHERE essay = essays.key AND replaced_at IS NULL) AS is_queued,
            NOT ($2 AND EXISTS (SELECT FROM overlap_queue WHERE tenant = essays.tenant AND essay = key)) AS is_compared
        FROM essays WHERE key = ANY ($1)";
    Ok(sqlx::query_as(select).bind(essays).bind(compares).fetch_all(connection).await?)
}
