//! Batches, and their rows on the way into the queue.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{AssertSqlSafe, PgConnection};
use utoipa::ToSchema;

use files::corpus::{RowError, Summary};

use super::Batches;
use crate::essays::EssayKey;
use crate::grades::refresh_drafts;
use crate::platform::database::to_json;
use crate::platform::http::Identity;
use crate::platform::jobs::{JobKind, enqueue};
use crate::platform::postgres::Transaction;
use crate::platform::{Reach, Result, Tenant, Within};

/// Deleted in one statement by an undo, which keeps its locks short.
const UNDONE_AT_ONCE: i64 = 2000;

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
    #[serde(skip)]
    pub skips_repeats: bool,
    #[serde(skip)]
    pub overrules: bool,
    #[serde(skip)]
    pub converts: bool,
    #[serde(skip)]
    classes: Option<Vec<String>>,
    /// `key:ID`, `person:NAME` or `open`.
    pub made_by: Option<String>,
    pub id: String,
    /// The `name` that it was given, or else its file's.
    pub name: Option<String>,
    /// The prompt of all its rows, or else the one for rows that name none.
    pub prompt: Option<String>,
    #[schema(value_type = BatchKind)]
    kind: String,
    /// `queued`, `running`, and at last `done` or `cancelled`.
    pub status: String,
    pub total: i32,
    pub succeeded: i32,
    pub failed: i32,
    /// Rows that became new essays. This and the next three add up to `succeeded`.
    pub created: i32,
    pub updated: i32,
    /// Rows that were stored just so already.
    pub unchanged: i32,
    /// Rows with the author, text and prompt of another essay. They are stored too, unless `duplicates` was `skip`.
    pub repeated: i32,
    /// Of the `updated` in a rescore: essays that keep their version of the prompt, since their grades are on its scale.
    pub kept_on_scale: i32,
    /// Its essays have been deleted, or its changes taken back.
    pub undone: bool,
    #[serde(flatten)]
    #[sqlx(json)]
    pub summary: Summary,
    pub created_at: DateTime<Utc>,
}

/// What a batch is known by, once its file has been read.
#[derive(Default)]
pub struct BatchLabel {
    pub name: Option<String>,
    pub prompt: Option<String>,
    pub summary: Summary,
    pub skips_repeats: bool,
    pub overrules: bool,
    pub converts: bool,
}

impl Batch {
    /// That of whoever made it.
    pub(super) fn reach(&self) -> Reach {
        Reach { classes: self.classes.as_deref().map(Into::into), ..self.tenant.reach() }
    }

    /// `None` for a kind that only a later release knows.
    pub fn kind(&self) -> Option<BatchKind> {
        serde_json::from_value(self.kind.as_str().into()).ok()
    }
}

const SELECT: &str = "SELECT *, CASE WHEN cancelled THEN 'cancelled' WHEN succeeded + failed = total THEN 'done'
    WHEN succeeded = 0 THEN 'queued' ELSE 'running' END AS status FROM batches";

pub struct QueuedRow {
    pub row: i32,
    pub essay: Option<String>,
    pub has_own_id: bool,
    pub author: Option<String>,
    pub prompt: Option<String>,
    pub payload: String,
}

/// A batch that nobody sees until it is finished.
pub struct BatchUpload {
    transaction: Transaction,
    key: i64,
    total: i32,
    failed: i32,
}

