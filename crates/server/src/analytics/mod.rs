//! What many essays show: summaries, trends and the use of sources.

mod disclosure;
mod next_level;
mod routes;
mod selection;
mod source_use;
mod summary;

use std::sync::Arc;

use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::fairness::Shares;
use crate::platform::{Platform, Workers};
use crate::prompts::Prompts;

pub struct Analytics {
    settings: Arc<Settings>,
    workers: Workers,
    aggregates: Arc<Shares>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
}

impl Analytics {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self {
            settings: platform.settings.clone(),
            workers: platform.workers.clone(),
            aggregates: platform.aggregates.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        })
    }
}
