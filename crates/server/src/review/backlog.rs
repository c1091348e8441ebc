//! Looks at stored essays again: after an upgrade, a change of rule, or a change of the watch phrases.

use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use sqlx::PgConnection;

use analysis::essay::{Act, Essay};
use analysis::watch::Watch;

use super::Review;
use crate::essays::{EssayKey, Filter, Parts, Position, StoredEssay, lock_all};
use crate::grades::{NewEntry, enter, refresh_queue};
use crate::platform::database::to_json;
use crate::platform::fairness::Priority;
use crate::platform::{Result, Tenant};
use crate::prompts::terms_of;

/// Few enough that a step's locks are short.
const ESSAYS_AT_ONCE: usize = 500;
/// How long a request helps with a backlog, whose rest is left to the next and to the chores.
const CATCH_UP: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, sqlx::FromRow)]
struct Backlog {
    key: i64,
    tenant: Tenant,
    prompt: Option<String>,
    before_time: Option<DateTime<Utc>>,
    before_key: Option<i64>,
    rewatches: bool,
}

impl Review {
    pub async fn work_off_backlog(&self) -> Result<()> {
        while self.step(None).await? {}
        Ok(())
    }

    /// Says whether a backlog is left.
    pub(super) async fn catch_up(&self, tenant: Tenant) -> Result<bool> {
        let started = Instant::now();
        while self.step(Some(tenant)).await? {
            if started.elapsed() > CATCH_UP {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Through a backlog of this tenant, or of any. False if there is none.
    async fn step(&self, tenant: Option<Tenant>) -> Result<bool> {
        let newest =
            sqlx::query_as("SELECT * FROM review_backlog WHERE tenant = $1 OR $1 IS NULL ORDER BY key DESC LIMIT 1");
        let Some(backlog): Option<Backlog> = newest.bind(tenant).fetch_optional(&self.db.pool()).await? else {
            return Ok(false);
        };
        let filter = Filter { prompt: backlog.prompt.clone(), ..Filter::default() };
        let after = backlog.before_time.zip(backlog.before_key).map(|(time, key)| Position(time, key));
        let parts = Parts { text: backlog.rewatches, evidence: false };
        let essays = self.essays.list(backlog.tenant, &filter, parts, after, ESSAYS_AT_ONCE).await?;
        let next = essays.get(ESSAYS_AT_ONCE - 1).map(StoredEssay::position);
        let keys: Vec<_> = essays.iter().map(|essay| essay.key).collect();
        let watched = if backlog.rewatches { self.watched_in(backlog.tenant, essays).await? } else { Vec::new() };

        let mut transaction = self.db.begin().await?;
        let lock = sqlx::query_as("SELECT * FROM review_backlog WHERE key = $1 FOR UPDATE").bind(backlog.key);
        if lock.fetch_optional(&mut *transaction).await?.as_ref() != Some(&backlog) {
            return Ok(true);
        }
        let locked = lock_all(&mut transaction, &keys).await?;
        save_watched(&mut transaction, &watched).await?;
        refresh_queue(&mut transaction, &locked).await?;
        if let Some(prompt) = &backlog.prompt {
            apply_rule(&mut transaction, backlog.tenant, prompt, &locked).await?;
        }
        let progress = match next {
            Some(Position(time, key)) => {
                let update = "UPDATE review_backlog SET before_time = $2, before_key = $3 WHERE key = $1";
                sqlx::query(update).bind(backlog.key).bind(time).bind(key)
            }
            None => sqlx::query("DELETE FROM review_backlog WHERE key = $1").bind(backlog.key),
        };
        progress.execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// For each essay that still has its text, the start and end of each phrase.
    async fn watched_in(&self, tenant: Tenant, essays: Vec<StoredEssay>) -> Result<Vec<Value>> {
        let mut watches = foldhash::HashMap::default();
        let mut searches = Vec::new();
        for stored in essays.into_iter().filter(|essay| essay.has_text) {
            let (key, prompt_version, sources) = (stored.key, stored.prompt_version, stored.inline_sources()?);
            let essay = Essay { prompt_version, sources, ..stored.into_result()?.into_essay() };
            let of_prompt = (essay.prompt.clone(), prompt_version, essay.sources.as_ref().map(|_| key));
            if !watches.contains_key(&of_prompt) {
                watches.insert(of_prompt.clone(), self.submissions.current_watch(tenant, &essay).await?);
            }
            searches.push((key, essay, watches[&of_prompt].clone()));
        }
        let search = |(key, essay, watch): (EssayKey, Essay, Option<Arc<Watch>>)| {
            let spans =
                watch.map(|watch| watch.find(&essay.text, essay.format.unwrap_or_default())).unwrap_or_default();
            json!({"essay": key, "spans": spans.iter().flat_map(|span| [span.start, span.end]).collect::<Vec<_>>()})
        };
        self.workers.run(Priority::Background, move || searches.into_iter().map(search).collect()).await
    }
}

/// What an earlier list found stays until somebody has seen it.
async fn save_watched(connection: &mut PgConnection, watched: &[Value]) -> Result<()> {
    let update = "UPDATE essays SET watch_spans = spans, watched_at = clock_timestamp()
        FROM json_to_recordset($1::json) AS found (essay bigint, spans integer[])
        WHERE key = essay AND NOT spans <@ coalesce(watch_spans, '{}')";
    sqlx::query(update).bind(to_json(&watched)).execute(connection).await?;
    Ok(())
}

/// A prompt that now wants one rater has the score of each essay that waited for a second.
async fn apply_rule(connection: &mut PgConnection, tenant: Tenant, prompt: &str, essays: &[EssayKey]) -> Result<()> {
    let select = "SELECT essay, prompt_version FROM added_reasons JOIN essays ON key = essay WHERE essay = ANY ($1) AND reason = 'second_rating'";
    let waiting: Vec<(EssayKey, i32)> = sqlx::query_as(select).bind(essays).fetch_all(&mut *connection).await?;
    let mut entries = Vec::new();
    for (essay, version) in waiting {
        let terms = terms_of(&mut *connection, tenant, Some((prompt, version))).await?;
        if terms.rule.raters > 1 {
            break;
        }
        entries.push(NewEntry::new(essay, Act::RuleChange(terms.rule.deciding()), &terms.rubric, None));
    }
    enter(connection, &entries, None).await.map(drop)
}
