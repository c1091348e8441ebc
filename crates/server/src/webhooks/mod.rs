//! Telling a platform what has happened.

use std::sync::Arc;

use hosts::AllowedHosts;

use crate::platform::Platform;
use crate::platform::database::Database;
use crate::platform::http::Outgoing;

mod deliveries;
mod hosts;
mod job;
mod registry;
mod routes;
mod send;

pub use deliveries::Delivery;

pub struct Webhooks {
    db: Database,
    hosts: AllowedHosts,
    sender: Outgoing,
}

impl Webhooks {
    pub fn new(platform: &Platform) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            hosts: AllowedHosts::new(&platform.settings.server.webhook_hosts)?,
            sender: Outgoing::default(),
            db: platform.db.clone(),
        }))
    }
}
