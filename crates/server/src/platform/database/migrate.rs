//! Brings the database's tables up to this release.

use std::time::Duration;

use sqlx::migrate::MigrateError;
use sqlx::{Connection, PgConnection};

use crate::platform::Result;
use crate::platform::postgres::BEGIN;

/// A deadlock with replicas that are still at work, and a lock that was not to be had in time.
const IN_THE_WAY: [&str; 2] = ["40P01", "55P03"];
const PAUSE: Duration = Duration::from_secs(2);
/// The key of an advisory lock.
const MIGRATING: i64 = 0x656c_0000;

pub async fn migrate(connection: &mut PgConnection) -> Result<(), MigrateError> {
    loop {
        match migrate_whole(connection).await {
            Err(MigrateError::ExecuteMigration(sqlx::Error::Database(fault), _))
                if fault.code().is_some_and(|code| IN_THE_WAY.contains(&&*code)) =>
            {
                tracing::warn!("the migration waits for other work on the database, such as a backup");
                tokio::time::sleep(PAUSE).await;
            }
            outcome => return outcome,
        }
    }
}

/// In one transaction, so that a kill leaves the database as it was, and the lock needs no session, which a pooler lacks.
async fn migrate_whole(connection: &mut PgConnection) -> Result<(), MigrateError> {
    let mut transaction = connection.begin_with(BEGIN).await?;
    sqlx::raw_sql("SET LOCAL statement_timeout = 0").execute(&mut *transaction).await?;
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATING).execute(&mut *transaction).await?;
    // Every statement of the serving replicas queues behind a migration that waits for its table.
    sqlx::raw_sql("SET LOCAL lock_timeout = '300ms'").execute(&mut *transaction).await?;
    let mut migrations = sqlx::migrate!();
    // A newer replica may have migrated already.
    migrations.set_ignore_missing(true);
    migrations.set_locking(false);
    migrations.run(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}
