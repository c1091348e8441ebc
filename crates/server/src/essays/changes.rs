//! Reading and deleting stored essays: one, a page, or the changes since a position.

use sqlx::AssertSqlSafe;

use super::Essays;
use super::stored::{Parts, StoredEssay};
use crate::platform::{Result, Tenant};

pub struct Change {
    pub position: i64,
    pub id: String,
    /// As it is now; `None` if it has been deleted.
    pub essay: Option<StoredEssay>,
}

/// With the tenant, the key of an advisory lock.
const NUMBERING: i32 = 0x656c_0001;

impl Essays {
    /// The position of the tenant's last change. One that has no position yet counts as the greatest.
    pub(super) async fn end_of_feed(&self, tenant: Tenant) -> Result<i64> {
        let select = "SELECT position FROM changes WHERE tenant = $1 ORDER BY position DESC NULLS FIRST LIMIT 1";
        let last: Option<Option<i64>> = sqlx::query_scalar(select).bind(tenant).fetch_optional(&self.db.pool()).await?;
        Ok(last.map_or(0, |position| position.unwrap_or(i64::MAX)))
    }

    /// `None` if this database never gave out the position `after`.
    pub async fn read_feed(&self, tenant: Tenant, after: i64, limit: usize) -> Result<Option<Vec<Change>>> {
        let mut transaction = self.db.begin().await?;
        // One numberer at a time, so that positions commit in order. It skips rows that are being written, and so waits for none.
        sqlx::query("SELECT pg_advisory_xact_lock($1, $2)")
            .bind(NUMBERING)
            .bind(tenant)
            .execute(&mut *transaction)
            .await?;
        let last_given: i64 =
            sqlx::query_scalar("SELECT last_value FROM change_positions").fetch_one(&mut *transaction).await?;
        if after > last_given {
            return Ok(None);
        }
        let number =
            "UPDATE changes SET position = nextval('change_positions') WHERE tenant = $1 AND essay = ANY (ARRAY(
            SELECT essay FROM changes WHERE tenant = $1 AND position IS NULL LIMIT $2 FOR UPDATE SKIP LOCKED))";
        sqlx::query(number).bind(tenant).bind(limit as i64).execute(&mut *transaction).await?;
        let select = sqlx::query_as(
            "SELECT position, essay FROM changes WHERE tenant = $1 AND position > $2 ORDER BY position LIMIT $3",
        );
        let page: Vec<(i64, String)> =
            select.bind(tenant).bind(after).bind(limit as i64).fetch_all(&mut *transaction).await?;
        transaction.commit().await?;

        let select = format!("SELECT {} FROM essays WHERE tenant = $1 AND id = ANY ($2)", Parts::default().columns());
        let ids: Vec<_> = page.iter().map(|(_, id)| id.as_str()).collect();
        let found: Vec<StoredEssay> =
            sqlx::query_as(AssertSqlSafe(select)).bind(tenant).bind(ids).fetch_all(&self.db.pool()).await?;
        let mut essays: foldhash::HashMap<_, _> = found.into_iter().map(|essay| (essay.id.clone(), essay)).collect();
        Ok(Some(page.into_iter().map(|(position, id)| Change { position, essay: essays.remove(&id), id }).collect()))
    }
}
