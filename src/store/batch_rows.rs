//! A batch's rows on their way out of the queue.

use sqlx::{AssertSqlSafe, PgConnection};

use super::batches::add_errors;
use super::record::EssayKey;
use super::{Batch, Figures, Job, Parts, Record, Result, Store, Tenant, essays};
use crate::essay::Details;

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

impl Store {
    /// Gives a job up to `most` rows, in order. Those that it began before come first, and each alone, so that one that
    /// kills workers takes no other with it.
    pub async fn claim_rows(&self, batch: &Batch, job: &Job, most: usize) -> Result<Vec<ClaimedRow>> {
        let begun = "attempts > 0 AND job = $2 ORDER BY \"row\" LIMIT $4 FOR UPDATE";
        let fresh = "attempts = 0 ORDER BY \"row\" LIMIT $4 FOR UPDATE SKIP LOCKED";
        for (wanted, limit) in [(begun, 1), (fresh, most)] {
            let claim = format!(
                r#"UPDATE batch_rows SET attempts = attempts + 1, job = $2
                WHERE EXISTS (SELECT FROM jobs WHERE key = $2 AND lease = $3 FOR SHARE)
                    AND batch = $1 AND "row" = ANY (ARRAY(SELECT "row" FROM batch_rows WHERE batch = $1 AND {wanted}))
                RETURNING "row", payload, attempts"#
            );
            let claim = sqlx::query_as(AssertSqlSafe(claim)).bind(batch.key).bind(job.key).bind(job.lease);
            let mut rows: Vec<ClaimedRow> = claim.bind(limit as i64).fetch_all(&self.pool()).await?;
            if !rows.is_empty() {
                rows.sort_by_key(|row| row.row);
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// Whether any row is left that no other job has begun.
    pub async fn has_rows_for(&self, batch: &Batch, job: &Job) -> Result<bool> {
        let select = "SELECT EXISTS (SELECT FROM batch_rows WHERE batch = $1 AND (attempts = 0 OR job = $2))";
        Ok(sqlx::query_scalar(select).bind(batch.key).bind(job.key).fetch_one(&self.pool()).await?)
    }

    /// Takes back an attempt that is not to count against the rows.
    pub async fn release_rows(&self, batch: &Batch, job: &Job, rows: &[i32]) -> Result<()> {
        let release = r#"UPDATE batch_rows SET attempts = attempts - 1
            WHERE EXISTS (SELECT FROM jobs WHERE key = $2 AND lease = $3 FOR SHARE)
                AND batch = $1 AND job = $2 AND attempts > 0 AND "row" = ANY ($4)"#;
        sqlx::query(release).bind(batch.key).bind(job.key).bind(job.lease).bind(rows).execute(&self.pool()).await?;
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
            if records.is_empty() { Vec::new() } else { essays::insert(&mut *transaction, &records).await? }
                .into_iter();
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
            let Some(essay) = essays::fetch(&mut *connection, tenant, id, Parts::default(), true).await? else {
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
