//! Ratings, and the final score that follows from them.

mod patch;
mod ratings;
mod routes;
mod sql;

pub use patch::Patch;
pub use sql::{StoredRating, apply_rule};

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
