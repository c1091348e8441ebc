//! A job's turn at a batch: claim some rows, analyse them, store the outcomes.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::future::{BoxFuture, ready};
use serde_json::{Map, Value};

use super::catalog::Context;
use super::{Analyses, Error, Patch, Priority, Result, Service};
use crate::analyses::Analysis;
use crate::analyses::first_language::FirstLanguage;
use crate::essay::Essay;
use crate::store::{self, Batch, BatchKind, ClaimedRow, Figures, Job, Parts, Record, RowOutcome, StoreError};

/// After this long a job goes to the back of the queue, so that a large batch does not hold up a small one.
const TURN: Duration = Duration::from_secs(2);
const ROWS_AT_ONCE: usize = 32;
const MOST_ATTEMPTS: i16 = 5;

type Contexts = HashMap<(Option<String>, Option<i32>, Option<String>), Context>;
/// A row whose analysis is under way.
type Started = BoxFuture<'static, Result<RowOutcome>>;

impl Service {
    pub(super) async fn work_on_batch(&self, key: i64) -> store::Result<()> {
        let batch = self.store.batch_by_key(key).await?;
        let Some(batch) = batch.filter(|batch| matches!(batch.status.as_str(), "queued" | "running")) else {
            return Ok(());
        };
        let started = Instant::now();
        while started.elapsed() < TURN {
            let rows = self.store.claim_rows(&batch, ROWS_AT_ONCE).await?;
            if rows.is_empty() {
                // Others hold the last rows; if they die, their leases run out.
                return self.store.enqueue(&Job::Batch(key), TURN).await;
            }
            let numbers: Vec<_> = rows.iter().map(|row| row.row).collect();
            if let Err(error) = self.process(&batch, rows).await {
                tracing::warn!(batch = batch.id, %error, "rows go back to the queue");
                self.store.release_rows(&batch, &numbers, error.is_passing()).await?;
                if error.is_passing() {
                    return Err(StoreError::Unavailable(error.to_string()));
                }
            }
        }
        self.store.enqueue(&Job::Batch(key), Duration::ZERO).await
    }

    async fn process(&self, batch: &Batch, rows: Vec<ClaimedRow>) -> Result<()> {
        let mut contexts = Contexts::default();
        let mut started = Vec::new();
        for row in &rows {
            started
                .push(self.start(batch, row, &mut contexts).await.unwrap_or_else(|error| Box::pin(ready(Err(error)))));
        }
        let mut outcomes = Vec::new();
        for (row, outcome) in rows.iter().zip(started) {
            outcomes.push(match outcome.await {
                Ok(outcome) => (row.row, outcome),
                Err(error) if error.is_passing() => return Err(error),
                Err(error) => (row.row, RowOutcome::Failed(error.to_string())),
            });
        }
        Ok(self.store.finish_rows(batch, outcomes).await?)
    }

    async fn start(&self, batch: &Batch, row: &ClaimedRow, contexts: &mut Contexts) -> Result<Started> {
        if row.attempts > MOST_ATTEMPTS {
            return Err(Error::Internal(format!("the row could not be stored in {MOST_ATTEMPTS} attempts")));
        }
        let unreadable = |_| Error::Internal("the queued row cannot be read".to_owned());
        if batch.kind == BatchKind::Update {
            return self.start_patch(batch, serde_json::from_str(&row.payload).map_err(unreadable)?).await;
        }
        let essay: Essay = serde_json::from_str(&row.payload).map_err(unreadable)?;
        if batch.kind == BatchKind::Rescore {
            return self.start_rescore(batch, essay, contexts).await;
        }
        let context = self.shared_context(batch, &essay, contexts).await?;
        let tenant = batch.tenant;
        let place = (Some(batch.id.clone()), Some(row.row));
        context.check_scores(&essay)?;
        Ok(Box::pin(self.workers.run(Priority::Background, move || {
            let (mut result, evidence) = context.result(&essay);
            (result.batch, result.row) = place;
            RowOutcome::New(Box::new(Record::new(tenant, essay, &result, &evidence)))
        })))
    }

    async fn start_patch(&self, batch: &Batch, mut patch: Map<String, Value>) -> Result<Started> {
        let id = patch.remove("id").as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        let scale = self.scale_of(batch.tenant, &id).await?;
        let limits = self.settings.limits.clone();
        let change =
            move |details| Patch::apply(&patch, details, scale, &limits).map_err(|invalid| invalid.to_string());
        Ok(Box::pin(ready(Ok(RowOutcome::Patch(id, Box::new(change))))))
    }

    /// The similarity and the score are made anew. A first language is predicted again only where there was one,
    /// by the model of the same name while that exists.
    async fn start_rescore(&self, batch: &Batch, wanted: Essay, contexts: &mut Contexts) -> Result<Started> {
        let id = wanted.id.as_deref().unwrap_or_default();
        let stored = self.store.essay(batch.tenant, id, Parts { text: true, evidence: false }).await?;
        let stored =
            stored.filter(|stored| stored.prompt == wanted.prompt).ok_or_else(|| Error::missing("id", "essay", id))?;
        let key = stored.key();
        let before = stored.into_result()?;
        let text = before.text.ok_or_else(|| Error::Conflict(format!("retention has removed the text of `{id}`")))?;
        let model = before.findings.get::<FirstLanguage>().map(|found| found.model);
        let mut context = match self.shared_context(batch, &Essay { model, ..wanted.clone() }, contexts).await {
            Err(Error::NotFound(_)) => self.shared_context(batch, &wanted, contexts).await?,
            context => context?,
        };
        context.model.take_if(|_| !before.findings.has(FirstLanguage::NAME));
        Ok(Box::pin(self.workers.run(Priority::Background, move || {
            let (findings, evidence) = context.analyse(&text, before.format);
            RowOutcome::Rescored(key, Figures::new(wanted.prompt_version, &findings, &evidence))
        })))
    }

    async fn shared_context(&self, batch: &Batch, essay: &Essay, contexts: &mut Contexts) -> Result<Context> {
        let key = (essay.prompt.clone(), essay.prompt_version, essay.model.clone());
        if !contexts.contains_key(&key) {
            contexts.insert(key.clone(), self.context(batch.tenant, essay, Analyses::All, Priority::Background).await?);
        }
        Ok(contexts[&key].clone())
    }
}
