//! The ids of erased authors' essays, which are refused for a time. A trigger on `essays` enforces it.

use super::{Result, Store, Tenant};

/// The SQLSTATE with which that trigger refuses an insert.
pub(super) const ERASED: &str = "EL001";

/// For a `WITH` clause: notes the column `id` of `gone` in the tenant `$1` for `$3` days.
pub(super) const NOTE_ERASED: &str = "INSERT INTO erased_ids
    SELECT DISTINCT $1, id, current_date + $3 FROM gone WHERE id IS NOT NULL AND $3 > 0 ORDER BY id
    ON CONFLICT (tenant, id) DO UPDATE SET until = excluded.until";

impl Store {
    /// Lets an erased id be used again.
    pub async fn free_erased_id(&self, tenant: Tenant, id: &str) -> Result<()> {
        let free = sqlx::query("DELETE FROM erased_ids WHERE tenant = $1 AND id = $2");
        free.bind(tenant).bind(id).execute(&self.pool()).await?;
        Ok(())
    }
}
