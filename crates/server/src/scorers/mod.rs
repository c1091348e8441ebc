//! A prompt's scorers, from being fitted to being live.

mod catalogue;
mod disclosure;
mod fit;
mod fit_sql;
mod job;
mod opened;
mod rated_essays;
mod routes;
mod sql;

use std::sync::Arc;

use opened::ScaleMatches;

use analysis::score::Scorer;
use files::settings::Settings;

use crate::essays::Essays;
use crate::platform::database::Database;
use crate::platform::{Bounded, Fits, Platform, SharedEncoder, Workers, bounded};
use crate::prompts::{PromptKey, Prompts};

pub struct Scorers {
    settings: Arc<Settings>,
    db: Database,
    workers: Workers,
    encoder: Arc<SharedEncoder>,
    fits: Arc<Fits>,
    prompts: Arc<Prompts>,
    essays: Arc<Essays>,
    cache: Bounded<(PromptKey, i32), Scorer>,
    scale_matches: ScaleMatches,
}

impl Scorers {
    pub fn new(platform: &Platform, prompts: &Arc<Prompts>, essays: &Arc<Essays>) -> Arc<Self> {
        Arc::new(Self {
            cache: bounded(platform.settings.server.model_cache_megabytes / 2),
            scale_matches: ScaleMatches::default(),
            settings: platform.settings.clone(),
            db: platform.db.clone(),
            workers: platform.workers.clone(),
            encoder: platform.encoder.clone(),
            fits: platform.fits.clone(),
            prompts: prompts.clone(),
            essays: essays.clone(),
        })
    }
}
