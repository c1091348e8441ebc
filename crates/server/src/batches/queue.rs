//! A batch's rows on their way out of the queue.

use foldhash::{HashMap, HashSet};
use sqlx::{AssertSqlSafe, PgConnection};

use analysis::essay::{Essay, Invalid};
use files::corpus::{RowError, likeness};

use super::Batches;
use super::repeats::{brings_marks, lock_likenesses, marks_of_repeat, standings};
use super::rescoring::Rescored;
use super::sql::{Batch, BatchKind, add_errors};
use super::updates::Update;
use crate::essays::{StoredEssay, lock_all, read_by_id};
use crate::grades::{refresh_drafts, refresh_queue};
use crate::platform::jobs::Job;
use crate::platform::{Error, Reach, Result};
use crate::submissions::{Record, among, erased_row, insert};

#[derive(sqlx::FromRow)]
pub struct ClaimedRow {
    pub row: i32,
    pub payload: String,
    pub attempts: i16,
}

/// What a worker made of a row.
pub enum RowOutcome {
    New(Box<Record>),
    Rescored(Box<Rescored>),
    Update(Update),
    Invalid(Invalid),
    /// For a cause that is of no one field.
    Failed(String),
}

/// What became of a row.
#[derive(Clone, PartialEq)]
enum Fate {
    Created,
    Updated,
    /// Rescored under its own version, since its grades are on that scale.
    KeptOnScale,
    Unchanged,
    Repeated,
    Invalid(Invalid),
    Failed(String),
}

/// Why a row cannot have the id of this stored essay, if it is not that essay again.
pub fn id_clash(stored: &StoredEssay, row: &Essay) -> Option<Invalid> {
    // The version was pinned by the batch, not given by the row.
    let field = stored.differing_field(&Essay { prompt_version: None, ..row.clone() })?;
    let remedy = match field {
        "text" | "prompt" | "author" => {
            "if it is another essay, give the upload an `id_prefix`, and if the earlier upload was wrong, undo that"
        }
        _ => "to change scores, `group`, `l1` or `metadata`, upload with `update=true`",
    };
    Some(Invalid::new(field, format!("differs from that of the essay already stored under this `id`; {remedy}")))
}

