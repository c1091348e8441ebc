//! What happens later: queued jobs, and the chores that every replica does.
//!
//! A new kind of job is a [`JobKind`], a file here, and a line in each of [`Jobs::run`] and [`Jobs::work_on`].
//! Its work must be safe to do twice, since a job is given out again when its replica falls silent.

mod batch;
mod overlap;
mod review;
mod rows;
mod runner;
mod scorer;
mod training;
mod webhooks;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use crate::service::{FITS_AT_ONCE, Result, Service};
use crate::store::{Job, JobKind, Store};

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Jobs {
    service: Arc<Service>,
    store: Store,
}

/// What is to become of a job after a turn of work.
enum Next {
    Done,
    /// It goes to the back of the queue, and is due after this long.
    Again(Duration),
}

impl Next {
    const LEAVE_FOR_LATER_RELEASE: Self = Self::Again(Duration::from_secs(5));
}

impl Jobs {
    pub fn new(service: Arc<Service>, store: Store) -> Self {
        Self { service, store }
    }

    /// Works until `stop`, and then hands its jobs back.
    pub async fn run(self, stop: CancellationToken) {
        // Each kind has places of its own, so that none can crowd out another.
        let places = [
            (JobKind::Batch, self.service.batch_lanes()),
            (JobKind::Training, FITS_AT_ONCE),
            (JobKind::Scorer, FITS_AT_ONCE),
        ];
        let runners = places.map(|(kind, places)| self.run_kind(kind, places, &stop));
        tokio::join!(
            join_all(runners),
            stop.run_until_cancelled(self.do_chores()),
            stop.run_until_cancelled(self.do_review_chores()),
            stop.run_until_cancelled(self.compare_essays()),
            self.send_webhooks(&stop),
        );
    }

    async fn work_on(&self, kind: JobKind, job: &Job) -> Result<Next> {
        match kind {
            JobKind::Batch => self.work_on_batch(job).await,
            JobKind::Training => self.train(job).await,
            JobKind::Scorer => self.fit_scorer(job).await,
        }
    }

    async fn do_chores(&self) {
        self.service.warm_prompts().await;
        loop {
            self.service.drop_idle_prompt();
            if let Err(error) = self.store.while_up(self.store.sweep()).await {
                tracing::warn!(%error, "retention will be applied later");
            }
            if let Err(error) = self.store.while_up(self.store.forget_old_deliveries()).await {
                tracing::warn!(%error, "the log of webhooks will be trimmed later");
            }
            let _ = tokio::time::timeout(SWEEP_INTERVAL, self.service.until_retention_changes()).await;
        }
    }
}