impl BatchUpload {
    pub async fn add(&mut self, rows: &[Result<QueuedRow, RowError>]) -> Result<()> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        for QueuedRow { row, essay, has_own_id, author, prompt, payload } in rows.iter().flatten() {
            // COPY reads an empty field as null, and no name is empty.
            csv.serialize((self.key, row, essay, has_own_id, author, prompt, payload)).expect("a row is plain data");
        }
        let copy =
            r#"COPY batch_rows (batch, "row", essay, has_own_id, author, prompt, payload) FROM STDIN (FORMAT csv)"#;
        let mut copy = self.transaction.copy_in_raw(copy).await?;
        copy.send(csv.into_inner().expect("memory takes all that is written")).await?;
        copy.finish().await?;
        let errors: Vec<_> = rows.iter().filter_map(|row| row.as_ref().err().cloned()).collect();
        self.total += rows.len() as i32;
        self.failed += errors.len() as i32;
        add_errors(&mut self.transaction, self.key, &errors).await
    }

    /// Lets the rows that have been added be stored, although their ids were erased.
    pub(super) async fn free_erased_ids(&mut self, tenant: Tenant) -> Result<()> {
        let free = "DELETE FROM erased_ids WHERE tenant = $1 AND id IN (SELECT essay FROM batch_rows WHERE batch = $2)";
        sqlx::query(free).bind(tenant).bind(self.key).execute(&mut *self.transaction).await?;
        Ok(())
    }

    /// Queues each of a prompt's essays, all with the same payload around its id.
    pub(super) async fn add_essays_of(&mut self, tenant: Tenant, prompt: &str, version: Option<i32>) -> Result<()> {
        let insert = r#"INSERT INTO batch_rows (batch, "row", essay, prompt, payload)
            SELECT $1, row_number() OVER (ORDER BY key), id, prompt,
                json_build_object('id', id, 'text', '', 'prompt', prompt, 'prompt_version', coalesce($4::integer, prompt_version))
            FROM essays WHERE tenant = $2 AND prompt = $3"#;
        let insert = sqlx::query(insert).bind(self.key).bind(tenant).bind(prompt).bind(version);
        self.total += insert.execute(&mut *self.transaction).await?.rows_affected() as i32;
        Ok(())
    }
}

pub async fn add_errors(connection: &mut PgConnection, batch: i64, errors: &[RowError]) -> Result<()> {
    if errors.is_empty() {
        return Ok(());
    }
    let rows: Vec<i32> = errors.iter().map(|error| error.row.try_into().unwrap_or(i32::MAX)).collect();
    let details: Vec<_> = errors.iter().map(|error| error.detail.replace('\0', "\\0")).collect();
    let ids: Vec<_> = errors.iter().map(|error| error.id.as_deref()).collect();
    let columns: Vec<_> = errors.iter().map(|error| error.column.as_deref()).collect();
    let insert = r#"INSERT INTO batch_errors (batch, "row", detail, essay, "column") 
        SELECT $1, * FROM unnest($2::integer[], $3::text[], $4::text[], $5::text[])"#;
    sqlx::query(insert).bind(batch).bind(rows).bind(details).bind(ids).bind(columns).execute(connection).await?;
    Ok(())
}

impl Batches {
    /// `Err` holds the batch that already has this idempotency key.
    pub(super) async fn begin_batch(
        &self,
        identity: &Identity,
        kind: BatchKind,
        once: Option<(&str, &[u8])>,
    ) -> Result<Result<BatchUpload, Batch>> {
        let tenant = identity.reach.tenant;
        let mut transaction = self.db.begin().await?;
        let (idempotency_key, request_hash) = once.unzip();
        let insert = "INSERT INTO batches (id, tenant, kind, idempotency_key, request_hash, made_by, classes)
            VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING key";
        let insert = sqlx::query_scalar(insert)
            .bind(uuid::Uuid::now_v7().to_string())
            .bind(tenant)
            .bind(kind)
            .bind(idempotency_key)
            .bind(request_hash)
            .bind(identity.actor())
            .bind(identity.reach.classes.as_deref());
        if let Some(key) = insert.fetch_optional(&mut *transaction).await? {
            return Ok(Ok(BatchUpload { transaction, key, total: 0, failed: 0 }));
        }
        let select = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND idempotency_key = $2")));
        Ok(Err(select.bind(tenant).bind(idempotency_key).fetch_one(&mut *transaction).await?))
    }

    /// Commits the batch with `lanes` jobs to work on it.
    pub(super) async fn commit_batch(&self, upload: BatchUpload, label: &BatchLabel, lanes: usize) -> Result<Batch> {
        let BatchUpload { mut transaction, key, total, failed } = upload;
        let complete = "UPDATE batches SET total = $2, failed = $3, name = $4, prompt = $5, summary = $6::json,
            skips_repeats = $7, overrules = $8, converts = $9 WHERE key = $1";
        let complete = sqlx::query(complete).bind(key).bind(total).bind(failed).bind(&label.name).bind(&label.prompt);
        complete
            .bind(to_json(&label.summary))
            .bind(label.skips_repeats)
            .bind(label.overrules)
            .bind(label.converts)
            .execute(&mut *transaction)
            .await?;
        let select = sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE key = $1")));
        let batch: Batch = select.bind(key).fetch_one(&mut *transaction).await?;
        for _ in 0..lanes {
            enqueue(&mut transaction, batch.tenant, JobKind::Batch, &batch.id).await?;
        }
        transaction.commit().await?;
        self.db.announce_jobs();
        Ok(batch)
    }

