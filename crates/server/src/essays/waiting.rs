//! Holds a request until a tenant's essays change. It asks the database, which sees every replica's writes, and holds no
//! connection meanwhile. `LISTEN` would not pass a pooler, and `NOTIFY` would make all commits take turns.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use tokio::sync::Mutex;

use super::Essays;
use crate::platform::fairness::Shares;
use crate::platform::{Error, Result, Tenant};

const POLL: Duration = Duration::from_millis(200);

pub struct Waiting {
    /// Waiting requests take places in the server's queue, and must leave most of it to others.
    places: Shares,
    /// All who wait on a tenant share one look at its feed.
    looks: Mutex<HashMap<Tenant, Arc<Mutex<Option<Look>>>>>,
}

#[derive(Clone, Copy)]
struct Look {
    at: Instant,
    end_of_feed: i64,
}

impl Waiting {
    pub fn new(queue: usize) -> Self {
        Self { places: Shares::new(queue.div_ceil(4)), looks: Mutex::default() }
    }
}

impl Essays {
    pub fn waiting_requests(&self) -> usize {
        self.waiting.places.in_use()
    }

    /// Returns when there is likely to be a change after the position `after`.
    pub async fn until_change(&self, tenant: Tenant, after: i64) -> Result<()> {
        let _place = self.waiting.places.try_acquire(1).ok_or(Error::Overloaded)?;
        let shared = self.waiting.looks.lock().await.entry(tenant).or_default().clone();
        loop {
            tokio::time::sleep(POLL).await;
            let mut last = shared.lock().await;
            let look = match *last {
                Some(look) if look.at.elapsed() < POLL => look,
                _ => Look { at: Instant::now(), end_of_feed: self.end_of_feed(tenant).await? },
            };
            *last = Some(look);
            if look.end_of_feed > after {
                return Ok(());
            }
        }
    }
}
