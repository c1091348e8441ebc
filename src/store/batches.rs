//! Batches, and their rows on the way into the queue.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, PgConnection};
use utoipa::ToSchema;

use super::{JobKind, Result, Store, Tenant, Transaction, jobs};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum BatchKind {
    Score,
    Update,
    Rescore,
}

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct Batch {
    #[serde(skip)]
    pub key: i64,
    #[serde(skip)]
    pub tenant: Tenant,
    #[serde(skip)]
    pub request_hash: Option<Vec<u8>>,
    pub id: String,
    #[schema(value_type = BatchKind)]
    kind: String,
    /// `queued`, `running`, and at last `done` or `cancelled`.
    pub status: String,
    pub total: i32,
    pub succeeded: i32,
    pub failed: i32,
    pub created_at: DateTime<Utc>,
}

impl Batch {
    /// `None` for a kind that only a later release knows.
    pub fn kind(&self) -> Option<BatchKind> {
        serde_json::from_value(self.kind.as_str().into()).ok()
    }
}

const SELECT: &str = "SELECT *, CASE WHEN cancelled THEN 'cancelled' WHEN succeeded + failed = total THEN 'done'
    WHEN succeeded = 0 THEN 'queued' ELSE 'running' END AS status FROM batches";

/// A row that was read, or else why it could not be.
pub struct QueuedRow {
    pub row: i32,
    pub essay: Option<String>,
    pub author: Option<String>,
    pub prompt: Option<String>,
    pub payload: std::result::Result<String, String>,
}

/// A batch that nobody sees until it is finished.
pub struct BatchUpload {
    transaction: Transaction,
    key: i64,
    total: i32,
    failed: i32,
}

impl BatchUpload {
    pub async fn add(&mut self, rows: &[QueuedRow]) -> Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for QueuedRow { row, essay, author, prompt, payload } in rows {
            // COPY reads an empty field as null, and no name is empty.
            if let Ok(payload) = payload {
                csv.serialize((self.key, row, essay, author, prompt, payload)).expect("a row is plain data");
            }
        }
        let copy = r#"COPY batch_rows (batch, "row", essay, author, prompt, payload) FROM STDIN (FORMAT csv)"#;
        let mut copy = self.transaction.copy_in_raw(copy).await?;
        copy.send(csv.into_inner().expect("memory takes all that is written")).await?;
        copy.finish().await?;
        let errors: Vec<_> = rows.iter().filter_map(|row| Some((row.row, row.payload.clone().err()?))).collect();
        self.total += rows.len() as i32;
        self.failed += errors.len() as i32;
        add_errors(&mut self.transaction, self.key, errors).await
    }

    /// Queues each of a prompt's essays, all with the same payload around its id.
    pub async fn add_essays_of(&mut self, tenant: Tenant, prompt: &str, version: i32) -> Result<()> {
        let insert = r#"INSERT INTO batch_rows (batch, "row", essay, prompt, payload)
            SELECT $1, row_number() OVER (ORDER BY key), id, prompt,
                json_build_object('id', id, 'text', '', 'prompt', prompt, 'prompt_version', $4)
            FROM essays WHERE tenant = $2 AND prompt = $3"#;
        let insert = sqlx::query(insert).bind(self.key).bind(tenant).bind(prompt).bind(version);
        self.total += insert.execute(&mut *self.transaction).await?.rows_affected() as i32;
        Ok(())
    }

    pub fn total(&self) -> usize {
        self.total as usize
    }
}

pub(super) async fn add_errors(connection: &mut PgConnection, batch: i64, errors: Vec<(i32, String)>) -> Result<()> {
    let (rows, details): (Vec<_>, Vec<_>) =
        errors.into_iter().map(|(row, detail)| (row, detail.replace('\0', "\\0"))).unzip();
    if !rows.is_empty() {
        sqlx::query("INSERT INTO batch_errors SELECT $1, * FROM unnest($2, $3)")
            .bind(batch)
            .bind(rows)
            .bind(details)
            .execute(connection)
            .await?;
    }
    Ok(())
}

