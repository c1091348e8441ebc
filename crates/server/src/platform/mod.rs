//! What every subject stands on. It knows none of them.

mod bounded;
pub mod database;
mod encoder;
mod error;
pub mod fairness;
mod fits;
mod gently;
pub mod http;
pub mod jobs;
pub mod postgres;
mod reach;
mod small_cells;
mod tenant;
mod workers;

pub use bounded::{Bounded, MEMORY_PER_FILE_BYTE, bounded, unopened};
pub use encoder::{Download, SharedEncoder};
pub use error::{Error, Result};
pub use fits::{FITS_AT_ONCE, Fits};
pub use gently::{LONG_TEXT, gently_if};
pub use reach::{Reach, Within};
pub use small_cells::{Aggregate, Disclosure, Fields, SmallCells};
pub use tenant::{Scope, Tenant};
pub use workers::Workers;

use std::sync::Arc;

use files::settings::Settings;

use crate::platform::database::Database;
use crate::platform::fairness::Shares;

/// Trends and summaries take much memory, so few of a tenant's run at once.
const AGGREGATES_AT_ONCE: usize = 4;

pub struct Platform {
    pub settings: Arc<Settings>,
    pub db: Database,
    pub workers: Workers,
    pub encoder: Arc<SharedEncoder>,
    pub fits: Arc<Fits>,
    pub aggregates: Arc<Shares>,
}

impl Platform {
    pub fn new(settings: Settings, db: Database) -> Self {
        Self {
            workers: Workers::new(settings.server.workers),
            encoder: Arc::new(SharedEncoder::new(&settings)),
            fits: Arc::default(),
            aggregates: Arc::new(Shares::new(AGGREGATES_AT_ONCE)),
            settings: Arc::new(settings),
            db,
        }
    }
}
