//! Everything SQL. Every query of a tenant's data names the tenant.

mod batches;
mod changes;
mod choice;
mod essays;
mod health;
mod keys;
mod listing;
mod models;
mod privacy;
mod prompts;
mod queue;
mod record;
mod reporting;
mod tenants;
mod writer;

use std::sync::{Arc, RwLock};
use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

pub use batches::{Batch, BatchKind, BatchUpload, ClaimedRow, QueuedRow, RowOutcome};
pub use changes::Change;
pub use choice::Choice;
pub use essays::EarlierResult;
pub use keys::Scope;
pub use listing::{Filter, Position, VersionCount};
pub use models::{ModelEntry, TrainingJob};
pub use prompts::{PromptEntry, PromptKey, StoredPrompt};
pub use queue::{Job, JobHandler};
pub use record::{Figures, Parts, Record, StoredEssay};
pub use tenants::{Tenant, TenantSettings};
pub use writer::Writer;

use crate::postgres::Cluster;
use crate::settings::DatabaseSettings;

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
}

impl Store {
    /// Connects, and applies the migrations that are missing.
    pub async fn open(options: PgConnectOptions, settings: &DatabaseSettings) -> anyhow::Result<Self> {
        let timeout = Duration::from_secs(settings.timeout_seconds.max(1));
        let options = options.application_name("essaylens").disable_statement_logging();
        let mut connection = health::wait_for(&options, timeout).await.context("cannot connect to Postgres")?;
        let encoding: String = sqlx::query_scalar("SHOW server_encoding").fetch_one(&mut connection).await?;
        anyhow::ensure!(
            matches!(encoding.as_str(), "UTF8" | "SQL_ASCII"),
            "the database's encoding is {encoding}; create it with ENCODING 'UTF8'"
        );
        // A newer replica may have migrated already; migrations keep the previous release working.
        sqlx::migrate!().set_ignore_missing(true).run(&mut connection).await.context("cannot migrate the database")?;
        connection.close().await?;
        let pool = PgPoolOptions::new()
            .max_connections(settings.connections)
            .acquire_timeout(timeout)
            .test_before_acquire(false)
            .before_acquire(|connection, about| {
                // A ping costs a round trip, so a connection that was just in use is trusted.
                Box::pin(
                    async move { Ok(about.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok()) },
                )
            })
            .after_connect(|connection, _| {
                // A replica that freezes inside a transaction must not hold its locks for good.
                Box::pin(async move {
                    sqlx::raw_sql("SET idle_in_transaction_session_timeout = '45s'").execute(connection).await.map(drop)
                })
            })
            .connect_lazy_with(options);
        queue::migrate(&pool).await?;
        Ok(Self(Arc::new(Shared { pool: RwLock::new(pool), timeout, is_up: tokio::sync::watch::Sender::new(true) })))
    }

    /// The database that the settings name, or else the private cluster, which runs for as long as it is kept.
    pub async fn from_settings(
        settings: &crate::settings::Settings,
        may_share: bool,
    ) -> anyhow::Result<(Self, Option<Cluster>)> {
        if !settings.database.url.is_empty() {
            let is_postgres =
                ["postgres://", "postgresql://"].iter().any(|scheme| settings.database.url.starts_with(scheme));
            let options = settings
                .database
                .url
                .parse()
                .ok()
                .filter(|_| is_postgres)
                .context("DATABASE_URL is not a postgres:// URL")?;
            return Ok((Self::open(options, &settings.database).await?, None));
        }
        let cluster = Cluster::start(&settings.data_dir, &settings.database, may_share).await?;
        Ok((Self::open(cluster.options(), &settings.database).await?, Some(cluster)))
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

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored values are plain data")
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| StoreError::Refused(format!("a stored value cannot be read at column {}", error.column())))
}