    pub(super) async fn stored_batch(&self, tenant: Tenant, id: &str) -> Result<Option<Batch>> {
        Ok(sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND id = $2")))
            .bind(tenant)
            .bind(id)
            .fetch_optional(&self.db.pool())
            .await?)
    }

    /// Newest first.
    pub(super) async fn list_batches(&self, identity: &Identity, before: i64, limit: usize) -> Result<Vec<Batch>> {
        let select = sqlx::query_as(AssertSqlSafe(format!(
            "{SELECT} WHERE tenant = $1 AND key < $2 AND ($4 OR made_by = $5) ORDER BY key DESC LIMIT $3"
        )));
        let select = select.bind(identity.reach.tenant).bind(before).bind(limit as i64);
        Ok(select.bind(identity.reach.is_whole()).bind(identity.actor()).fetch_all(&self.db.pool()).await?)
    }

    pub(super) async fn batch_errors(&self, batch: &Batch, after_row: i32, limit: usize) -> Result<Vec<RowError>> {
        let select = sqlx::query_as(
            r#"SELECT "row", detail, essay, "column" FROM batch_errors WHERE batch = $1 AND "row" > $2 ORDER BY "row" LIMIT $3"#,
        );
        let found: Vec<(i32, _, _, _)> =
            select.bind(batch.key).bind(after_row).bind(limit as i64).fetch_all(&self.db.pool()).await?;
        Ok(found
            .into_iter()
            .map(|(row, detail, id, column)| RowError { row: row as usize, detail, id, column })
            .collect())
    }

    pub(super) async fn count_essays_of(&self, batch: &Batch) -> Result<i64> {
        let count = sqlx::query_scalar("SELECT count(*) FROM essays WHERE batch = $1").bind(&batch.id);
        Ok(count.fetch_one(&self.db.pool()).await?)
    }

    /// Deletes the essays that a batch created, and returns their number. If it is cut off, it can be repeated.
    pub(super) async fn delete_essays_of(&self, batch: &Batch) -> Result<u64> {
        let delete = "DELETE FROM essays
            WHERE tenant = $1 AND key = ANY (ARRAY(SELECT key FROM essays WHERE batch = $2 ORDER BY key LIMIT $3 FOR UPDATE))
            RETURNING first_draft";
        let mut deleted = 0;
        loop {
            let mut transaction = self.db.begin().await?;
            let delete = sqlx::query_scalar(delete).bind(batch.tenant).bind(&batch.id).bind(UNDONE_AT_ONCE);
            let gone: Vec<Option<EssayKey>> = delete.fetch_all(&mut *transaction).await?;
            refresh_drafts(&mut transaction, &gone.iter().flatten().copied().collect::<Vec<_>>()).await?;
            transaction.commit().await?;
            if gone.is_empty() {
                return Ok(deleted);
            }
            deleted += gone.len() as u64;
        }
    }

    pub(super) async fn mark_undone(&self, batch: &Batch) -> Result<()> {
        sqlx::query("UPDATE batches SET undone = true WHERE key = $1").bind(batch.key).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// Drops the rows still waiting. Those already stored stay.
    pub(super) async fn drop_waiting_rows(&self, batch: &Batch) -> Result<()> {
        let cancel = "WITH dropped AS (DELETE FROM batch_rows WHERE batch = $1 RETURNING 1)
            UPDATE batches SET cancelled = true WHERE key = $1 AND (SELECT count(*) FROM dropped) > 0";
        sqlx::query(cancel).bind(batch.key).execute(&self.db.pool()).await?;
        Ok(())
    }

    /// The rows waiting in all batches.
    pub async fn queued_rows(&self) -> Result<i64> {
        let count =
            sqlx::query_scalar("SELECT coalesce(sum(total - succeeded - failed), 0) FROM batches WHERE NOT cancelled");
        self.db.promptly(async { Ok(count.fetch_one(&self.db.pool()).await?) }).await
    }
}
