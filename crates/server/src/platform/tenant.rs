//! A tenant, and what a key of its may do.

use std::hash::Hash;

use serde::Serialize;
use utoipa::ToSchema;

use super::error::Result;
use crate::platform::fairness::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct Tenant(i32);

impl Tenant {
    /// For before a count that a limit is checked against, since two requests would each count without the other.
    pub async fn lock(self, connection: &mut sqlx::PgConnection) -> Result<()> {
        sqlx::query("SELECT FROM tenants WHERE key = $1 FOR NO KEY UPDATE").bind(self).execute(connection).await?;
        Ok(())
    }
}

impl From<Tenant> for Account {
    fn from(tenant: Tenant) -> Self {
        Self::numbered(tenant.0)
    }
}

/// Each scope includes those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    serde::Deserialize,
    ToSchema,
    clap::ValueEnum,
    sqlx::Type,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Scope {
    /// Aggregates only
    Stats,
    /// Also essays, prompts and batches
    Read,
    /// Also scoring, changing and deleting them, and training
    Write,
    /// Also the tenant's settings and its default model
    Admin,
}
