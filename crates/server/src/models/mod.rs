//! First-language models: which there are, training them, and the report for teachers.

mod catalogue;
mod disclosure;
mod job;
mod report;
mod routes;
mod shared;
mod sql;
mod training;

use std::collections::BTreeMap;
use std::sync::Arc;

use shared::SharedModel;

use analysis::first_language::Model;
use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::database::Database;
use crate::platform::{Bounded, Fits, Platform, Tenant, Workers, bounded};
use crate::prompts::Prompts;
use crate::tenants::Tenants;

pub struct LanguageModels {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    fits: Arc<Fits>,
    tenants: Arc<Tenants>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    shared_models: BTreeMap<String, SharedModel>,
    cache: Bounded<(Tenant, String, String), Model>,
}

impl LanguageModels {
    pub fn new(
        platform: &Platform,
        tenants: &Arc<Tenants>,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
    ) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            shared_models: shared::load(&platform.settings)?,
            cache: bounded(platform.settings.server.model_cache_megabytes / 2),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            fits: platform.fits.clone(),
            tenants: tenants.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        }))
    }
}