impl Store {
    /// `Err` holds the batch that already has this idempotency key.
    pub async fn begin_batch(
        &self,
        tenant: Tenant,
        kind: BatchKind,
        once: Option<(&str, &[u8])>,
    ) -> Result<std::result::Result<BatchUpload, Batch>> {
        let mut transaction = self.begin().await?;
        let (idempotency_key, request_hash) = once.unzip();
        let insert = "INSERT INTO batches (id, tenant, kind, idempotency_key, request_hash) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING key";
        let insert = sqlx::query_scalar(insert)
            .bind(uuid::Uuid::now_v7().to_string())
            .bind(tenant)
            .bind(kind)
            .bind(idempotency_key)
            .bind(request_hash);
        if let Some(key) = insert.fetch_optional(&mut *transaction).await? {
            return Ok(Ok(BatchUpload { transaction, key, total: 0, failed: 0 }));
        }
        let select = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND idempotency_key = $2")));
        Ok(Err(select.bind(tenant).bind(idempotency_key).fetch_one(&mut *transaction).await?))
    }

    /// Commits the batch with `lanes` jobs to work on it.
    pub async fn commit_batch(&self, upload: BatchUpload, lanes: usize) -> Result<Batch> {
        let BatchUpload { mut transaction, key, total, failed } = upload;
        let count = sqlx::query("UPDATE batches SET total = $2, failed = $3 WHERE key = $1");
        count.bind(key).bind(total).bind(failed).execute(&mut *transaction).await?;
        let select = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE key = $1")));
        let batch: Batch = select.bind(key).fetch_one(&mut *transaction).await?;
        for _ in 0..lanes {
            jobs::enqueue(&mut transaction, batch.tenant, JobKind::Batch, &batch.id).await?;
        }
        transaction.commit().await?;
        self.announce_jobs();
        Ok(batch)
    }

    pub async fn batch(&self, tenant: Tenant, id: &str) -> Result<Option<Batch>> {
        Ok(sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND id = $2")))
            .bind(tenant)
            .bind(id)
            .fetch_optional(&self.pool())
            .await?)
    }

    /// Newest first.
    pub async fn list_batches(&self, tenant: Tenant, before: i64, limit: usize) -> Result<Vec<Batch>> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "{SELECT} WHERE tenant = $1 AND key < $2 ORDER BY key DESC LIMIT $3"
        )));
        Ok(select.bind(tenant).bind(before).bind(limit as i64).fetch_all(&self.pool()).await?)
    }

    pub async fn batch_errors(&self, batch: &Batch, after_row: i32, limit: usize) -> Result<Vec<(i32, String)>> {
        let select = sqlx::query_as(
            r#"SELECT "row", detail FROM batch_errors WHERE batch = $1 AND "row" > $2 ORDER BY "row" LIMIT $3"#,
        );
        Ok(select.bind(batch.key).bind(after_row).bind(limit as i64).fetch_all(&self.pool()).await?)
    }

    /// Drops the rows still waiting. Those already stored stay.
    pub async fn cancel_batch(&self, batch: &Batch) -> Result<()> {
        let cancel = "WITH dropped AS (DELETE FROM batch_rows WHERE batch = $1 RETURNING 1)
            UPDATE batches SET cancelled = true WHERE key = $1 AND (SELECT count(*) FROM dropped) > 0";
        sqlx::query(cancel).bind(batch.key).execute(&self.pool()).await?;
        Ok(())
    }

    /// The rows waiting in all batches.
    pub async fn queued_rows(&self) -> Result<i64> {
        let count =
            sqlx::query_scalar("SELECT coalesce(sum(total - succeeded - failed), 0) FROM batches WHERE NOT cancelled");
        self.promptly(async { Ok(count.fetch_one(&self.pool()).await?) }).await
    }
}
