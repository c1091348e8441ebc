//! The durable queue of jobs. A lease that lapses is the one way in which a dead replica's work is recovered.

mod runner;

pub use runner::run_jobs;

use std::time::Duration;

use sqlx::PgConnection;

use crate::platform::database::Database;
use crate::platform::{Result, Tenant};

/// Does the jobs of one kind. Its work must be safe to do twice, since a job is given out again when its replica falls silent.
pub trait Worker: Send + Sync + 'static {
    const KIND: JobKind;

    /// How many run at once. Each kind has places of its own, so that none can crowd out another.
    fn places(&self) -> usize;

    fn work(&self, job: &Job) -> impl Future<Output = Result<Next>> + Send;

    /// Called when the replica stops in good order while the job is under way.
    fn excuse(&self, _job: &Job) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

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
    pub key: i64,
    pub lease: i64,
    pub tenant: Tenant,
    /// The id of what is to be worked on.
    pub subject: String,
    /// How often a replica fell silent while it held the job. One that stops in good order does not count.
    pub lapses: i32,
}

/// Takes the transaction that makes the work, so that there is never one without the other.
pub async fn enqueue(connection: &mut PgConnection, tenant: Tenant, kind: JobKind, subject: &str) -> Result<()> {
    let insert = sqlx::query("INSERT INTO jobs (tenant, kind, subject) VALUES ($1, $2, $3)");
    insert.bind(tenant).bind(kind).bind(subject).execute(connection).await?;
    Ok(())
}

impl Database {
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

    pub async fn end_job(&self, job: &Job) -> Result<()> {
        let end = sqlx::query("DELETE FROM jobs WHERE key = $1 AND lease = $2").bind(job.key).bind(job.lease);
        self.promptly(async { Ok(end.execute(&self.pool()).await.map(drop)?) }).await
    }
}

/// What is to become of a job after a turn of work.
pub enum Next {
    Done,
    /// It goes to the back of the queue, and is due after this long.
    Again(Duration),
}

impl Next {
    pub const LEAVE_FOR_LATER_RELEASE: Self = Self::Again(Duration::from_secs(5));
}
