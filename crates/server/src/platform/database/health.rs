//! Notices when the database goes away, so that requests fail quickly, and when it is back.

use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, PgConnection};
use tokio::time::{sleep, timeout};

use super::Database;
use super::readiness::READ_ONLY;
use crate::platform::{Error, Result};

const INTERVAL: Duration = Duration::from_millis(500);

pub const PATIENCE: Duration = Duration::from_secs(3);

/// Connects, trying again for up to `limit` while the server is not listening or still starting.
pub async fn wait_for(options: &PgConnectOptions, limit: Duration) -> Result<PgConnection> {
    let started = Instant::now();
    loop {
        match within(limit, async { Ok(PgConnection::connect_with(options).await?) }).await {
            Err(Error::Unavailable(_)) if started.elapsed() < limit => sleep(Duration::from_millis(50)).await,
            outcome => return outcome,
        }
    }
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(limit, work)
        .await
        .unwrap_or_else(|_| Err(Error::database_away(format!("no answer within {} s", limit.as_secs()))))
}

impl Database {
    /// Runs for good, on a connection of its own so that a busy pool is not taken for an outage.
    pub async fn watch_health(self) {
        let mut kept: Option<PgConnection> = None;
        let mut renewed = Instant::now();
        loop {
            let probe = async {
                if let Some(mut connection) = kept.take()
                    && connection.ping().await.is_ok()
                {
                    return Ok(connection);
                }
                Ok(PgConnection::connect_with(&self.pool().options()).await?)
            };
            let outcome = within(PATIENCE, probe).await;
            match (&outcome, self.is_up()) {
                (Err(error), true) => tracing::error!(%error, "lost the database"),
                (Ok(_), false) => tracing::info!("the database is back"),
                _ => {}
            }
            // After a failover, connections to the old primary stay open, and only new ones reach the new one.
            let was_demoted = READ_ONLY.last_seen() > Some(renewed);
            if outcome.is_ok() && (was_demoted || !self.is_up()) {
                renewed = Instant::now();
                let mut pool = self.0.pool.write().expect("no holder panics");
                *pool = pool.renewed();
            }
            self.0.is_up.send_if_modified(|is_up| std::mem::replace(is_up, outcome.is_ok()) != outcome.is_ok());
            kept = outcome.ok().filter(|_| !was_demoted);
            sleep(INTERVAL).await;
        }
    }

    pub fn is_up(&self) -> bool {
        *self.0.is_up.borrow()
    }

    /// Resolves when the database is, or is not, reachable.
    pub async fn until_up_is(&self, wanted: bool) {
        let _ = self.0.is_up.subscribe().wait_for(|is_up| *is_up == wanted).await;
    }

    /// Gives up on `work` as soon as the database is known to be away.
    pub async fn while_up<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            biased;
            () = self.until_up_is(false) => Err(Error::database_away("it does not answer".to_owned())),
            outcome = work => outcome,
        }
    }

    /// For a query that is always quick on a healthy database.
    pub async fn promptly<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        within(self.0.timeout, self.while_up(work)).await
    }
}
