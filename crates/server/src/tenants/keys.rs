//! Making, listing and revoking keys.

use chrono::{DateTime, Utc};
use serde::Serialize;
use uuid::Uuid;

use super::Tenants;
use crate::platform::http::{KEY_PREFIX, OPERATOR_SCOPE, hash_key};
use crate::platform::{Result, Scope, Tenant};

#[derive(Serialize, utoipa::ToSchema, sqlx::FromRow)]
pub struct KeyEntry {
    pub id: String,
    /// Null for an operator's.
    pub tenant: Option<String>,
    pub scope: String,
    pub label: Option<String>,
    pub created_at: DateTime<Utc>,
    pub revoked_at: Option<DateTime<Utc>>,
}

impl Tenants {
    /// Returns its id and the key. One without a tenant is an operator's.
    pub async fn create_key(&self, holder: Option<(Tenant, Scope)>, label: Option<&str>) -> Result<(String, String)> {
        let (tenant, scope) = holder.unzip();
        let id = hex::encode(&Uuid::new_v4().as_bytes()[..6]);
        let key = format!("{KEY_PREFIX}{id}_{}", Uuid::new_v4().simple());
        let insert = sqlx::query(
            "INSERT INTO api_keys (id, tenant, hash, scope, label) VALUES ($1, $2, $3, coalesce($4, $6), $5)",
        );
        let insert = insert.bind(&id).bind(tenant).bind(hash_key(&key)).bind(scope).bind(label);
        insert.bind(OPERATOR_SCOPE).execute(&self.db.pool()).await?;
        Ok((id, key))
    }

    pub async fn list_keys(&self, tenant: Option<&str>) -> Result<Vec<KeyEntry>> {
        let select = "SELECT id, name AS tenant, scope, label, created_at, revoked_at FROM api_keys
            LEFT JOIN tenants ON tenants.key = tenant
            WHERE ($1::text IS NULL OR name = $1) AND (tenant IS NOT NULL OR scope = $2) ORDER BY created_at";
        Ok(sqlx::query_as(select).bind(tenant).bind(OPERATOR_SCOPE).fetch_all(&self.db.pool()).await?)
    }

    /// By its id or by the key itself. False if there is no such key.
    pub async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        let revoke =
            sqlx::query("UPDATE api_keys SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 OR hash = $2");
        Ok(revoke.bind(id_or_key).bind(hash_key(id_or_key)).execute(&self.db.pool()).await?.rows_affected() > 0)
    }
}
