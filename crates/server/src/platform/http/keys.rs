//! Whose a key is. Only a hash of each is kept.

use sha2::{Digest, Sha256};

use crate::platform::database::Database;
use crate::platform::{Result, Scope, Tenant};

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
pub fn hash_key(key: &str) -> Vec<u8> {
    Sha256::digest(key).to_vec()
}

impl Database {
    /// Without a key, that is the tenant `default` for as long as no key has ever been made.
    pub async fn identify(&self, key: Option<&str>) -> Result<Option<KeyHolder>> {
        let query = match key {
            Some(key) => sqlx::query_as(
                "SELECT tenant, name AS tenant_name, scope, rate_per_second FROM api_keys JOIN tenants ON tenants.key = tenant
                WHERE hash = $1 AND revoked_at IS NULL",
            )
            .bind(hash_key(key)),
            None => sqlx::query_as(
                "SELECT key AS tenant, name AS tenant_name, 'admin' AS scope, rate_per_second FROM tenants
                WHERE name = 'default' AND NOT EXISTS (SELECT FROM api_keys)",
            ),
        };
        self.promptly(async { Ok(query.fetch_optional(&self.pool()).await?) }).await
    }
}
