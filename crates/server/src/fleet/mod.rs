//! What an operator's key does: it makes, lists and deletes tenants and their keys.

mod removal;
mod routes;

use std::sync::Arc;

use crate::platform::Platform;
use crate::platform::database::Database;
use crate::tenants::Tenants;

pub struct Fleet {
    db: Database,
    tenants: Arc<Tenants>,
}

impl Fleet {
    pub fn new(platform: &Platform, tenants: &Arc<Tenants>) -> Arc<Self> {
        Arc::new(Self { db: platform.db.clone(), tenants: tenants.clone() })
    }
}
