//! The ids of erased authors' essays, which are refused for a time. A trigger on `essays` enforces it.

use foldhash::HashSet;
use sqlx::PgExecutor;

use analysis::essay::Invalid;

use super::Submissions;
use crate::platform::{Result, Tenant};

/// Why a file's row with such an id fails.
pub fn erased_row() -> Invalid {
    Invalid::new("id", "names an essay that was erased with its author; to store it again, upload with `resubmit=true`")
}

/// Those of `ids` that are refused now.
pub async fn among(executor: impl PgExecutor<'_>, tenant: Tenant, ids: &[&str]) -> Result<HashSet<String>> {
    let select = "SELECT id FROM erased_ids WHERE tenant = $1 AND id = ANY ($2) AND until >= current_date";
    Ok(sqlx::query_scalar(select).bind(tenant).bind(ids).fetch_all(executor).await?.into_iter().collect())
}

impl Submissions {
    pub async fn erased_among(&self, tenant: Tenant, ids: &[&str]) -> Result<HashSet<String>> {
        among(&self.db.pool(), tenant, ids).await
    }

    /// Lets an erased id be used again.
    pub(super) async fn free_erased_id(&self, tenant: Tenant, id: &str) -> Result<()> {
        let free = sqlx::query("DELETE FROM erased_ids WHERE tenant = $1 AND id = $2");
        free.bind(tenant).bind(id).execute(&self.db.pool()).await?;
        Ok(())
    }
}
