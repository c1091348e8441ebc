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

pub use changes::Change;
pub use filter::{Drafts, Filter, HAS_LATER_DRAFT, Position};
pub use listing::{ClassCount, VersionCount};
pub use one::{
    EarlierResult, Figures, drafts_of, lock_all, read_by_id, read_by_key, set_details, set_figures, stored_traits,
};
pub use routes::Include;
pub use stored::{EssayKey, Parts, StoredEssay, posted_fields};

use std::sync::Arc;

use totals::RecentTotals;
use waiting::Waiting;

use crate::platform::database::Database;
use crate::platform::{Platform, Workers};

pub struct Essays {
    db: Database,
    workers: Workers,
    totals: RecentTotals,
    waiting: Waiting,
}

impl Essays {
    pub fn new(platform: &Platform) -> Arc<Self> {
        Arc::new(Self {
            totals: RecentTotals::default(),
            waiting: Waiting::new(platform.settings.server.queue),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
        })
    }
}
