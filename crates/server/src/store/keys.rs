//! API keys. Only a hash of each is kept.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{Result, Store, Tenant};

const PREFIX: &str = "el_";

/// Each scope includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, clap::ValueEnum, sqlx::Type)]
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

#[derive(Serialize, sqlx::FromRow)]
pub struct KeyEntry {
    pub id: String,
    pub tenant: String,
    pub scope: String,
    pub label: Option<String>,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

/// Whose a key is.
#[derive(Clone, sqlx::FromRow)]
pub struct KeyHolder {
    pub tenant: Tenant,
    pub tenant_name: String,
    pub rate_per_second: Option<f64>,
    scope: String,
}

impl KeyHolder {
    /// `None` for a scope that only a later release knows.
    pub fn scope(&self) -> Option<Scope> {
        clap::ValueEnum::from_str(&self.scope, false).ok()
    }
}

/// A key has 122 random bits, so a fast hash is as safe as a slow one.
fn hash(key: &str) -> Vec<u8> {
    Sha256::digest(key).to_vec()
}

impl Store {
    pub async fn create_key(&self, tenant: Tenant, scope: Scope, label: Option<&str>) -> Result<String> {
        let id = hex::encode(&Uuid::new_v4().as_bytes()[..6]);
        let key = format!("{PREFIX}{id}_{}", Uuid::new_v4().simple());
        let insert = sqlx::query("INSERT INTO api_keys (id, tenant, hash, scope, label) VALUES ($1, $2, $3, $4, $5)");
        insert.bind(id).bind(tenant).bind(hash(&key)).bind(scope).bind(label).execute(&self.pool()).await?;
        Ok(key)
    }

    pub async fn list_keys(&self, tenant: Option<&str>) -> Result<Vec<KeyEntry>> {
        let select = "SELECT id, name AS tenant, scope, label, created_at, revoked_at FROM api_keys JOIN tenants ON tenants.key = tenant
            WHERE $1::text IS NULL OR name = $1 ORDER BY created_at";
        Ok(sqlx::query_as(select).bind(tenant).fetch_all(&self.pool()).await?)
    }

    /// By its id or by the key itself. False if there is no such key.
    pub async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        let revoke =
            sqlx::query("UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 OR hash = $2");
        Ok(revoke.bind(id_or_key).bind(hash(id_or_key)).execute(&self.pool()).await?.rows_affected() > 0)
    }

    /// Without a key, that is the tenant `default` for as long as no key has ever been made.
    pub async fn identify(&self, key: Option<&str>) -> Result<Option<KeyHolder>> {
        let query = match key {
            Some(key) => sqlx::query_as(
                "SELECT tenant, name AS tenant_name, scope, rate_per_second FROM api_keys JOIN tenants ON tenants.key = tenant
                WHERE hash = $1 AND revoked_at IS NULL",
            )
            .bind(hash(key)),
            None => sqlx::query_as(
                "SELECT key AS tenant, name AS tenant_name, 'admin' AS scope, rate_per_second FROM tenants
                WHERE name = 'default' AND NOT EXISTS (SELECT FROM api_keys)",
            ),
        };
        self.promptly(async { Ok(query.fetch_optional(&self.pool()).await?) }).await
    }
}
