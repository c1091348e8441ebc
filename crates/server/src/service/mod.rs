//! What happens to a request: it joins the engine to the store, and is all that the doors know of either.

mod analytics;
mod authors;
mod batch_intake;
mod batch_preview;
mod batches;
mod cache;
mod context;
mod encoder;
mod error;
mod essays;
mod fits;
mod gently;
mod health;
mod language_report;
mod models;
mod monitoring;
mod next_level;
mod operator;
mod overlap;
mod patch;
mod precondition;
mod prompts;
mod rated_essays;
mod ratings;
mod retries;
mod review;
mod samples;
mod scorer_choice;
mod scorer_fits;
mod scorers;
mod shared_models;
mod small_cells;
mod source_use;
mod submit;
mod summary;
mod tenants;
mod totals;
mod training;
mod waiting;
mod watch;
mod webhooks;
mod workers;

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::Notify;

pub use analytics::{Selection, TrendsQuery, Versions};
pub use authors::AuthorExport;
pub use batch_intake::Upload;
pub use context::{Analyses, Context};
pub use error::{Error, Result};
pub use essays::ChangedEssay;
pub use language_report::StoredLanguageReport;
pub use models::{ModelDetails, ModelSummary};
pub use monitoring::AgreementReport;
pub use next_level::NextLevel;
pub use operator::Operator;
pub use overlap::Overlap;
pub use patch::Patch;
pub use precondition::Precondition;
pub use ratings::{GivenRating, Ratings};
pub use review::{Assignment, ClaimRequest, DismissRequest, ReleaseRequest};
pub use samples::sample_request;
pub use scorer_fits::FitMeter;
pub use scorers::{ScorerList, ScorerReport};
pub use small_cells::SmallCells;
pub use source_use::ClassUse;
pub use summary::{Overview, Summary};
pub use training::TrainingRequest;
pub use webhooks::{NewWebhook, WebhookRequest};

pub use crate::fairness::Priority;
use crate::fairness::Shares;
pub use crate::store::{
    Batch, Delivery, EarlierResult, Filter, ListedRating, Parts, Position, PromptEntry, RatingFilter, ReviewEntry,
    ReviewFilter, Scope, StoredPrompt, StoredVerdict, Tenant, TenantSettings, TrainingJob, Webhook,
};
use crate::store::{Store, Writer};
use files::settings::Settings;

// Fitting, reading uploads, and trends and summaries each take much memory, so few of a tenant's run at once.
pub const FITS_AT_ONCE: usize = 2;
const UPLOADS_AT_ONCE: usize = 2;
const AGGREGATES_AT_ONCE: usize = 4;

pub struct Service {
    pub settings: Settings,
    pub workers: workers::Workers,
    encoder: encoder::SharedEncoder,
    store: Store,
    writer: Writer,
    shared_models: BTreeMap<String, shared_models::SharedModel>,
    caches: cache::Caches,
    choices: context::RecentChoices,
    scale_matches: scorer_choice::ScaleMatches,
    retries: retries::Retries,
    trainings: Shares,
    uploads: Shares,
    aggregates: Shares,
    watches: watch::Watches,
    totals: totals::RecentTotals,
    retention_changed: Notify,
    overlap: overlap::Comparing,
    waiting: waiting::Waiting,
    webhook_hosts: webhooks::AllowedHosts,
    webhook_sender: webhooks::Sender,
}

impl Service {
    pub fn new(settings: Settings, store: Store) -> anyhow::Result<Arc<Self>> {
        let threads = settings.server.workers;
        let workers = workers::Workers::new(threads);
        let backlog = workers.clone();
        Ok(Arc::new(Self {
            workers,
            encoder: encoder::SharedEncoder::new(threads),
            writer: Writer::start(&store, move |tenant| backlog.waiting_requests(tenant.into()) > 2 * threads),
            shared_models: shared_models::load(&settings)?,
            caches: cache::Caches::new(&settings.server),
            choices: context::RecentChoices::default(),
            scale_matches: scorer_choice::ScaleMatches::default(),
            retries: retries::Retries::default(),
            trainings: Shares::new(FITS_AT_ONCE),
            uploads: Shares::new(UPLOADS_AT_ONCE),
            aggregates: Shares::new(AGGREGATES_AT_ONCE),
            watches: watch::Watches::default(),
            totals: totals::RecentTotals::default(),
            retention_changed: Notify::new(),
            overlap: overlap::Comparing::default(),
            waiting: waiting::Waiting::new(settings.server.queue),
            webhook_hosts: webhooks::AllowedHosts::new(&settings.server.webhook_hosts)?,
            webhook_sender: webhooks::Sender::default(),
            settings,
            store,
        }))
    }
}
