//! Deleting a tenant with all that it holds. It is shut first, so a deletion that is cut off can be finished later.

use std::time::Duration;

use sqlx::AssertSqlSafe;

use super::Fleet;
use crate::platform::{Error, Result, Tenant};

/// Longer than any replica trusts a key that it knows.
const UNTIL_SHUT: Duration = Duration::from_millis(1200);
const DELETED_AT_ONCE: u64 = 2000;
/// Every table with a column `tenant`, each before those that it refers to or that its triggers write.
const TABLES: [&str; 14] = [
    "jobs",
    "webhooks",
    "batches",
    "essays",
    "prompts",
    "trainings",
    "models",
    "review_backlog",
    "overlap_queue",
    "essay_counts",
    "changes",
    "erased_ids",
    "reporting_roles",
    "actions",
];

impl Fleet {
    pub(super) async fn delete_tenant(&self, name: &str, cascade: bool) -> Result<()> {
        let find = "SELECT key, NOT is_leaving AND EXISTS (SELECT FROM essays WHERE tenant = tenants.key) FROM tenants WHERE name = $1";
        let found = sqlx::query_as(find).bind(name).fetch_optional(&self.db.pool()).await?;
        let (tenant, has_essays): (Tenant, bool) = found.ok_or_else(|| Error::missing("id", "tenant", name))?;
        if has_essays && !cascade {
            return Err(Error::Conflict(format!(
                "the tenant `{name}` has essays; set `cascade` to true to delete them with it"
            )));
        }
        let shut = "WITH shut AS (UPDATE tenants SET is_leaving = true WHERE key = $1)
            UPDATE api_keys SET tenant = NULL, label = NULL, revoked_at = coalesce(revoked_at, now()) WHERE tenant = $1";
        sqlx::query(shut).bind(tenant).execute(&self.db.pool()).await?;
        tokio::time::sleep(UNTIL_SHUT).await;
        self.empty_and_delete(tenant).await
    }

    pub async fn finish_deletions(&self) -> Result<()> {
        for tenant in sqlx::query_scalar("SELECT key FROM tenants WHERE is_leaving").fetch_all(&self.db.pool()).await? {
            self.empty_and_delete(tenant).await?;
        }
        Ok(())
    }

    async fn empty_and_delete(&self, tenant: Tenant) -> Result<()> {
        let delete_from = |table: &str, limit: &str| {
            let rows = format!("SELECT ctid FROM {table} WHERE tenant = $1 LIMIT {limit}");
            sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE ctid = ANY (ARRAY({rows}))"))).bind(tenant)
        };
        for table in TABLES {
            let limit = DELETED_AT_ONCE.to_string();
            while delete_from(table, &limit).execute(&self.db.pool()).await?.rows_affected() >= DELETED_AT_ONCE {}
        }
        // Requests that were under way may have written since.
        let mut transaction = self.db.begin().await?;
        sqlx::query("SELECT FROM tenants WHERE key = $1 FOR UPDATE").bind(tenant).execute(&mut *transaction).await?;
        for table in TABLES {
            delete_from(table, "ALL").execute(&mut *transaction).await?;
        }
        sqlx::query("DELETE FROM tenants WHERE key = $1").bind(tenant).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}
