//! What students are shown, a teacher's changes to it, and language errors on their own.

mod edits;
mod pages;
mod routes;

pub use edits::edits_of;

use std::sync::Arc;

use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::database::Database;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;

pub struct Handouts {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
}

impl Handouts {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self {
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        })
    }
}
