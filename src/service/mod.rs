//! What the service does, apart from HTTP: it joins the engine to the store.

mod analytics;
mod authors;
mod batch_intake;
mod batch_work;
mod catalog;
mod error;
mod patch;
mod samples;
mod submit;
mod summary;
mod training;
mod workers;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, Semaphore};
use tokio_util::sync::CancellationToken;

pub use analytics::{Selection, TrendsQuery};
pub use authors::AuthorExport;
pub use batch_intake::Upload;
pub use catalog::Analyses;
pub use error::{Error, Result};
pub use patch::Patch;
pub use samples::sample_request;
pub use summary::{Overview, Summary};
pub use training::{ScorerReport, TrainingRequest};
pub use workers::Priority;

use crate::engine::EssayResult;
use crate::settings::Settings;
use crate::store::{Filter, Job, JobHandler, Parts, Position, Store, StoredEssay, Tenant, Writer};

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

pub struct Service {
    pub settings: Settings,
    pub store: Store,
    pub workers: workers::Workers,
    writer: Writer,
    catalog: catalog::Catalog,
    /// Training and reading uploads each take much memory, so few run at once.
    trainings: Arc<Semaphore>,
    uploads: Arc<Semaphore>,
    /// For trends and summaries, which hold a prompt's figures in memory.
    aggregates: Semaphore,
    sweep_wanted: Notify,
}

impl Service {
    pub fn new(settings: Settings, store: Store) -> anyhow::Result<Arc<Self>> {
        let threads = settings.server.workers;
        let workers = workers::Workers::start(settings.server.workers);
        let backlog = workers.clone();
        Ok(Arc::new(Self {
            catalog: catalog::Catalog::new(&settings)?,
            workers,
            writer: Writer::start(&store, move || backlog.waiting_requests() > 2 * threads),
            trainings: Arc::new(Semaphore::new(2)),
            uploads: Arc::new(Semaphore::new(2)),
            aggregates: Semaphore::new(4),
            sweep_wanted: Notify::new(),
            settings,
            store,
        }))
    }

    /// Works on queued jobs, retention and the prompt cache until `stop`, and lets jobs finish their turn.
    pub async fn run_background(self: Arc<Self>, stop: CancellationToken) {
        let service = self.clone();
        let handler = JobHandler(Arc::new(move |job| {
            let service = service.clone();
            Box::pin(async move {
                match job {
                    Job::Batch(key) => service.work_on_batch(key).await,
                    Job::Training(id) => service.run_training(&id).await,
                }
            })
        }));
        let chores = async {
            self.warm_prompts().await;
            loop {
                if let Err(error) = self.store.while_up(self.store.sweep()).await {
                    tracing::warn!(%error, "retention will be applied later");
                }
                let _ = tokio::time::timeout(SWEEP_INTERVAL, self.sweep_wanted.notified()).await;
            }
        };
        let jobs = self.store.clone().work(handler, self.batch_lanes() + 2, stop.clone());
        tokio::join!(jobs, stop.run_until_cancelled(chores));
    }

    /// Applies changed retention periods without waiting for the next round.
    pub fn sweep_soon(&self) {
        self.sweep_wanted.notify_one();
    }

    /// Up to `limit` results after a position, and the position to go on from if there are more.
    pub async fn page<T: Send + 'static>(
        &self,
        tenant: Tenant,
        (filter, parts): (&Filter, Parts),
        (after, limit): (Option<Position>, usize),
        convert: impl Fn(EssayResult) -> T + Send + 'static,
    ) -> Result<(Vec<T>, Option<Position>)> {
        let mut essays = self.store.list_essays(tenant, filter, parts, after, limit + 1).await?;
        let next = (essays.len() > limit).then(|| essays[limit - 1].position());
        essays.truncate(limit);
        let read = move || {
            essays
                .into_iter()
                .map(|essay| StoredEssay::into_result(essay).map(&convert))
                .collect::<crate::store::Result<_>>()
        };
        Ok((self.workers.run(Priority::Request, read).await??, next))
    }

    /// What `convert` makes of each matching essay, newest first, up to `most`.
    async fn collect<T: Send + 'static>(
        &self,
        tenant: Tenant,
        wanted: (&Filter, Parts),
        most: usize,
        convert: impl Fn(EssayResult) -> T + Clone + Send + 'static,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut after = None;
        while all.len() < most {
            let (items, next) =
                self.page(tenant, wanted, (after, (most - all.len()).min(500)), convert.clone()).await?;
            all.extend(items);
            let Some(next) = next else { break };
            after = Some(next);
        }
        Ok(all)
    }
}