impl Batches {
    /// Gives a job up to `most` rows, in order. Those that it began before come first, and each alone, so that one that
    /// kills workers takes no other with it.
    pub(super) async fn claim_rows(&self, batch: &Batch, job: &Job, most: usize) -> Result<Vec<ClaimedRow>> {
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
            let mut rows: Vec<ClaimedRow> = claim.bind(limit as i64).fetch_all(&self.db.pool()).await?;
            if !rows.is_empty() {
                rows.sort_by_key(|row| row.row);
                return Ok(rows);
            }
        }
        Ok(Vec::new())
    }

    /// Whether any row is left that no other job has begun.
    pub(super) async fn has_rows_for(&self, batch: &Batch, job: &Job) -> Result<bool> {
        let select = "SELECT EXISTS (SELECT FROM batch_rows WHERE batch = $1 AND (attempts = 0 OR job = $2))";
        Ok(sqlx::query_scalar(select).bind(batch.key).bind(job.key).fetch_one(&self.db.pool()).await?)
    }

    /// Takes back an attempt that is not to count against the rows.
    pub(super) async fn release_rows(&self, batch: &Batch, job: &Job, rows: &[i32]) -> Result<()> {
        let release = r#"UPDATE batch_rows SET attempts = attempts - 1
            WHERE EXISTS (SELECT FROM jobs WHERE key = $2 AND lease = $3 FOR SHARE)
                AND batch = $1 AND job = $2 AND attempts > 0 AND "row" = ANY ($4)"#;
        sqlx::query(release).bind(batch.key).bind(job.key).bind(job.lease).bind(rows).execute(&self.db.pool()).await?;
        Ok(())
    }

    pub(super) async fn release_all_rows(&self, job: &Job) -> Result<()> {
        let release = "UPDATE batch_rows SET attempts = attempts - 1
            WHERE job = $1 AND attempts > 0 AND EXISTS (SELECT FROM jobs WHERE key = $1 AND lease = $2 FOR SHARE)";
        let release = sqlx::query(release).bind(job.key).bind(job.lease);
        self.db.promptly(async { Ok(release.execute(&self.db.pool()).await?) }).await?;
        Ok(())
    }

    /// Stores the outcomes of the rows that are still in the queue, and takes them out of it, all or nothing.
    pub(super) async fn finish_rows(&self, batch: &Batch, mut outcomes: Vec<(i32, RowOutcome)>) -> Result<()> {
        let mut transaction = self.db.begin().await?;
        let take = r#"DELETE FROM batch_rows WHERE batch = $1 AND "row" = ANY ($2)
            RETURNING "row", CASE WHEN has_own_id THEN essay END"#;
        let take = sqlx::query_as(take).bind(batch.key).bind(outcomes.iter().map(|(row, _)| *row).collect::<Vec<_>>());
        let own_ids: HashMap<i32, Option<String>> = take.fetch_all(&mut *transaction).await?.into_iter().collect();
        outcomes.retain(|(row, _)| own_ids.contains_key(row));
        let changed = outcomes.iter().filter_map(|(_, outcome)| match outcome {
            RowOutcome::Rescored(rescored) => Some(rescored.essay),
            RowOutcome::Update(update) => Some(update.essay),
            _ => None,
        });
        let changed: Vec<_> = changed.collect();
        if !changed.is_empty() {
            lock_all(&mut transaction, &changed).await?;
        }
        let new = outcomes.iter().filter_map(|(row, outcome)| match outcome {
            RowOutcome::New(record) => Some(NewRow { number: *row, record, has_own_id: own_ids[row].is_some() }),
            _ => None,
        });
        let mut settled = insert_new(&mut transaction, batch, new.collect()).await?;
        let mut fates = Vec::new();
        let mut errors = Vec::new();
        for (row, outcome) in &outcomes {
            let fate = match settled.remove(row) {
                Some(fate) => fate,
                None => match self.apply(&mut transaction, batch, outcome).await {
                    Err(Error::Invalid(invalid)) => Fate::Invalid(invalid),
                    Err(Error::Conflict(cause)) => Fate::Failed(cause),
                    fate => fate?,
                },
            };
            let error = |cause: &str, column| RowError::new(*row as usize, cause, column, own_ids[row].as_deref());
            match fate {
                Fate::Invalid(invalid) => {
                    let column = batch.summary.columns.read.get(&invalid.field).map(String::as_str);
                    errors.push(error(&invalid.to_string(), column));
                }
                Fate::Failed(cause) => errors.push(error(&cause, None)),
                success => fates.push(success),
            }
        }
        if batch.kind() == Some(BatchKind::Rescore) {
            refresh_queue(&mut transaction, &changed).await?;
        }
        add_errors(&mut transaction, batch.key, &errors).await?;
        let count = "UPDATE batches SET succeeded = succeeded + $2, failed = failed + $3, created = created + $4,
            updated = updated + $5 + $8, unchanged = unchanged + $6, repeated = repeated + $7,
            kept_on_scale = kept_on_scale + $8 WHERE key = $1";
        let mut count = sqlx::query(count).bind(batch.key).bind(fates.len() as i32).bind(errors.len() as i32);
        for kind in [Fate::Created, Fate::Updated, Fate::Unchanged, Fate::Repeated, Fate::KeptOnScale] {
            count = count.bind(fates.iter().filter(|fate| **fate == kind).count() as i32);
        }
        count.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

struct NewRow<'a> {
    number: i32,
    record: &'a Record,
    has_own_id: bool,
}

