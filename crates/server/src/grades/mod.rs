//! Ratings, and the final score that follows from them.

mod ledger;
mod patch;
mod queue;
mod ratings;
mod routes;

pub use ledger::{Comment, GradeEntry, Ledger, NewEntry, StoredRating, enter, essays_entered_by};
pub use patch::Patch;
pub use queue::{note_reason, refresh_drafts, refresh_queue};

use std::sync::Arc;

use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::Platform;
use crate::platform::database::Database;

pub struct Grades {
    settings: Arc<Settings>,
    db: Database,
    essays: Arc<Essays>,
}

impl Grades {
    pub fn new(platform: &Platform, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self { settings: platform.settings.clone(), db: platform.db.clone(), essays: essays.clone() })
    }
}
