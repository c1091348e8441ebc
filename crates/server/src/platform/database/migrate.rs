//! Brings the database's tables up to this release.

use sqlx::migrate::MigrateError;
use sqlx::{Connection, PgConnection};

use crate::platform::Result;
use crate::platform::postgres::BEGIN;

const DEADLOCK: &str = "40P01";
/// The key of an advisory lock.
const MIGRATING: i64 = 0x656c_0000;

pub async fn migrate(connection: &mut PgConnection) -> Result<(), MigrateError> {
    loop {
        match migrate_whole(connection).await {
            // Replicas that are still at work take their locks in another order.
            Err(MigrateError::ExecuteMigration(sqlx::Error::Database(fault), _))
                if fault.code().as_deref() == Some(DEADLOCK) => {}
            outcome => return outcome,
        }
    }
}

/// In one transaction, so that a kill leaves the database as it was, and the lock needs no session, which a pooler lacks.
async fn migrate_whole(connection: &mut PgConnection) -> Result<(), MigrateError> {
    let mut transaction = connection.begin_with(BEGIN).await?;
    sqlx::raw_sql("SET LOCAL statement_timeout = 0").execute(&mut *transaction).await?;
    sqlx::query("SELECT pg_advisory_xact_lock($1)").bind(MIGRATING).execute(&mut *transaction).await?;
    let mut migrations = sqlx::migrate!();
    // A newer replica may have migrated already.
    migrations.set_ignore_missing(true);
    migrations.set_locking(false);
    migrations.run(&mut *transaction).await?;
    Ok(transaction.commit().await?)
}
