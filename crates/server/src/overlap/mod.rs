//! Passages that essays share with each other.

mod check;
mod findings;
mod job;
mod routes;
mod sql;
mod turn;

use std::sync::Arc;

use findings::Comparing;

use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::database::Database;
use crate::platform::fairness::Shares;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;

pub struct Overlaps {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    aggregates: Arc<Shares>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    comparing: Comparing,
}

impl Overlaps {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self {
            comparing: Comparing::default(),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            aggregates: platform.aggregates.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        })
    }
}
