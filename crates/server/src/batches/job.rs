//! A job's turn at a batch: claim some rows, analyse them, store the outcomes.

use std::time::{Duration, Instant};

use futures_util::future::ready;

use super::Batches;
use super::queue::{ClaimedRow, RowOutcome};
use super::rows::Contexts;
use super::sql::{Batch, BatchKind};
use crate::platform::jobs::{Job, JobKind, Next, Worker};
use crate::platform::{Error, Result};

/// After this long a job goes to the back of the queue, so that a large batch does not hold up a small one.
const TURN: Duration = Duration::from_secs(2);
const ROWS_AT_ONCE: usize = 32;

impl Worker for Batches {
    const KIND: JobKind = JobKind::Batch;

    fn places(&self) -> usize {
        self.batch_lanes()
    }

    async fn work(&self, job: &Job) -> Result<Next> {
        let Some(batch) = self.stored_batch(job.tenant, &job.subject).await? else { return Ok(Next::Done) };
        let Some(kind) = batch.kind() else { return Ok(Next::LEAVE_FOR_LATER_RELEASE) };
        let started = Instant::now();
        while started.elapsed() < TURN {
            let rows = self.claim_rows(&batch, job, ROWS_AT_ONCE).await?;
            if rows.is_empty() {
                // A row is passed over while another transaction has it locked.
                let is_any_left = self.has_rows_for(&batch, job).await?;
                return Ok(if is_any_left { Next::Again(TURN) } else { Next::Done });
            }
            match self.process(&batch, kind, &rows).await {
                Ok(left) if left.is_empty() => {}
                Ok(left) => {
                    self.release_rows(&batch, job, &left).await?;
                    if left.len() == rows.len() {
                        return Ok(Next::LEAVE_FOR_LATER_RELEASE);
                    }
                }
                Err(error) if error.is_passing() => {
                    let numbers: Vec<_> = rows.iter().map(|row| row.row).collect();
                    self.release_rows(&batch, job, &numbers).await?;
                    return Err(error);
                }
                Err(error) => tracing::warn!(batch = batch.id, %error, "rows will be tried one by one"),
            }
        }
        Ok(Next::Again(Duration::ZERO))
    }

    /// The rows that the job had begun are not to blame.
    async fn excuse(&self, job: &Job) -> Result<()> {
        self.release_all_rows(job).await
    }
}

impl Batches {
    /// Returns the numbers of the rows that are left for a later release.
    async fn process(&self, batch: &Batch, kind: BatchKind, rows: &[ClaimedRow]) -> Result<Vec<i32>> {
        let mut contexts = Contexts::default();
        let mut started = Vec::new();
        for row in rows {
            let start = self.start_row(batch, kind, row, &mut contexts).await;
            started.push(start.unwrap_or_else(|error| Box::pin(ready(Err(error)))));
        }
        let mut outcomes = Vec::new();
        let mut left = Vec::new();
        for (row, outcome) in rows.iter().zip(started) {
            let would_overtake = kind == BatchKind::Update && !left.is_empty();
            match outcome.await {
                _ if would_overtake => left.push(row.row),
                Ok(outcome) => outcomes.push((row.row, outcome)),
                Err(Error::NeedsLaterRelease(_)) => left.push(row.row),
                Err(error) if error.is_passing() => return Err(error),
                Err(Error::Invalid(invalid)) => outcomes.push((row.row, RowOutcome::Invalid(invalid))),
                Err(error) => outcomes.push((row.row, RowOutcome::Failed(error.to_string()))),
            }
        }
        self.finish_rows(batch, outcomes).await?;
        Ok(left)
    }
}
