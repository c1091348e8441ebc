//! Deletion that also reaches queued work, and retention.

use sqlx::AssertSqlSafe;

use super::erased::NOTE_ERASED;
use super::{Result, Store, Tenant};

/// Deleted in one statement by a sweep, which keeps its locks short.
const SWEPT_AT_ONCE: u64 = 2000;

impl Store {
    /// False if the tenant has no such essay, stored or queued, and never had.
    pub async fn delete_essay(&self, tenant: Tenant, id: &str) -> Result<bool> {
        if self.erase(tenant, id, "essay = $2", "id = $2").await? {
            // An essay that was only queued has no such row yet, and deleting it again must succeed too.
            let note = sqlx::query("INSERT INTO changes (tenant, essay) VALUES ($1, $2) ON CONFLICT DO NOTHING");
            note.bind(tenant).bind(id).execute(&self.pool()).await?;
            return Ok(true);
        }
        let known = sqlx::query_scalar("SELECT EXISTS (SELECT FROM changes WHERE tenant = $1 AND essay = $2)");
        Ok(known.bind(tenant).bind(id).fetch_one(&self.pool()).await?)
    }

    /// Queued rows stay, since one that has a sample's id is a user's own.
    pub async fn delete_samples(&self, tenant: Tenant, prompt: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM essays WHERE tenant = $1 AND prompt = $2 AND is_sample");
        delete.bind(tenant).bind(prompt).execute(&self.pool()).await?;
        Ok(())
    }

    /// The essays' ids are refused for `refused_days` after today.
    pub async fn erase_author(&self, tenant: Tenant, author: &str, refused_days: u16) -> Result<bool> {
        let queued = "author = $2 OR essay = ANY (ARRAY(SELECT id FROM essays WHERE tenant = $1 AND author = $2))";
        self.erase_and_refuse(tenant, author, [queued, "author = $2"], refused_days).await
    }

    /// Frees the ids at once. False if there was nothing to erase.
    pub(super) async fn erase(
        &self,
        tenant: Tenant,
        value: &str,
        queued: &'static str,
        stored: &'static str,
    ) -> Result<bool> {
        self.erase_and_refuse(tenant, value, [queued, stored], 0).await
    }

    /// The queue goes first: deleting a row waits for a worker that is storing it, whose essay the second statement then sees.
    async fn erase_and_refuse(
        &self,
        tenant: Tenant,
        value: &str,
        [queued, stored]: [&'static str; 2],
        refused_days: u16,
    ) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let from_queue = format!(
            r#"WITH gone AS (
                DELETE FROM batch_rows WHERE batch IN (SELECT key FROM batches WHERE tenant = $1 AND succeeded + failed < total) AND ({queued})
                RETURNING batch, "row", essay AS id
            ), refused AS ({NOTE_ERASED}), noted AS (INSERT INTO batch_errors SELECT batch, "row", 'the essay was deleted before its turn' FROM gone)
            UPDATE batches SET failed = failed + count FROM (SELECT batch, count(*) FROM gone GROUP BY batch) AS counts WHERE key = batch"#
        );
        let from_essays = format!(
            "WITH gone AS (DELETE FROM essays WHERE tenant = $1 AND {stored} RETURNING id), refused AS ({NOTE_ERASED})
            SELECT FROM gone LIMIT 1"
        );
        let mut erased = 0;
        for statement in [from_queue, from_essays] {
            erased += sqlx::query(AssertSqlSafe(statement))
                .bind(tenant)
                .bind(value)
                .bind(i32::from(refused_days))
                .execute(&mut *transaction)
                .await?
                .rows_affected();
        }
        transaction.commit().await?;
        Ok(erased > 0)
    }

    /// An author's rows that are still waiting in batches, as they were read.
    pub async fn queued_by(&self, tenant: Tenant, author: &str, limit: usize) -> Result<Vec<serde_json::Value>> {
        let select =
            "SELECT payload FROM batch_rows JOIN batches ON key = batch WHERE tenant = $1 AND author = $2 LIMIT $3";
        let payloads: Vec<String> =
            sqlx::query_scalar(select).bind(tenant).bind(author).bind(limit as i64).fetch_all(&self.pool()).await?;
        payloads.iter().map(|payload| super::from_json(payload)).collect()
    }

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
            while sqlx::query(AssertSqlSafe(statement.as_str())).execute(&self.pool()).await?.rows_affected()
                >= SWEPT_AT_ONCE
            {}
        }
        Ok(())
    }
}
