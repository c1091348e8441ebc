//! Batches: their rows on the way in, in the queue, and on the way out.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::{AssertSqlSafe, PgConnection};
use utoipa::ToSchema;

use super::record::EssayKey;
use super::{Figures, Job, Parts, Record, Result, Store, Tenant, Transaction, essays, queue};
use crate::essay::Details;

/// How long a claimed row is left to its worker.
const LEASE_SECONDS: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema, sqlx::Type)]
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
    pub kind: BatchKind,
    /// `queued`, `running`, and at last `done` or `cancelled`.
    pub status: String,
    pub total: i32,
    pub succeeded: i32,
    pub failed: i32,
    pub created_at: DateTime<Utc>,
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

#[derive(sqlx::FromRow)]
pub struct ClaimedRow {
    pub row: i32,
    pub payload: String,
    pub attempts: i16,
}

/// What a worker made of a row.
pub enum RowOutcome {
    New(Box<Record>),
    Rescored(EssayKey, Figures),
    /// The essay's id, and how to change its details.
    Patch(String, Box<dyn Fn(Details) -> std::result::Result<Details, String> + Send + Sync>),
    Failed(String),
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
        let mut data = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0".to_vec();
        for (row, payload) in rows.iter().filter_map(|row| Some((row, row.payload.as_ref().ok()?))) {
            let [essay, author, prompt] =
                [&row.essay, &row.author, &row.prompt].map(|text| text.as_ref().map(String::as_bytes));
            data.extend(6i16.to_be_bytes());
            for field in [
                Some(&self.key.to_be_bytes()[..]),
                Some(&row.row.to_be_bytes()),
                essay,
                author,
                prompt,
                Some(payload.as_bytes()),
            ] {
                data.extend(field.map_or(-1, |bytes| bytes.len() as i32).to_be_bytes());
                data.extend(field.unwrap_or_default());
            }
        }
        data.extend((-1i16).to_be_bytes());
        let mut copy = self
            .transaction
            .copy_in_raw(r#"COPY batch_rows (batch, "row", essay, author, prompt, payload) FROM STDIN (FORMAT binary)"#)
            .await?;
        copy.send(data).await?;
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

    /// Commits the batch with `lanes` jobs to work on it.
    pub async fn finish(mut self, lanes: usize) -> Result<i64> {
        let count = sqlx::query("UPDATE batches SET total = $2, failed = $3 WHERE key = $1")
            .bind(self.key)
            .bind(self.total)
            .bind(self.failed);
        count.execute(&mut *self.transaction).await?;
        for _ in 0..lanes {
            queue::enqueue(&mut self.transaction, &Job::Batch(self.key), Duration::ZERO).await?;
        }
        self.transaction.commit().await?;
        Ok(self.key)
    }
}

async fn add_errors(connection: &mut PgConnection, batch: i64, errors: Vec<(i32, String)>) -> Result<()> {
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

    pub async fn batch(&self, tenant: Tenant, id: &str) -> Result<Option<Batch>> {
        Ok(sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE tenant = $1 AND id = $2")))
            .bind(tenant)
            .bind(id)
            .fetch_optional(&self.pool())
            .await?)
    }

    pub async fn batch_by_key(&self, key: i64) -> Result<Option<Batch>> {
        Ok(sqlx::query_as(AssertSqlSafe(format!("{SELECT} WHERE key = $1")))
            .bind(key)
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

    /// Leases up to `most` rows. A row that was begun before comes alone, so that if it is what kills workers, it takes no other with it.
    pub async fn claim_rows(&self, batch: &Batch, most: usize) -> Result<Vec<ClaimedRow>> {
        // Patches wait for any that another worker has begun, so that they apply in order.
        let in_turn = "attempts = 0 AND NOT EXISTS (SELECT FROM batch_rows WHERE batch = $1 AND attempts > 0)";
        let fresh = if batch.kind == BatchKind::Update { in_turn } else { "attempts = 0" };
        for (condition, limit) in [("attempts > 0 AND leased_until < now()", 1), (fresh, most)] {
            let claim = format!(
                r#"UPDATE batch_rows SET attempts = attempts + 1, leased_until = now() + make_interval(secs => $3)
                WHERE batch = $1 AND "row" = ANY (ARRAY(
                    SELECT "row" FROM batch_rows WHERE batch = $1 AND {condition} ORDER BY "row" LIMIT $2 FOR UPDATE SKIP LOCKED
                )) RETURNING "row", payload, attempts"#
            );
            let claim = sqlx::query_as(AssertSqlSafe(claim)).bind(batch.key).bind(limit as i64).bind(LEASE_SECONDS);
            let mut rows: Vec<ClaimedRow> = claim.fetch_all(&self.pool()).await?;
            if !rows.is_empty() {
                rows.sort_by_key(|row| row.row);
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// With `blameless`, the attempt does not count against the rows.
    pub async fn release_rows(&self, batch: &Batch, rows: &[i32], blameless: bool) -> Result<()> {
        let release = sqlx::query(
            r#"UPDATE batch_rows SET leased_until = '-infinity', attempts = attempts - $3 WHERE batch = $1 AND "row" = ANY ($2)"#,
        );
        release.bind(batch.key).bind(rows).bind(i16::from(blameless)).execute(&self.pool()).await?;
        Ok(())
    }

    /// Stores the outcomes of the rows that are still in the queue, and takes them out of it, all or nothing.
    pub async fn finish_rows(&self, batch: &Batch, mut outcomes: Vec<(i32, RowOutcome)>) -> Result<()> {
        let mut transaction = self.begin().await?;
        let take =
            sqlx::query_scalar(r#"DELETE FROM batch_rows WHERE batch = $1 AND "row" = ANY ($2) RETURNING "row""#)
                .bind(batch.key);
        let taken: Vec<i32> =
            take.bind(outcomes.iter().map(|(row, _)| *row).collect::<Vec<_>>()).fetch_all(&mut *transaction).await?;
        outcomes.retain(|(row, _)| taken.contains(row));
        let records: Vec<_> = outcomes
            .iter()
            .filter_map(|(_, outcome)| if let RowOutcome::New(record) = outcome { Some(&**record) } else { None })
            .collect();
        let mut inserted =
            if records.is_empty() { Vec::new() } else { essays::insert(&mut transaction, &records).await? }.into_iter();
        let mut errors = Vec::new();
        for (row, outcome) in &outcomes {
            let is_stored = matches!(outcome, RowOutcome::New(_)) && inserted.next() == Some(true);
            if !is_stored && let Some(fault) = apply(&mut transaction, batch.tenant, outcome).await? {
                errors.push((*row, fault));
            }
        }
        let count = sqlx::query("UPDATE batches SET succeeded = succeeded + $2, failed = failed + $3 WHERE key = $1")
            .bind(batch.key);
        let count = count.bind((outcomes.len() - errors.len()) as i32).bind(errors.len() as i32);
        add_errors(&mut transaction, batch.key, errors).await?;
        count.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

/// Carries out an outcome other than a successful insert, and returns the row's error if it has one.
async fn apply(connection: &mut PgConnection, tenant: Tenant, outcome: &RowOutcome) -> Result<Option<String>> {
    const GONE: &str = "`id` names no stored essay";
    Ok(match outcome {
        RowOutcome::New(record) => {
            let stored = essays::fetch(connection, tenant, &record.id, Parts::default(), false).await?;
            // The version was pinned by the batch, not given by the row.
            let again = crate::essay::Essay { prompt_version: None, ..record.essay.clone() };
            stored.and_then(|stored| stored.conflict(&again))
        }
        RowOutcome::Rescored(essay, figures) => (!essays::set_figures(connection, *essay, figures, true).await?)
            .then(|| "the essay was deleted, or rescored under a newer version, meanwhile".to_owned()),
        RowOutcome::Patch(id, change) => {
            let Some(essay) = essays::fetch(connection, tenant, id, Parts::default(), true).await? else {
                return Ok(Some(GONE.to_owned()));
            };
            match change(essay.details()?) {
                Ok(details) => essays::set_details(connection, essay.key, &details).await.map(|()| None)?,
                Err(fault) => Some(fault),
            }
        }
        RowOutcome::Failed(fault) => Some(fault.clone()),
    })
}
