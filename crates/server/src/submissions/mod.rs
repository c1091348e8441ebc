//! A new essay: what applies to it, its analysis, and its commit.

mod choice;
mod context;
mod drafts;
mod erased;
mod record;
mod retries;
mod routes;
mod submit;
mod watch;
mod writer;

pub use context::{Analyses, Context};
pub use erased::{among, erased_row};
pub use record::{Arrival, Record, insert};

use std::sync::Arc;

use context::RecentChoices;
use quick_cache::sync::Cache;
use retries::Retries;
use watch::Watches;
use writer::Writer;

use files::settings::Settings;

use crate::essays::Essays;
use crate::models::LanguageModels;
use crate::platform::database::Database;
use crate::platform::{Platform, SharedEncoder, Workers};
use crate::prompts::{PromptKey, Prompts};
use crate::scorers::Scorers;
use crate::tenants::Tenants;

const KEPT_PERCENTILES: usize = 1024;

pub struct Submissions {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    encoder: Arc<SharedEncoder>,
    tenants: Arc<Tenants>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    models: Arc<LanguageModels>,
    scorers: Arc<Scorers>,
    writer: Writer,
    choices: RecentChoices,
    retries: Retries,
    percentiles: Cache<(PromptKey, i32), Arc<[f64]>>,
    watches: Watches,
}

impl Submissions {
    pub fn new(
        platform: &Platform,
        tenants: &Arc<Tenants>,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
        models: &Arc<LanguageModels>,
        scorers: &Arc<Scorers>,
    ) -> Arc<Self> {
        let backlog = platform.workers.clone();
        let threads = platform.settings.server.workers;
        Arc::new(Self {
            writer: Writer::start(&platform.db, move |tenant| backlog.waiting_requests(tenant.into()) > 2 * threads),
            choices: RecentChoices::default(),
            retries: Retries::default(),
            percentiles: Cache::new(KEPT_PERCENTILES),
            watches: Watches::default(),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            encoder: platform.encoder.clone(),
            tenants: tenants.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            models: models.clone(),
            scorers: scorers.clone(),
        })
    }
}
