//! Stored essays. Every other subject finds, lists and locks them through this one.

mod changes;
mod export;
mod filter;
mod listing;
mod one;
mod routes;
mod search;
mod stored;
mod totals;
mod waiting;

pub use filter::Filter;
pub use listing::VersionCount;
pub use one::{EarlierResult, Figures, Locked, fetch, set_details, set_figures, stored_traits};
pub use stored::{EssayKey, Parts, StoredEssay, posted_fields};

use std::sync::Arc;

use totals::RecentTotals;
use waiting::Waiting;

use crate::platform::database::Database;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;

pub struct Essays {
    db: Database,
    workers: Workers,
    prompts: Arc<Prompts>,
    totals: RecentTotals,
    waiting: Waiting,
}

impl Essays {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>) -> Arc<Self> {
        Arc::new(Self {
            totals: RecentTotals::default(),
            waiting: Waiting::new(platform.settings.server.queue),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            prompts: prompts.clone(),
        })
    }
}
