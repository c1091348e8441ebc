//! The durable queue of jobs. A lease that lapses is the one way in which a dead replica's work is recovered.

use std::time::Duration;

use sqlx::PgConnection;
use tokio::sync::watch;

use super::{Result, Store, Tenant};

/// Stored by name. A replica asks only for the kinds that it knows, and so leaves the rest to others.
#[derive(Clone, Copy, Debug, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub enum JobKind {
    /// Works on a batch's rows. A batch has several, side by side.
    Batch,
    Training,
    /// Fits a candidate scorer.
    Scorer,
}

/// A job that this replica holds the lease of.
#[derive(sqlx::FromRow)]
pub struct Job {
    pub(super) key: i64,
    pub(super) lease: i64,
    pub tenant: Tenant,
    /// The id of what is to be worked on.
    pub subject: String,
    /// How often a replica fell silent while it held the job. One that stops in good order does not count.
    pub lapses: i32,
}

/// Takes the transaction that makes the work, so that there is never one without the other.
pub(super) async fn enqueue(connection: &mut PgConnection, tenant: Tenant, kind: JobKind, subject: &str) -> Result<()> {
    let insert = sqlx::query("INSERT INTO jobs (tenant, kind, subject) VALUES ($1, $2, $3)");
    insert.bind(tenant).bind(kind).bind(subject).execute(connection).await?;
    Ok(())
}

impl Store {
    /// For after the commit of a transaction that queued jobs.
    pub(super) fn announce_jobs(&self) {
        self.0.new_jobs.send_replace(());
    }

    /// Changes when this replica has queued jobs. Those of others are found by asking.
    pub fn new_jobs(&self) -> watch::Receiver<()> {
        self.0.new_jobs.subscribe()
    }

    /// Of the jobs that are due, the oldest of the tenant that has the fewest under way.
    pub async fn lease_job(&self, kind: JobKind, period: Duration, except: &[Tenant]) -> Result<Option<Job>> {
        let lease =
            "WITH busy AS (SELECT tenant, count(*) FROM jobs WHERE kind = $1 AND leased_until > now() GROUP BY tenant)
            UPDATE jobs SET leased_until = now() + make_interval(secs => $2), lease = lease + 1,
                lapses = lapses + (leased_until IS NOT NULL)::integer
            WHERE key = (
                SELECT key FROM jobs LEFT JOIN busy USING (tenant)
                WHERE kind = $1 AND run_at <= now() AND (leased_until > now()) IS NOT TRUE AND tenant <> ALL ($3)
                ORDER BY busy.count NULLS FIRST, run_at LIMIT 1 FOR UPDATE OF jobs SKIP LOCKED
            ) RETURNING key, lease, tenant, subject, lapses";
        let lease = sqlx::query_as(lease).bind(kind).bind(period.as_secs_f64()).bind(except);
        self.promptly(async { Ok(lease.fetch_optional(&self.pool()).await?) }).await
    }

    /// False if the job has gone to another replica.
    pub async fn renew_lease(&self, job: &Job, period: Duration) -> Result<bool> {
        let renew = "UPDATE jobs SET leased_until = now() + make_interval(secs => $3) WHERE key = $1 AND lease = $2";
        let renew = sqlx::query(renew).bind(job.key).bind(job.lease).bind(period.as_secs_f64());
        self.promptly(async { Ok(renew.execute(&self.pool()).await?.rows_affected() > 0) }).await
    }

    /// Gives up the lease, and puts the job at the back of the queue.
    pub async fn postpone_job(&self, job: &Job, delay: Duration) -> Result<()> {
        let postpone =
            "UPDATE jobs SET leased_until = NULL, lease = lease + 1, run_at = now() + make_interval(secs => $3)
            WHERE key = $1 AND lease = $2";
        let postpone = sqlx::query(postpone).bind(job.key).bind(job.lease).bind(delay.as_secs_f64());
        self.promptly(async { Ok(postpone.execute(&self.pool()).await.map(drop)?) }).await
    }

    /// For a replica that stops in good order: the rows that the job had begun are not to blame.
    pub async fn hand_back_job(&self, job: &Job) -> Result<()> {
        let release = "UPDATE batch_rows SET attempts = attempts - 1
            WHERE job = $1 AND attempts > 0 AND EXISTS (SELECT FROM jobs WHERE key = $1 AND lease = $2 FOR SHARE)";
        let release = sqlx::query(release).bind(job.key).bind(job.lease);
        self.promptly(async { Ok(release.execute(&self.pool()).await?) }).await?;
        self.postpone_job(job, Duration::ZERO).await
    }

    pub async fn end_job(&self, job: &Job) -> Result<()> {
        let end = sqlx::query("DELETE FROM jobs WHERE key = $1 AND lease = $2").bind(job.key).bind(job.lease);
        self.promptly(async { Ok(end.execute(&self.pool()).await.map(drop)?) }).await
    }
}
