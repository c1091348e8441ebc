//! Telling a platform what has happened.

mod deliveries;
mod hosts;
mod job;
mod registry;
mod routes;
mod send;

pub use deliveries::Delivery;

use std::sync::Arc;

use hosts::AllowedHosts;
use send::Sender;

use crate::platform::Platform;
use crate::platform::database::Database;

pub struct Webhooks {
    db: Database,
    hosts: AllowedHosts,
    sender: Sender,
}

impl Webhooks {
    pub fn new(platform: &Platform) -> anyhow::Result<Arc<Self>> {
        Ok(Arc::new(Self {
            hosts: AllowedHosts::new(&platform.settings.server.webhook_hosts)?,
            sender: Sender::default(),
            db: platform.db.clone(),
        }))
    }
}
