//! Everything SQL. Every query of a tenant's data names the tenant.

mod batch_rows;
mod batches;
mod changes;
mod choice;
mod counts;
mod deliveries;
mod erased;
mod essays;
mod health;
mod jobs;
mod keys;
mod later;
mod listing;
mod migrate;
mod models;
mod monitoring;
mod overlap;
mod privacy;
mod prompts;
mod ratings;
mod readiness;
mod record;
mod repeats;
mod reporting;
mod review;
mod review_upkeep;
mod scorer_fits;
mod scorers;
mod search;
mod teaching;
mod tenants;
mod webhooks;
mod writer;

use std::sync::{Arc, RwLock};
use std::time::{Duration, Instant};

use anyhow::Context;
use sqlx::{Connection, Row};

pub use batch_rows::{ClaimedRow, RowOutcome, id_clash};
pub use batches::{Batch, BatchKind, BatchLabel, QueuedRow};
pub use changes::Change;
pub use choice::Choice;
pub use deliveries::{Attempt, Delivery, Message, Sequel};
pub use erased::erased_row;
pub use essays::{EarlierResult, Locked};
pub use jobs::{Job, JobKind};
pub use keys::{KeyEntry, KeyHolder, Scope};
pub use later::Stored;
pub use listing::{Filter, Position, VersionCount};
pub use models::{ModelEntry, TrainingJob};
pub use monitoring::StoredVerdict;
pub use overlap::{Among, OverlapText, OverlapTurn, PairPlace};
pub use prompts::{PromptEntry, PromptKey, StoredPrompt};
pub use ratings::{ListedRating, RatingFilter, StoredRating};
pub use record::{Figures, Parts, Record, StoredEssay};
pub use review::{Dismissal, ReviewEntry, ReviewFilter, ReviewPosition};
pub use scorer_fits::{FittedScorer, PendingFit};
pub use scorers::{FitProgress, ListedScorer, ScorerEntry};
pub use tenants::{Tenant, TenantSettings};
pub use webhooks::{EventType, Webhook};
pub use writer::Writer;

use crate::postgres::{self, Cluster, Pool, Transaction};
use files::settings::Settings;

pub type Result<T> = std::result::Result<T, StoreError>;

/// Never holds what Postgres adds as detail, which may quote a row.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    /// Worth trying again: the database is away, busy, or chose this transaction to end a deadlock.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    #[error("the prompt was deleted meanwhile")]
    PromptGone,
    #[error("the id was erased")]
    Erased,
    #[error("the database refused: {0}")]
    Refused(String),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::*;
        match &error {
            Database(fault) if fault.is_foreign_key_violation() => Self::PromptGone,
            Database(fault) if fault.code().as_deref() == Some(erased::ERASED) => Self::Erased,
            Database(fault) => {
                let code = fault.code().unwrap_or_default();
                readiness::note_error(&code);
                let is_passing =
                    ["08", "25", "40", "53", "55P03", "57", "58"].iter().any(|class| code.starts_with(class));
                if is_passing || is_stale_plan(&**fault) {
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
    pool: RwLock<Pool>,
    timeout: Duration,
    /// When the readiness probe last showed that an essay can be stored.
    last_trial: tokio::sync::Mutex<Option<Instant>>,
    is_up: tokio::sync::watch::Sender<bool>,
    /// Saves this replica's own jobs the wait for the next poll.
    new_jobs: tokio::sync::watch::Sender<()>,
}

impl Store {
    /// Connects, and applies the migrations that are missing. A private cluster runs for as long as it is kept.
    pub async fn open(settings: &Settings, may_share: bool) -> anyhow::Result<(Self, Option<Cluster>)> {
        let (options, cluster) = postgres::reach(settings, may_share).await?;
        let timeout = settings.database.timeout();
        // It may lead to a pooler, so it keeps no prepared statements.
        let cautious = options.clone().statement_cache_capacity(0);
        let mut connection = health::wait_for(&cautious, timeout).await.context("cannot connect to Postgres")?;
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

    fn pool(&self) -> Pool {
        self.0.pool.read().expect("no holder panics").clone()
    }

    async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool().begin().await?)
    }

    /// The pool's open and idle connections.
    pub fn connections(&self) -> (u32, usize) {
        self.pool().size()
    }

    /// True once for each database, and only if it has no prompt yet.
    pub async fn claim_first_start(&self) -> Result<bool> {
        let claim = "UPDATE installation SET samples_offered = true WHERE NOT samples_offered RETURNING NOT EXISTS (SELECT FROM prompts)";
        Ok(sqlx::query_scalar(claim).fetch_optional(&self.pool()).await?.unwrap_or(false))
    }
}

/// A later release has added a column since the statement was prepared. The next attempt prepares it anew.
fn is_stale_plan(fault: &dyn sqlx::error::DatabaseError) -> bool {
    let fault = fault.try_downcast_ref::<sqlx::postgres::PgDatabaseError>();
    fault.is_some_and(|fault| fault.routine() == Some("RevalidateCachedQuery"))
}

fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("stored values are plain data")
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json)
        .map_err(|error| StoreError::Refused(format!("a stored value cannot be read at column {}", error.column())))
}
