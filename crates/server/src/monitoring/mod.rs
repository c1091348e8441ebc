//! Whether scoring still works.

mod checks;
mod routes;
mod sql;

use std::sync::Arc;

use crate::essays::Essays;
use crate::platform::database::Database;
use crate::platform::fairness::Shares;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;
use crate::scorers::Scorers;

pub struct Monitoring {
    db: Database,
    workers: Workers,
    aggregates: Arc<Shares>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    scorers: Arc<Scorers>,
}

impl Monitoring {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>, scorers: &Arc<Scorers>) -> Arc<Self> {
        Arc::new(Self {
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            aggregates: platform.aggregates.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            scorers: scorers.clone(),
        })
    }
}
