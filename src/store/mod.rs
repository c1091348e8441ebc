//! Everything SQL. Every query of a tenant's data names the tenant.

mod batch_rows;
mod batches;
mod changes;
mod choice;
mod essays;
mod health;
mod jobs;
mod keys;
mod later;
mod listing;
mod models;
mod privacy;
mod prompts;
mod record;
mod reporting;
mod tenants;
mod writer;

use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Context;
use sqlx::migrate::MigrateError;
use sqlx::{Connection, PgConnection, PgPool};

pub use batch_rows::{ClaimedRow, RowOutcome};
pub use batches::{Batch, BatchKind, BatchUpload, QueuedRow};
pub use changes::Change;
pub use choice::Choice;
pub use essays::EarlierResult;
pub use jobs::{Job, JobKind};
pub use keys::{KeyEntry, KeyHolder, Scope};
pub use later::Stored;
pub use listing::{Filter, Position, VersionCount};
pub use models::{ModelEntry, TrainingJob};
pub use prompts::{PromptEntry, PromptKey, StoredPrompt};
pub use record::{Figures, Parts, Record, StoredEssay};
pub use tenants::{Tenant, TenantSettings};
pub use writer::Writer;

use crate::postgres::{self, Cluster};
use crate::settings::Settings;

pub type Result<T> = std::result::Result<T, StoreError>;
type Transaction = sqlx::Transaction<'static, sqlx::Postgres>;

/// Never holds what Postgres adds as detail, which may quote a row.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again: the database is away, busy, or chose this transaction to end a deadlock.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the prompt was deleted meanwhile")]
    PromptGone,
    #[error("the database refused: {0}")]
    Refused(String),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::*;
        match &error {
            Database(fault) if fault.is_foreign_key_violation() => Self::PromptGone,
            Database(fault) => {
                let code = fault.code().unwrap_or_default();
                let is_passing = ["08", "25", "40", "53", "57", "58"].iter().any(|class| code.starts_with(class));
                if is_passing {
                    Self::Unavailable(fault.message().to_owned())
                } else {
                    Self::Refused(format!("{} ({code})", fault.message()))
                }
            }
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed => {
                Self::Unavailable(error.to_string())
            }
            _ => Self::Refused(error.to_string()),
        }
    }
}

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    /// Replaced after an outage, since a connection that was cut off silently can hang for many minutes.
    pool: RwLock<PgPool>,
    timeout: Duration,
    is_up: tokio::sync::watch::Sender<bool>,
    /// Saves this replica's own jobs the wait for the next poll.
    new_jobs: tokio::sync::watch::Sender<()>,
}

impl Store {
    /// Connects, and applies the migrations that are missing. A private cluster runs for as long as it is kept.
    pub async fn open(settings: &Settings, may_share: bool) -> anyhow::Result<(Self, Option<Cluster>)> {
        let (options, cluster) = postgres::reach(settings, may_share).await?;
        let timeout = settings.database.timeout();
        let mut connection = health::wait_for(&options, timeout).await.context("cannot connect to Postgres")?;
        let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
        anyhow::ensure!(
            matches!(encoding.as_str(), "UTF8" | "SQL_ASCII"),
            "the database's encoding is {encoding}; create it with ENCODING 'UTF8'"
        );
        migrate(&mut connection).await.context("cannot migrate the database")?;
        connection.close().await?;
        let shared = Shared {
            pool: RwLock::new(postgres::pool(options, &settings.database)),
            timeout,
            is_up: tokio::sync::watch::Sender::new(true),
            new_jobs: tokio::sync::watch::Sender::new(()),
        };
        Ok((Self(Arc::new(shared)), cluster))
    }

    fn pool(&self) -> PgPool {
        self.0.pool.read().expect("no holder panics").clone()
    }

    async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool().begin().await?)
    }

    /// The pool's open and idle connections.
    pub fn connections(&self) -> (u32, usize) {
        (self.pool().size(), self.pool().num_idle())
    }

    /// True once for each database, and only if it has no prompt yet.
    pub async fn claim_first_start(&self) -> Result<bool> {
        let claim = "UPDATE installation SET samples_offered = true WHERE NOT samples_offered RETURNING NOT EXISTS (SELECT FROM prompts)";
        Ok(sqlx::query_scalar(claim).fetch_optional(&self.pool()).await?.unwrap_or(false))
    }
}

async fn migrate(connection: &mut PgConnection) -> std::result::Result<(), MigrateError> {
    const DEADLOCK: &str = "40P01";
    let mut migrations = sqlx::migrate!();
    // A newer replica may have migrated already.
    migrations.set_ignore_missing(true);
    loop {
        match migrations.run(&mut *connection).await {
            // Replicas that are still at work take their locks in another order.
            Err(MigrateError::ExecuteMigration(sqlx::Error::Database(fault), _))
                if fault.code().as_deref() == Some(DEADLOCK) => {}
            outcome => return outcome,
        }
    }
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored values are plain data")
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| StoreError::Refused(format!("a stored value cannot be read at column {}", error.column())))
}
