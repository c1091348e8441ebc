//! What is done with one row of each kind of batch.

use foldhash::HashMap;
use futures_util::future::{BoxFuture, ready};
use serde_json::{Map, Value};

use analysis::essay::Essay;

use super::Batches;
use super::queue::{ClaimedRow, RowOutcome};
use super::sql::{Batch, BatchKind};
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result};
use crate::submissions::{Analyses, Arrival, Context, Record};

const MOST_ATTEMPTS: i16 = 5;

/// By prompt, prompt version and model.
pub type Contexts = HashMap<(Option<String>, Option<i32>, Option<String>), Context>;

/// A row whose analysis is under way.
pub type Started = BoxFuture<'static, Result<RowOutcome>>;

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
            BatchKind::Update => self.start_update(batch, read(row)?).await,
            BatchKind::Rescore => self.start_rescore(batch, read(row)?, contexts).await,
        }
    }

    async fn start_essay(&self, batch: &Batch, row: i32, mut essay: Essay, contexts: &mut Contexts) -> Result<Started> {
        let first_draft = self.submissions.place(&batch.reach(), &mut essay).await?;
        let context = self.shared_context(batch, &essay, contexts).await?;
        let arrival = Arrival { tenant: batch.tenant, made_by: batch.made_by.clone(), first_draft, is_sample: false };
        let batch = batch.id.clone();
        let essay = context.with_own_traits(essay);
        context.check_scores(&essay)?;
        Ok(Box::pin(self.submissions.workers_for(&context).run(Priority::Background, move || {
            let (mut result, evidence) = context.result(&essay);
            result.batch = Some(batch);
            result.row = Some(row);
            RowOutcome::New(Box::new(Record::new(arrival, &context, essay, &result, &evidence)))
        })))
    }

    async fn start_update(&self, batch: &Batch, row: Map<String, Value>) -> Result<Started> {
        Ok(Box::pin(ready(Ok(RowOutcome::Update(self.find_update(&batch.reach(), row).await?)))))
    }

    pub(super) async fn shared_context(
        &self,
        batch: &Batch,
        essay: &Essay,
        contexts: &mut Contexts,
    ) -> Result<Context> {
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
