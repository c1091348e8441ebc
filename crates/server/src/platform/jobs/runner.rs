//! Leases jobs, keeps their leases alive while they are worked on, and hands them back.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{Job, Next, Worker};
use crate::platform::database::Database;
use crate::platform::fairness::Account;
use crate::platform::{Result, Tenant};

const POLL: Duration = Duration::from_secs(1);
const RENEWAL: Duration = Duration::from_secs(3);
/// A replica that is silent for this long is taken for dead, and its jobs go to the others.
const LEASE: Duration = Duration::from_secs(15);
/// How long work may go on once the replica is told to stop.
const GRACE: Duration = Duration::from_secs(3);
const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// Places beyond a kind's own, for tenants that arrive while others fill those.
const SPARE_PLACES: usize = 8;

/// Works until `stop`, and then hands its jobs back.
pub async fn run_jobs<W: Worker>(db: &Database, worker: &Arc<W>, stop: &CancellationToken) {
    Arc::new(Runner { db: db.clone(), worker: worker.clone() }).run(stop).await;
}

struct Runner<W> {
    db: Database,
    worker: Arc<W>,
}

impl<W: Worker> Runner<W> {
    async fn run(self: Arc<Self>, stop: &CancellationToken) {
        let places = self.worker.places();
        let mut running = JoinSet::new();
        let mut owners = HashMap::default();
        let mut new_jobs = self.db.new_jobs();
        while !stop.is_cancelled() {
            if running.len() < places + SPARE_PLACES {
                match self.db.lease_job(W::KIND, LEASE, &at_their_share(owners.values(), places)).await {
                    Ok(Some(job)) => {
                        let tenant = job.tenant;
                        let turn = Account::from(tenant).charge(self.clone().take_turn(job, stop.clone()));
                        owners.insert(running.spawn(turn).id(), tenant);
                        continue;
                    }
                    Err(error) if self.db.is_up() => tracing::warn!(%error, "cannot look for jobs"),
                    _ => {}
                }
            }
            tokio::select! {
                Some(ended) = running.join_next_with_id() => {
                    owners.remove(&ended.map_or_else(|fault| fault.id(), |(id, ())| id));
                }
                _ = timeout(POLL, new_jobs.changed()) => {}
                () = stop.cancelled() => {}
            }
        }
        while running.join_next().await.is_some() {}
    }

    async fn take_turn(self: Arc<Self>, job: Job, stop: CancellationToken) {
        let grace_is_over = async {
            stop.cancelled().await;
            sleep(GRACE).await;
        };
        let outcome = tokio::select! {
            outcome = self.db.while_up(self.worker.work(&job)) => Some(outcome),
            () = grace_is_over => None,
            () = self.renew_until_lost(&job) => return,
        };
        let handed_back = match outcome {
            None => self.hand_back(&job).await,
            Some(Ok(Next::Done)) => self.db.end_job(&job).await,
            Some(Ok(Next::Again(delay))) => self.db.postpone_job(&job, delay).await,
            Some(Err(error)) => {
                tracing::warn!(kind = ?W::KIND, subject = job.subject, %error, "a job will be tried again");
                self.db.postpone_job(&job, AFTER_FAILURE).await
            }
        };
        if let Err(error) = handed_back {
            tracing::warn!(kind = ?W::KIND, subject = job.subject, %error, "a job is left until its lease lapses");
        }
    }

    async fn hand_back(&self, job: &Job) -> Result<()> {
        self.worker.excuse(job).await?;
        self.db.postpone_job(job, Duration::ZERO).await
    }

    async fn renew_until_lost(&self, job: &Job) {
        loop {
            sleep(RENEWAL).await;
            if let Ok(false) = self.db.renew_lease(job, LEASE).await {
                return;
            }
        }
    }
}

/// The tenants that may start no further job here, given the owner of each that runs.
fn at_their_share<'a>(owners: impl ExactSizeIterator<Item = &'a Tenant>, places: usize) -> Vec<Tenant> {
    if owners.len() < places {
        return Vec::new();
    }
    let mut counts = HashMap::<Tenant, usize>::default();
    owners.for_each(|owner| *counts.entry(*owner).or_default() += 1);
    let share = places.div_ceil(counts.len());
    counts.into_iter().filter(|(_, count)| *count >= share).map(|(tenant, _)| tenant).collect()
}
