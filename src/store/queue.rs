//! The durable job queue, on graphile_worker. A job holds only ids, because the crate logs payloads.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use graphile_worker::{IntoTaskHandlerResult, TaskHandler, WorkerContext, WorkerOptions, WorkerUtils};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgPool};
use tokio_util::sync::CancellationToken;

use super::{Result, Store, to_json};

const SCHEMA: &str = "essaylens_jobs";
const HEARTBEAT: Duration = Duration::from_secs(3);
/// A replica that is silent for this long is taken for dead, and its jobs go to the others.
const SILENCE: Duration = Duration::from_secs(12);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// A turn of work on the batch with this key. A batch has several, side by side.
    Batch(i64),
    Training(String),
}

/// Must be safe to run twice: a job is given out again if its replica falls silent.
#[derive(Clone)]
pub struct JobHandler(pub Arc<dyn Fn(Job) -> BoxFuture<'static, Result<()>> + Send + Sync>);

impl std::fmt::Debug for JobHandler {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("JobHandler")
    }
}

impl TaskHandler for Job {
    const IDENTIFIER: &'static str = "essaylens";

    async fn run(self, context: WorkerContext) -> impl IntoTaskHandlerResult {
        context.get_ext::<JobHandler>().expect("the worker has a handler").0(self).await
    }
}

pub(super) async fn migrate(pool: &PgPool) -> anyhow::Result<()> {
    WorkerUtils::new(pool.clone(), SCHEMA)
        .migrate()
        .await
        .map_err(|error| anyhow::anyhow!("cannot migrate the job queue: {error}"))
}

pub(super) async fn enqueue(connection: &mut PgConnection, job: &Job, delay: Duration) -> Result<()> {
    let add = sqlx::query(
        "SELECT FROM essaylens_jobs.add_job($1, $2::json, run_at => now() + make_interval(secs => $3), max_attempts => 1000)",
    );
    add.bind(Job::IDENTIFIER).bind(to_json(job)).bind(delay.as_secs_f64()).execute(connection).await?;
    Ok(())
}

impl Store {
    pub async fn enqueue(&self, job: &Job, delay: Duration) -> Result<()> {
        enqueue(&mut *self.pool().acquire().await?, job, delay).await
    }

    /// Works until `stop`. A worker ends at its first database error, so a new one is made after each outage.
    pub async fn work(self, handler: JobHandler, concurrency: usize, stop: CancellationToken) {
        while !stop.is_cancelled() {
            let this_worker = stop.child_token();
            let _ends_its_tasks = this_worker.clone().drop_guard();
            let options = WorkerOptions::default()
                .pg_pool(self.pool())
                .schema(SCHEMA)
                .concurrency(concurrency)
                .poll_interval(Duration::from_secs(1))
                .define_job::<Job>()
                .add_extension(handler.clone())
                .listen_os_shutdown_signals(false)
                .shutdown_signal(this_worker.cancelled_owned())
                .shutdown_grace_period(Duration::from_secs(3))
                .shutdown_interrupted_job_retry_delay(Duration::ZERO)
                .heartbeat_interval(HEARTBEAT)
                .sweep_interval(HEARTBEAT)
                .sweep_threshold(SILENCE)
                .recovery_delay(Duration::ZERO);
            let run = async { anyhow::Ok(options.init().await?.run().await?) };
            if let Err(error) = self.while_up(run).await {
                tracing::warn!(%error, "the job worker stopped and will start again");
                stop.run_until_cancelled(async {
                    tokio::join!(tokio::time::sleep(Duration::from_secs(1)), self.until_up_is(true))
                })
                .await;
            }
        }
    }
}
