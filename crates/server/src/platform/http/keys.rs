//! Whose a key is. Only a hash of each is kept.

use sha2::{Digest, Sha256};

use super::callers::{Credential, Identity};
use crate::platform::database::Database;
use crate::platform::{Error, Result, Scope, Tenant, Within};

pub const KEY_PREFIX: &str = "el_";
pub const OPERATOR_SCOPE: &str = "operator";

/// An operator's tenant is 0, which does not exist.
#[derive(Clone, sqlx::FromRow)]
pub struct KeyHolder {
    pub tenant: Tenant,
    pub tenant_name: String,
    pub rate_per_second: Option<f64>,
    pub key_id: Option<String>,
    scope: String,
}

impl KeyHolder {
    pub fn identity(self) -> Result<Identity> {
        let is_operator = self.scope == OPERATOR_SCOPE;
        let scope = if is_operator { Ok(Scope::Stats) } else { clap::ValueEnum::from_str(&self.scope, false) };
        Ok(Identity {
            scope: scope
                .map_err(|_| Error::Forbidden("the key's scope is known only to a later release".to_owned()))?,
            reach: self.tenant.reach(),
            tenant_name: self.tenant_name,
            rate: self.rate_per_second,
            credential: self
                .key_id
                .map_or(Credential::Open, if is_operator { Credential::Operator } else { Credential::Key }),
        })
    }
}

/// A key has 122 random bits, so a fast hash is as safe as a slow one.
pub fn hash_key(key: &str) -> Vec<u8> {
    Sha256::digest(key).to_vec()
}

impl Database {
    /// With its rate.
    pub async fn tenant_named(&self, name: &str) -> Result<Option<(Tenant, Option<f64>)>> {
        let select = sqlx::query_as("SELECT key, rate_per_second FROM tenants WHERE name = $1 AND NOT is_leaving");
        self.promptly(async { Ok(select.bind(name).fetch_optional(&self.pool()).await?) }).await
    }

    /// Without a key, that is the tenant `default` for as long as no key has ever been made.
    pub async fn identify(&self, key: Option<&str>) -> Result<Option<KeyHolder>> {
        let query = match key {
            Some(key) => sqlx::query_as(
                "SELECT coalesce(tenant, 0) AS tenant, coalesce(name, '') AS tenant_name, id AS key_id, scope, rate_per_second
                FROM api_keys LEFT JOIN tenants ON tenants.key = tenant WHERE hash = $1 AND revoked_at IS NULL",
            )
            .bind(hash_key(key)),
            None => sqlx::query_as(
                "SELECT key AS tenant, name AS tenant_name, NULL::text AS key_id, 'admin' AS scope, rate_per_second FROM tenants
                WHERE name = 'default' AND NOT EXISTS (SELECT FROM api_keys)",
            ),
        };
        self.promptly(async { Ok(query.fetch_optional(&self.pool()).await?) }).await
    }
}
