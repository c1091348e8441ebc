//! Files of essays or of scores, and rescoring: queued whole, and worked off row by row.

mod file_ids;
mod following;
mod intake;
mod job;
mod preview;
mod queue;
mod repeats;
mod rescoring;
mod routes;
mod rows;
mod sql;
mod updates;

use std::sync::Arc;

use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::Platform;
use crate::platform::database::Database;
use crate::platform::fairness::Shares;
use crate::prompts::Prompts;
use crate::submissions::Submissions;

/// Reading an upload takes much memory, so few of a tenant's are read at once.
const UPLOADS_AT_ONCE: usize = 2;

pub struct Batches {
    settings: Arc<Settings>,
    db: Database,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    submissions: Arc<Submissions>,
    uploads: Shares,
}

impl Batches {
    pub fn new(
        platform: &Platform,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
        submissions: &Arc<Submissions>,
    ) -> Arc<Self> {
        Arc::new(Self {
            uploads: Shares::new(UPLOADS_AT_ONCE),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            submissions: submissions.clone(),
        })
    }
}
