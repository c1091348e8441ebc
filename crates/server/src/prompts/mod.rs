//! Prompts and their versions, as stored and as analysed.

mod prepared;
mod routes;
mod terms;
mod versions;

pub use terms::terms_of;
pub use versions::{PromptKey, StoredPrompt};

use std::sync::Arc;

use prepared::Oversized;

use analysis::subject::Prompt;
use files::settings::Settings;

use crate::platform::database::Database;
use crate::platform::{Bounded, Platform, SharedEncoder, Workers, bounded};

pub struct Prompts {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    encoder: Arc<SharedEncoder>,
    cache: Bounded<(PromptKey, i32), Prompt>,
    oversized: std::sync::Mutex<Option<Oversized>>,
}

impl Prompts {
    pub fn new(platform: &Platform) -> Arc<Self> {
        Arc::new(Self {
            cache: bounded(platform.settings.server.prompt_cache_megabytes),
            oversized: Default::default(),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            encoder: platform.encoder.clone(),
        })
    }
}
