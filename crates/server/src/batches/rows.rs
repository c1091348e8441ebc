//! What is done with one row of each kind of batch.

use foldhash::HashMap;
use futures_util::future::{BoxFuture, ready};
use serde_json::{Map, Value};

use analysis::engine::{Analysis, FirstLanguage};
use analysis::essay::Essay;

use super::Batches;
use super::queue::{ClaimedRow, RowOutcome};
use super::sql::{Batch, BatchKind};
use crate::essays::{Figures, Parts};
use crate::grades::Patch;
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result};
use crate::submissions::{Analyses, Context, Record};

const MOST_ATTEMPTS: i16 = 5;

/// By prompt, prompt version and model.
pub type Contexts = HashMap<(Option<String>, Option<i32>, Option<String>), Context>;

/// A row whose analysis is under way.
type Started = BoxFuture<'static, Result<RowOutcome>>;

/// A row was checked before it was queued, so one that this release cannot read was queued by a later one.
fn read<T: serde::de::DeserializeOwned>(row: &ClaimedRow) -> Result<T> {
    serde_json::from_str(&row.payload).map_err(|_| Error::NeedsLaterRelease("a queued row"))
}

impl Batches {
    pub(super) async fn start_row(
        &self,
        batch: &Batch,
        kind: BatchKind,
        row: &ClaimedRow,
        contexts: &mut Contexts,
    ) -> Result<Started> {
        if row.attempts > MOST_ATTEMPTS {
            return Err(Error::Internal(format!("the row could not be stored in {MOST_ATTEMPTS} attempts")));
        }
        match kind {
            BatchKind::Score => self.start_essay(batch, row.row, read(row)?, contexts).await,
            BatchKind::Update => self.start_patch(batch, read(row)?).await,
            BatchKind::Rescore => self.start_rescore(batch, read(row)?, contexts).await,
        }
    }

    async fn start_essay(&self, batch: &Batch, row: i32, essay: Essay, contexts: &mut Contexts) -> Result<Started> {
        let context = self.shared_context(batch, &essay, contexts).await?;
        let tenant = batch.tenant;
        let batch = batch.id.clone();
        let essay = context.with_own_traits(essay);
        context.check_scores(&essay)?;
        Ok(Box::pin(self.submissions.workers_for(&context).run(Priority::Background, move || {
            let (mut result, evidence) = context.result(&essay);
            result.batch = Some(batch);
            result.row = Some(row);
            RowOutcome::New(Box::new(Record::new(tenant, essay, &result, &evidence)))
        })))
    }

    async fn start_patch(&self, batch: &Batch, mut patch: Map<String, Value>) -> Result<Started> {
        let id = patch.remove("id").as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
        self.take_same_text(batch.tenant, &id, &mut patch).await?;
        if !patch.keys().all(|field| Patch::FIELDS.contains(&field.as_str())) {
            return Err(Error::NeedsLaterRelease("a queued row"));
        }
        let rubric = self.essays.rubric_of(batch.tenant, &id).await?;
        Patch::keep_own_traits(&mut patch, &rubric);
        let limits = self.settings.limits.clone();
        let change = move |details| Patch::apply(&patch, details, &rubric, &limits);
        Ok(Box::pin(ready(Ok(RowOutcome::Patch(id, Box::new(change))))))
    }

    /// The similarity and the score are made anew. A first language is predicted again only where there was one,
    /// by the model of the same name while that exists.
    async fn start_rescore(&self, batch: &Batch, wanted: Essay, contexts: &mut Contexts) -> Result<Started> {
        let id = wanted.id.as_deref().unwrap_or_default();
        let stored = self.essays.stored(batch.tenant, id, Parts { text: true, evidence: false }).await?;
        let stored =
            stored.filter(|stored| stored.prompt == wanted.prompt).ok_or_else(|| Error::missing("id", "essay", id))?;
        let key = stored.key();
        let before = stored.into_result()?;
        if before.findings.is_of_later_release() {
            return Err(Error::NeedsLaterRelease("the stored result"));
        }
        let text = before.text.ok_or_else(|| Error::Conflict(format!("retention has removed the text of `{id}`")))?;
        let model = before.findings.get::<FirstLanguage>().map(|found| found.model);
        let mut context = match self.shared_context(batch, &Essay { model, ..wanted.clone() }, contexts).await {
            Err(Error::NotFound(_)) => self.shared_context(batch, &wanted, contexts).await?,
            context => context?,
        };
        context.model.take_if(|_| !before.findings.has(FirstLanguage::NAME));
        Ok(Box::pin(self.submissions.workers_for(&context).run(Priority::Background, move || {
            let (findings, evidence) = context.analyse(&text, before.format);
            RowOutcome::Rescored(key, Figures::new(wanted.prompt_version, &findings, &evidence))
        })))
    }

    async fn shared_context(&self, batch: &Batch, essay: &Essay, contexts: &mut Contexts) -> Result<Context> {
        let key = (essay.prompt.clone(), essay.prompt_version, essay.model.clone());
        if !contexts.contains_key(&key) {
            contexts.insert(
                key.clone(),
                self.submissions.context(batch.tenant, essay, Analyses::All, Priority::Background).await?,
            );
        }
        Ok(contexts[&key].clone())
    }
}
