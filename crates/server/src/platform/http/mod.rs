//! The HTTP door: who may come in, with how much, and how requests are read and refused.

mod body;
mod callers;
mod census;
mod conditions;
pub mod download;
mod extract;
mod guard;
mod keys;
mod layers;
mod openapi;
mod page;
mod problem;
mod server;

pub use body::{JsonBody, OptionalBody, spool};
pub use callers::{ADMIN, Caller, Identity, READ, STATS, WRITE, identify};
pub use conditions::{Precondition, Tagged, entity_tag, tagged};
pub use download::ListFormat;
pub use extract::{Id, Nothing, Query, check_period, moment, page_size, read_cursor, unknown_cursor, write_cursor};
pub use keys::hash_key;
pub use layers::router;
pub use page::{Page, Paging, location};
pub use server::serve;

use std::sync::Arc;

use callers::Gate;
use tokio_util::sync::CancellationToken;

use files::settings::Settings;

use crate::platform::Platform;
use crate::platform::database::Database;
use crate::platform::fairness::Shares;

const UPLOADS_UNDER_WAY: usize = 64;

/// Every admitted request carries it, so that a subject's routes need no state but their own.
pub struct Door {
    settings: Arc<Settings>,
    db: Database,
    pub gate: Gate,
    /// Places for requests in progress, for their bodies in kilobytes, and for uploads on their way to disk.
    pub requests: Shares,
    body_kilobytes: Shares,
    uploads: Shares,
    pub stopping: CancellationToken,
}

impl Door {
    /// `on_loopback` says whether the service may be open while no key exists.
    pub fn new(platform: &Platform, on_loopback: bool, stopping: CancellationToken) -> Arc<Self> {
        let settings = platform.settings.clone();
        let kilobytes = (settings.server.queue_megabytes << 10).max(2 * settings.limits.body_bytes.div_ceil(1024));
        Arc::new(Self {
            db: platform.db.clone(),
            gate: Gate::new(on_loopback),
            requests: Shares::new(settings.server.queue),
            body_kilobytes: Shares::new(kilobytes),
            uploads: Shares::new(UPLOADS_UNDER_WAY),
            stopping,
            settings,
        })
    }

    fn of(extensions: &axum::http::Extensions) -> Arc<Self> {
        extensions.get::<Arc<Self>>().expect("every route of the API is behind `admit`").clone()
    }
}
