//! What Postgres's errors mean to a caller. None keeps what Postgres adds as detail, which may quote a row.

use super::readiness::note_error;
use crate::platform::Error;

/// The SQLSTATE with which a trigger refuses the id of an erased essay.
const ERASED: &str = "EL001";
/// The database is away or busy, or chose this transaction to end a deadlock.
const WORTH_RETRYING: [&str; 7] = ["08", "25", "40", "53", "55P03", "57", "58"];

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        use sqlx::Error::{Io, PoolClosed, PoolTimedOut, Protocol, Tls, WorkerCrashed};
        match &error {
            sqlx::Error::Database(fault) if fault.is_foreign_key_violation() => Self::prompt_gone(),
            sqlx::Error::Database(fault) if fault.code().as_deref() == Some(ERASED) => Self::Erased,
            sqlx::Error::Database(fault) => {
                let code = fault.code().unwrap_or_default();
                note_error(&code);
                if WORTH_RETRYING.iter().any(|class| code.starts_with(class)) || is_stale_plan(&**fault) {
                    Self::database_away(fault.message().to_owned())
                } else {
                    Self::refused(format!("{} ({code})", fault.message()))
                }
            }
            Io(_) | Tls(_) | Protocol(_) | PoolTimedOut | PoolClosed | WorkerCrashed => {
                Self::database_away(error.to_string())
            }
            _ => Self::refused(error.to_string()),
        }
    }
}

/// A later release has added a column since the statement was prepared. The next attempt prepares it anew.
fn is_stale_plan(fault: &dyn sqlx::error::DatabaseError) -> bool {
    let fault = fault.try_downcast_ref::<sqlx::postgres::PgDatabaseError>();
    fault.is_some_and(|fault| fault.routine() == Some("RevalidateCachedQuery"))
}
