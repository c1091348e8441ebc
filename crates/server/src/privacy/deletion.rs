//! Deleting essays and prompts, also from the batches that wait.

use sqlx::AssertSqlSafe;

use super::Privacy;
use crate::essays::Parts;
use crate::platform::http::Precondition;
use crate::platform::{Error, Result, Tenant};

impl Privacy {
    pub(super) async fn delete_essay(&self, tenant: Tenant, id: &str, precondition: &Precondition) -> Result<()> {
        if precondition.is_given()
            && let Some((stored, lock)) = self.essays.lock_essay(tenant, id, Parts::default()).await?
        {
            precondition.check("essay", Some(&stored.etag()), None)?;
            lock.delete().await?;
        }
        let was_known = self.erase_essay(tenant, id).await?;
        was_known.then_some(()).ok_or_else(|| Error::missing("id", "essay", id))
    }

    pub(super) async fn delete_prompt(
        &self,
        tenant: Tenant,
        id: &str,
        cascade: bool,
        precondition: &Precondition,
    ) -> Result<()> {
        if precondition.is_given() {
            precondition.check("prompt", Some(&self.prompts.find(tenant, id, None).await?.etag), None)?;
        }
        match self.delete_unless_used(tenant, id, cascade).await? {
            Some(true) => Ok(()),
            Some(false) => Err(Error::Conflict(format!(
                "the prompt `{id}` has essays; set `cascade` to true to delete them with it"
            ))),
            None => Err(Error::missing("id", "prompt", id)),
        }
    }

    /// `Some(false)` if it has essays and so stays; `None` if there is no such prompt.
    pub async fn delete_unless_used(&self, tenant: Tenant, id: &str, cascade: bool) -> Result<Option<bool>> {
        // Most essays go before the prompt is locked, since inserts for it wait on that lock.
        if cascade {
            self.erase(tenant, id, "prompt = $2", "prompt = $2").await?;
        }
        let mut transaction = self.db.begin().await?;
        let mut run = async |sql: &'static str| {
            sqlx::query(sql).bind(tenant).bind(id).execute(&mut *transaction).await.map(|done| done.rows_affected())
        };
        if run("SELECT FROM prompts WHERE tenant = $1 AND id = $2 FOR UPDATE").await? == 0 {
            return Ok(None);
        }
        let in_use = "SELECT WHERE EXISTS (SELECT FROM essays WHERE tenant = $1 AND prompt = $2)
            OR EXISTS (SELECT FROM batch_rows JOIN batches ON key = batch WHERE tenant = $1 AND batch_rows.prompt = $2)";
        if !cascade && run(in_use).await? > 0 {
            return Ok(Some(false));
        }
        run("DELETE FROM essays WHERE tenant = $1 AND prompt = $2").await?;
        run("DELETE FROM prompts WHERE tenant = $1 AND id = $2").await?;
        transaction.commit().await?;
        Ok(Some(true))
    }

    /// False if the tenant has no such essay, stored or queued, and never had.
    async fn erase_essay(&self, tenant: Tenant, id: &str) -> Result<bool> {
        if self.erase(tenant, id, "essay = $2", "id = $2").await? {
            // An essay that was only queued has no such row yet, and deleting it again must succeed too.
            let note = sqlx::query("INSERT INTO changes (tenant, essay) VALUES ($1, $2) ON CONFLICT DO NOTHING");
            note.bind(tenant).bind(id).execute(&self.db.pool()).await?;
            return Ok(true);
        }
        let known = sqlx::query_scalar("SELECT EXISTS (SELECT FROM changes WHERE tenant = $1 AND essay = $2)");
        Ok(known.bind(tenant).bind(id).fetch_one(&self.db.pool()).await?)
    }

    /// Queued rows stay, since one that has a sample's id is a user's own.
    pub async fn delete_samples(&self, tenant: Tenant, prompt: &str) -> Result<()> {
        let delete = sqlx::query("DELETE FROM essays WHERE tenant = $1 AND prompt = $2 AND is_sample");
        delete.bind(tenant).bind(prompt).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// The essays' ids are refused for `refused_days` after today.
    pub(super) async fn erase_essays_of(&self, tenant: Tenant, author: &str, refused_days: u16) -> Result<bool> {
        let queued = "author = $2 OR essay = ANY (ARRAY(SELECT id FROM essays WHERE tenant = $1 AND author = $2))";
        self.erase_and_refuse(tenant, author, [queued, "author = $2"], refused_days).await
    }

    /// Frees the ids at once. False if there was nothing to erase.
    async fn erase(&self, tenant: Tenant, value: &str, queued: &'static str, stored: &'static str) -> Result<bool> {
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
        let mut transaction = self.db.begin().await?;
        let from_queue = format!(
            r#"WITH gone AS (
                DELETE FROM batch_rows WHERE batch IN (SELECT key FROM batches WHERE tenant = $1 AND succeeded + failed < total) AND ({queued})
                RETURNING batch, "row", essay AS id
            ), {NOTE_ERASED}, noted AS (INSERT INTO batch_errors SELECT batch, "row", 'the essay was deleted before its turn' FROM gone)
            UPDATE batches SET failed = failed + count FROM (SELECT batch, count(*) FROM gone GROUP BY batch) AS counts WHERE key = batch"#
        );
        let from_essays = format!(
            "WITH gone AS (DELETE FROM essays WHERE tenant = $1 AND {stored} RETURNING id), {NOTE_ERASED}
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
}

/// For a `WITH` clause: notes the column `id` of `gone` in the tenant `$1` for `$3` days.
pub const NOTE_ERASED: &str = "refused AS (INSERT INTO erased_ids
    SELECT DISTINCT $1, id, current_date + $3 FROM gone WHERE id IS NOT NULL AND $3 > 0 ORDER BY id
    ON CONFLICT (tenant, id) DO UPDATE SET until = excluded.until)";
