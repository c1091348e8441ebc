//! The connection to Postgres. Each subject keeps its own SQL, and every query of a tenant's data names the tenant.

mod faults;
mod health;
mod later;
mod migrate;
mod readiness;

pub use later::{Stored, known_part};

use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use health::wait_for;
use sqlx::{Connection, Row};

use files::settings::Settings;

use crate::platform::postgres::{self, Cluster, Pool, Transaction};
use crate::platform::{Error, Result};

#[derive(Clone)]
pub struct Database(Arc<Shared>);

struct Shared {
    /// Replaced after an outage, since a connection that was cut off silently can hang for many minutes.
    pool: RwLock<Pool>,
    timeout: Duration,
    /// When the readiness probe last showed that an essay can be stored.
    last_trial: tokio::sync::Mutex<Option<Instant>>,
    is_up: tokio::sync::watch::Sender<bool>,
    /// Saves this replica's own jobs the wait for the next poll.
    new_jobs: tokio::sync::watch::Sender<()>,
}

impl Database {
    /// Connects, and applies the migrations that are missing. A private cluster runs for as long as it is kept.
    pub async fn open(settings: &Settings, may_share: bool) -> anyhow::Result<(Self, Option<Cluster>)> {
        let (options, cluster) = postgres::reach(settings, may_share).await?;
        let timeout = settings.database.timeout();
        // It may lead to a pooler, so it keeps no prepared statements.
        let cautious = options.clone().statement_cache_capacity(0);
        let mut connection = wait_for(&cautious, timeout).await.context("cannot connect to Postgres")?;
        let is_behind_pooler = postgres::is_behind_pooler(&mut connection).await?;
        if is_behind_pooler {
            tracing::info!("the database is reached through a pooler");
        }
        let encoding: String = sqlx::raw_sql("SHOW server_encoding").fetch_one(&mut connection).await?.try_get(0)?;
        anyhow::ensure!(
            matches!(encoding.as_str(), "UTF8" | "SQL_ASCII"),
            "the database's encoding is {encoding}; create it with ENCODING 'UTF8'"
        );
        migrate::migrate(&mut connection).await.context("cannot migrate the database")?;
        connection.close().await?;
        let shared = Shared {
            pool: RwLock::new(Pool::new(options, &settings.database, is_behind_pooler)),
            timeout,
            last_trial: Default::default(),
            is_up: tokio::sync::watch::Sender::new(true),
            new_jobs: tokio::sync::watch::Sender::new(()),
        };
        Ok((Self(Arc::new(shared)), cluster))
    }

    pub fn pool(&self) -> Pool {
        self.0.pool.read().expect("no holder panics").clone()
    }

    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool().begin().await?)
    }

    /// For after the commit of a transaction that queued jobs.
    pub fn announce_jobs(&self) {
        self.0.new_jobs.send_replace(());
    }

    /// Changes when this replica has queued jobs. Those of others are found by asking.
    pub fn new_jobs(&self) -> tokio::sync::watch::Receiver<()> {
        self.0.new_jobs.subscribe()
    }

    /// The pool's open and idle connections.
    pub fn connections(&self) -> (u32, usize) {
        self.pool().size()
    }
}

pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored values are plain data")
}

pub fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| Error::refused(format!("a stored value cannot be read at column {}", error.column())))
}
