//! Deletion, erasure, retention, and the export of one writer.

mod authors;
mod deletion;
mod erasure;
mod mentions;
mod retention;
mod routes;

use std::sync::Arc;

use files::settings::Settings;

use crate::essays::Essays;
use crate::grades::Grades;
use crate::overlap::Overlaps;
use crate::platform::Platform;
use crate::platform::database::Database;
use crate::prompts::Prompts;
use crate::review::Review;
use crate::webhooks::Webhooks;

pub struct Privacy {
    settings: Arc<Settings>,
    db: Database,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    grades: Arc<Grades>,
    review: Arc<Review>,
    overlap: Arc<Overlaps>,
    webhooks: Arc<Webhooks>,
}

impl Privacy {
    pub fn new(
        platform: &Platform,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
        grades: &Arc<Grades>,
        review: &Arc<Review>,
        overlap: &Arc<Overlaps>,
        webhooks: &Arc<Webhooks>,
    ) -> Arc<Self> {
        Arc::new(Self {
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            grades: grades.clone(),
            review: review.clone(),
            overlap: overlap.clone(),
            webhooks: webhooks.clone(),
        })
    }
}