/// Returns the fate of each row that went in, was left out as a repeat, or has an erased id.
async fn insert_new(
    connection: &mut PgConnection,
    batch: &Batch,
    mut rows: Vec<NewRow<'_>>,
) -> Result<HashMap<i32, Fate>> {
    let mut fates = HashMap::default();
    let own_ids: Vec<_> = rows.iter().filter(|row| row.has_own_id).map(|row| row.record.id.as_str()).collect();
    if !own_ids.is_empty() {
        let refused = among(&mut *connection, batch.tenant, &own_ids).await?;
        for row in rows.extract_if(.., |row| refused.contains(&row.record.id)) {
            fates.insert(row.number, Fate::Invalid(erased_row()));
        }
    }
    let repeated = find_repeats(connection, &batch.reach(), &rows).await?;
    if batch.skips_repeats {
        rows.retain(|row| !repeated.contains_key(&row.number));
        fates.extend(repeated.iter().map(|(row, has_other_marks)| {
            (*row, if *has_other_marks { Fate::Invalid(marks_of_repeat()) } else { Fate::Repeated })
        }));
    }
    if !rows.is_empty() {
        let inserted = insert(&mut *connection, &rows.iter().map(|row| row.record).collect::<Vec<_>>()).await?;
        for (row, _) in rows.iter().zip(inserted).filter(|(_, is_inserted)| *is_inserted) {
            fates.insert(row.number, if repeated.contains_key(&row.number) { Fate::Repeated } else { Fate::Created });
        }
        let revised: Vec<_> = rows.iter().filter_map(|row| row.record.arrival.first_draft).collect();
        refresh_drafts(connection, &revised).await?;
    }
    Ok(fates)
}

/// With whether each brings marks that its twin lacks. A row whose id is taken is no repeat: it is that essay again, or it fails.
async fn find_repeats(connection: &mut PgConnection, reach: &Reach, rows: &[NewRow<'_>]) -> Result<HashMap<i32, bool>> {
    let comparable = rows.iter().filter_map(|row| Some((row, likeness(&row.record.essay, row.has_own_id)?)));
    let (rows, likenesses): (Vec<_>, Vec<_>) = comparable.unzip();
    let mut repeated = HashMap::default();
    if rows.is_empty() {
        return Ok(repeated);
    }
    lock_likenesses(connection, reach.tenant, &likenesses).await?;
    let essays: Vec<_> = rows.iter().map(|row| &row.record.essay).collect();
    let found = standings(connection, reach, &essays).await?;
    let mut earlier_ids = HashSet::default();
    let mut earlier_rows = HashMap::default();
    for ((row, likeness), standing) in rows.into_iter().zip(likenesses).zip(found) {
        let is_id_free = !standing.is_id_taken && earlier_ids.insert(&row.record.id);
        if !is_id_free {
            continue;
        }
        let essay = &row.record.essay;
        match earlier_rows.get(&likeness).copied() {
            _ if standing.has_twin => _ = repeated.insert(row.number, standing.lacks_marks_of(essay)),
            Some(earlier) => _ = repeated.insert(row.number, brings_marks(essay, earlier)),
            None => _ = earlier_rows.insert(likeness, essay),
        }
    }
    Ok(repeated)
}

impl Batches {
    /// Carries out an outcome other than a successful insert.
    async fn apply(&self, connection: &mut PgConnection, batch: &Batch, outcome: &RowOutcome) -> Result<Fate> {
        Ok(match outcome {
            RowOutcome::New(record) => match read_by_id(connection, &batch.reach(), &record.id).await? {
                Some(stored) => id_clash(&stored, &record.essay).map_or(Fate::Unchanged, Fate::Invalid),
                None => Fate::Invalid(Invalid::new(
                    "id",
                    "is that of an essay in another class; give the upload an `id_prefix`",
                )),
            },
            RowOutcome::Rescored(rescored) => {
                rescored.save(connection, batch).await?;
                if rescored.is_kept_on_scale { Fate::KeptOnScale } else { Fate::Updated }
            }
            RowOutcome::Update(update) => {
                let plan = update.plan(connection, &batch.reach(), Some(&batch.id), &self.settings.limits).await?;
                let plan = plan.ok_or_else(|| Invalid::new("id", "names no stored essay"))?;
                plan.check(batch.overrules)?;
                if plan.changes_nothing() {
                    return Ok(Fate::Unchanged);
                }
                plan.carry_out(connection, batch).await?;
                Fate::Updated
            }
            RowOutcome::Invalid(invalid) => Fate::Invalid(invalid.clone()),
            RowOutcome::Failed(cause) => Fate::Failed(cause.clone()),
        })
    }
}
