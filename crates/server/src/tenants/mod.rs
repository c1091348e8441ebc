//! Tenants: their settings, their keys and their reporting roles.

mod keys;
mod reporting;
mod routes;
mod settings;

pub use keys::KeyEntry;

use std::sync::Arc;

use tokio::sync::Notify;

use crate::platform::Platform;
use crate::platform::database::Database;

pub struct Tenants {
    db: Database,
    smallest_cell: usize,
    retention_changed: Notify,
    phrases_changed: Notify,
}

impl Tenants {
    pub fn new(platform: &Platform) -> Arc<Self> {
        Arc::new(Self {
            retention_changed: Notify::new(),
            phrases_changed: Notify::new(),
            db: platform.db.clone(),
            smallest_cell: platform.settings.server.smallest_cell,
        })
    }
}
