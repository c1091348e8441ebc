//! The ids of erased authors' essays, which are refused for a time. A trigger on `essays` enforces it.

use foldhash::HashSet;
use sqlx::PgExecutor;

use super::{Result, Store, Tenant};
use analysis::essay::Invalid;

/// The SQLSTATE with which that trigger refuses an insert.
pub(super) const ERASED: &str = "EL001";

/// For a `WITH` clause: notes the column `id` of `gone` in the tenant `$1` for `$3` days.
pub(super) const NOTE_ERASED: &str = "INSERT INTO erased_ids
    SELECT DISTINCT $1, id, current_date + $3 FROM gone WHERE id IS NOT NULL AND $3 > 0 ORDER BY id
    ON CONFLICT (tenant, id) DO UPDATE SET until = excluded.until";

/// Why a file's row with such an id fails.
pub fn erased_row() -> Invalid {
    Invalid::new("id", "names an essay that was erased with its author; to store it again, upload with `resubmit=true`")
}

/// Those of `ids` that are refused now.
pub(super) async fn among(executor: impl PgExecutor<'_>, tenant: Tenant, ids: &[&str]) -> Result<HashSet<String>> {
    let select = "SELECT id FROM erased_ids WHERE tenant = $1 AND id = ANY ($2) AND until >= current_date";
    Ok(sqlx::query_scalar(select).bind(tenant).bind(ids).fetch_all(executor).await?.into_iter().collect())
}

impl Store {
    pub async fn erased_among(&self, tenant: Tenant, ids: &[&str]) -> Result<HashSet<String>> {
        among(&self.pool(), tenant, ids).await
    }

    /// Lets an erased id be used again.
    pub async fn free_erased_id(&self, tenant: Tenant, id: &str) -> Result<()> {
        let free = sqlx::query("DELETE FROM erased_ids WHERE tenant = $1 AND id = $2");
        free.bind(tenant).bind(id).execute(&self.pool()).await?;
        Ok(())
    }
}
