//! Removes what has outlived its tenant's retention periods.

use sqlx::AssertSqlSafe;

use super::Privacy;
use crate::platform::Result;

/// Deleted in one statement by a sweep, which keeps its locks short.
const SWEPT_AT_ONCE: u64 = 2000;

impl Privacy {
    /// Removes the texts, essays and finished batches that have outlived their tenant's retention periods.
    pub async fn sweep(&self) -> Result<()> {
        let due = |period: &str, condition: &str| {
            format!(
                "SELECT essay.key FROM tenants, LATERAL (SELECT key FROM essays WHERE tenant = tenants.key {condition}
                    AND submitted_at < now() - make_interval(days => {period}) LIMIT {SWEPT_AT_ONCE} FOR UPDATE SKIP LOCKED) AS essay
                WHERE {period} IS NOT NULL"
            )
        };
        let statements = [
            "DELETE FROM erased_ids WHERE until < current_date".to_owned(),
            format!("DELETE FROM essays WHERE key = ANY (ARRAY({}))", due("figures_retention_days", "")),
            format!(
                "UPDATE essays SET text = NULL WHERE key = ANY (ARRAY({}))",
                due("text_retention_days", "AND text IS NOT NULL")
            ),
            "DELETE FROM batches USING tenants WHERE tenants.key = tenant AND (cancelled OR succeeded + failed = total)
                AND created_at < now() - make_interval(days => figures_retention_days + 1)"
                .to_owned(),
        ];
        for statement in &statements {
            while sqlx::query(AssertSqlSafe(statement.as_str())).execute(&self.db.pool()).await?.rows_affected()
                >= SWEPT_AT_ONCE
            {}
        }
        Ok(())
    }
}
