//! The HTTP door: who may come in, with how much, and how requests are read and refused.

mod actions;
mod body;
mod callers;
mod census;
mod client;
mod conditions;
pub mod download;
mod extract;
mod guard;
mod keys;
mod layers;
mod openapi;
mod page;
mod people;
mod problem;
mod provider;
mod server;

pub use actions::{Action, Noted};
pub use body::{JsonBody, OptionalBody, read_whole, spool};
pub use callers::{
    ADMIN, Anyone, Caller, Credential, Identity, Member, Overseer, READ, STATS, Steward, WRITE, identify,
};
pub use client::Outgoing;
pub use conditions::{Precondition, Tagged, entity_tag, tagged, varied};
pub use download::ListFormat;
pub use extract::{
    Id, Ids, Nothing, Query, check_period, moment, page_size, read_cursor, unknown_cursor, write_cursor,
};
pub use keys::{KEY_PREFIX, OPERATOR_SCOPE, hash_key};
pub use layers::{GRADEBOOK_HEADERS, router};
pub use page::{Page, Paging, location, percent_encoded};
pub use people::Role;
pub use server::serve;

use std::sync::Arc;

use callers::Gate;
use provider::Provider;
use tokio_util::sync::CancellationToken;

use files::settings::Settings;

use crate::platform::Platform;
use crate::platform::database::Database;
use crate::platform::fairness::Shares;

const UPLOADS_UNDER_WAY: usize = 64;

/// Every admitted request carries it, so that a subject's routes need no state but their own.
pub struct Door {
    settings: Arc<Settings>,
    pub db: Database,
    pub provider: Option<Provider>,
    pub gate: Gate,
    /// Places for requests in progress, for their bodies in kilobytes, and for uploads on their way to disk.
    pub requests: Shares,
    body_kilobytes: Shares,
    uploads: Shares,
    pub stopping: CancellationToken,
}

impl Door {
    /// `on_loopback` says whether the service may be open while no key exists and no provider is set.
    pub fn new(platform: &Platform, on_loopback: bool, stopping: CancellationToken) -> anyhow::Result<Arc<Self>> {
        let settings = platform.settings.clone();
        let kilobytes = (settings.server.queue_megabytes << 10).max(2 * settings.limits.body_bytes.div_ceil(1024));
        let provider = Provider::new(&settings.oidc)?;
        Ok(Arc::new(Self {
            db: platform.db.clone(),
            gate: Gate::new(on_loopback && provider.is_none()),
            provider,
            requests: Shares::new(settings.server.queue),
            body_kilobytes: Shares::new(kilobytes),
            uploads: Shares::new(UPLOADS_UNDER_WAY),
            stopping,
            settings,
        }))
    }

    fn of(extensions: &axum::http::Extensions) -> Arc<Self> {
        extensions.get::<Arc<Self>>().expect("every route of the API is behind `admit`").clone()
    }
}
