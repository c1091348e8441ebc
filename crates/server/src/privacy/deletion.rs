//! Deleting essays and prompts, also from the batches that wait.

use sqlx::AssertSqlSafe;

use super::Privacy;
use crate::essays::Parts;
use crate::grades::refresh_drafts;
use crate::platform::http::{Identity, Precondition};
use crate::platform::{Error, Result, Tenant};

impl Privacy {
    pub(super) async fn delete_essay(&self, identity: &Identity, id: &str, precondition: &Precondition) -> Result<()> {
        let reach = &identity.reach;
        let tenant = reach.tenant;
        let stored = self.essays.stored(reach, id, Parts::default()).await?;
        if stored.is_none() && !reach.is_whole() {
            return Err(Error::missing("id", "essay", id));
        }
        if precondition.is_given()
            && let Some((stored, mut transaction)) = self.essays.lock_essay(reach, id, Parts::default()).await?
        {
            precondition.check("essay", Some(&stored.etag()), None)?;
            sqlx::query("DELETE FROM essays WHERE key = $1").bind(stored.key).execute(&mut *transaction).await?;
            transaction.commit().await?;
        }
        let was_known = self.erase_essay(tenant, id).await?;
        if let Some(stored) = stored {
            let mut transaction = self.db.begin().await?;
            refresh_drafts(&mut transaction, &[stored.first_draft()]).await?;
            transaction.commit().await?;
        }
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

    /// False if there was nothing to delete.
    /// The queue goes first: deleting a row waits for a worker that is storing it, whose essay the second statement then sees.
    async fn erase(&self, tenant: Tenant, value: &str, queued: &'static str, stored: &'static str) -> Result<bool> {
        let mut transaction = self.db.begin().await?;
        let from_essays = format!("DELETE FROM essays WHERE tenant = $1 AND {stored}");
        let mut erased = 0;
        for statement in [delete_queued(queued), from_essays] {
            let delete = sqlx::query(AssertSqlSafe(statement)).bind(tenant).bind(value);
            erased += delete.execute(&mut *transaction).await?.rows_affected();
        }
        transaction.commit().await?;
        Ok(erased > 0)
    }
}

/// Deletes the waiting rows of the tenant `$1` that meet a condition, and selects their essays' ids.
pub fn delete_queued(condition: &str) -> String {
    format!(
        r#"WITH gone AS (
            DELETE FROM batch_rows WHERE batch IN (SELECT key FROM batches WHERE tenant = $1 AND succeeded + failed < total) AND ({condition})
            RETURNING batch, "row", essay
        ), noted AS (INSERT INTO batch_errors SELECT batch, "row", 'the essay was deleted before its turn' FROM gone),
        counted AS (
            UPDATE batches SET failed = failed + count FROM (SELECT batch, count(*) FROM gone GROUP BY batch) AS counts WHERE key = batch
        )
        SELECT essay FROM gone"#
    )
}
