//! The sample prompt and its essays.

mod routes;
mod seed;

pub use seed::sample_request;

use std::sync::Arc;

use crate::essays::Essays;
use crate::platform::Platform;
use crate::platform::database::Database;
use crate::privacy::Privacy;
use crate::prompts::Prompts;
use crate::scorers::Scorers;
use crate::submissions::Submissions;

pub struct Samples {
    db: Database,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    scorers: Arc<Scorers>,
    submissions: Arc<Submissions>,
    privacy: Arc<Privacy>,
}

impl Samples {
    pub fn new(
        platform: &Platform,
        prompts: &Arc<Prompts>,
        essays: &Arc<Essays>,
        scorers: &Arc<Scorers>,
        submissions: &Arc<Submissions>,
        privacy: &Arc<Privacy>,
    ) -> Arc<Self> {
        Arc::new(Self {
            db: platform.db.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
            scorers: scorers.clone(),
            submissions: submissions.clone(),
            privacy: privacy.clone(),
        })
    }
}
