//! Whether an essay can be stored, which a database that answers does not yet prove.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Database;
use super::health::{PATIENCE, within};
use crate::platform::{Error, Result};

/// A trial leaves dead rows behind, so however often the probe is asked, one that succeeded counts for this long.
const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// On a full disk, a trial may still fit into a gap that is too small for essays.
const FULL_FOR: Duration = Duration::from_secs(5);

/// Any statement may be the first to meet these, in a transaction or not, so they are noted where errors are converted.
pub static READ_ONLY: Symptom = Symptom(Mutex::new(None));

static DISK_FULL: Symptom = Symptom(Mutex::new(None));

pub fn note_error(sql_state: &str) {
    match sql_state {
        "25006" => READ_ONLY.note(),
        "53100" => DISK_FULL.note(),
        _ => {}
    }
}

/// When Postgres last gave a certain error.
pub struct Symptom(Mutex<Option<Instant>>);

impl Symptom {
    fn note(&self) {
        *self.0.lock().expect("no holder panics") = Some(Instant::now());
    }

    pub fn last_seen(&self) -> Option<Instant> {
        *self.0.lock().expect("no holder panics")
    }
}

impl Database {
    pub async fn check_writable(&self) -> Result<()> {
        if DISK_FULL.last_seen().is_some_and(|seen| seen.elapsed() < FULL_FOR) {
            return Err(Error::database_away("its disk is full".to_owned()));
        }
        let trial = async {
            let mut last_success = self.0.last_trial.lock().await;
            let is_trusted = |at: Instant| at.elapsed() < TRUSTED_FOR && READ_ONLY.last_seen() < Some(at);
            if !last_success.is_some_and(is_trusted) {
                self.store_and_roll_back().await?;
                *last_success = Some(Instant::now());
            }
            Ok(())
        };
        within(PATIENCE, self.while_up(trial)).await.map_err(|error| match error {
            Error::Internal(cause) => Error::database_away(format!("it refuses essays; {cause}")),
            other => other,
        })
    }

    /// Of about a real essay's size, and through the same triggers, indexes and privileges.
    async fn store_and_roll_back(&self) -> Result<()> {
        let insert = "SET LOCAL lock_timeout = '2s';
            INSERT INTO essays (tenant, id, metadata, submitted_at, posted, is_html, text, analysis, engine, words,
                advisories, evidence)
            SELECT min(key), gen_random_uuid(), '{}', now(), '', false, repeat(' ', 8000), '{}', '', 0, '{}', ''
            FROM tenants";
        let mut transaction = self.begin().await?;
        sqlx::raw_sql(insert).execute(&mut *transaction).await?;
        Ok(transaction.rollback().await?)
    }
}
