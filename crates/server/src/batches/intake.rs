//! Takes a file into the queue, whole or not at all.

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Map, Value};
use tokio::runtime::Handle;

use analysis::essay::{Essay, Invalid, check_names};
use files::corpus::{Cause, CorpusError, Mapping, Reader, Row, RowError, Summary, UNNAMED, shorten};

use super::Batches;
use super::sql::{Batch, BatchKind, BatchLabel, QueuedRow};
use crate::grades::Patch;
use crate::platform::http::Identity;
use crate::platform::{Error, Result, Tenant};

/// How much is sent to the database at once.
const CHUNK_BYTES: usize = 2 << 20;
const ROW_OVERHEAD: usize = 500;
/// Looked for among the columns of an upload that names no prompt.
const MOST_TRAIT_NAMES: i64 = 256;

pub struct Upload {
    pub file: File,
    /// For messages, and as the id of a file that is one essay.
    pub filename: Option<String>,
    /// What the batch is listed as, if not as its file.
    pub name: Option<String>,
    pub mapping: Mapping,
    pub prompt: Option<String>,
    /// For rows that name none.
    pub group: Option<String>,
    pub update: bool,
    pub overrules: bool,
    pub skips_repeats: bool,
    /// Rows are stored although their ids were erased with their author.
    pub resubmit: bool,
    /// The idempotency key, and a hash of the request that a retry must match.
    pub once: Option<(String, Vec<u8>)>,
}

/// A row, with what it asks for or why it fails.
pub struct Read {
    pub row: Row,
    pub work: Result<Work, RowError>,
}

pub type Chunk = Vec<Read>;

pub enum Work {
    Store(Box<Essay>),
    /// The row's fields that matter.
    Patch(Map<String, Value>),
}

impl Work {
    pub fn essay(&self) -> Option<&Essay> {
        if let Self::Store(essay) = self { Some(essay) } else { None }
    }
}

impl From<CorpusError> for Error {
    fn from(error: CorpusError) -> Self {
        match error.cause {
            Cause::PastLimit(_) => Self::TooLarge(error.to_string()),
            Cause::Unreadable(_) | Cause::Unmapped(..) => Self::UnreadableFile(error.to_string()),
        }
    }
}

impl Batches {
    /// Jobs for each batch: enough to keep this replica's workers busy while rows are written, and a second replica's too.
    pub(super) fn batch_lanes(&self) -> usize {
        (self.settings.server.workers + 2).min(self.settings.database.connections as usize / 2)
    }

    pub(super) async fn accept_batch(self: Arc<Self>, identity: &Identity, mut upload: Upload) -> Result<Batch> {
        let tenant = identity.reach.tenant;
        self.fit_to_prompt(tenant, &mut upload).await?;
        let turn = self.uploads.acquire().await;
        let once = upload.once.as_ref().map(|(key, hash)| (key.as_str(), hash.as_slice()));
        let kind = if upload.update { BatchKind::Update } else { BatchKind::Score };
        let mut batch = match self.begin_batch(identity, kind, once).await? {
            Ok(batch) => batch,
            Err(earlier) if earlier.request_hash.as_deref() == once.map(|(_, hash)| hash) => return Ok(earlier),
            Err(_) => {
                return Err(Error::Conflict(
                    "`Idempotency-Key` was used before, with another body or other parameters".to_owned(),
                ));
            }
        };
        // Rows go one after another where the last patch of an essay is to win, or the first of its copies to stay.
        let lanes = if upload.update || upload.skips_repeats { 1 } else { self.batch_lanes() };
        let frees_erased_ids = upload.resubmit && !upload.update;
        let batches = self.clone();
        let read = move || {
            let _turn = turn;
            let mut prompts = Vec::new();
            let summary = batches.read_upload(tenant, &upload, &mut |chunk| {
                let rows: Vec<_> = chunk.into_iter().map(queued).collect();
                for prompt in rows.iter().flatten().filter_map(|row| row.prompt.as_ref()) {
                    if prompts.len() < 2 && !prompts.contains(prompt) {
                        prompts.push(prompt.clone());
                    }
                }
                Handle::current().block_on(batches.db.while_up(batch.add(&rows)))
            })??;
            let only_prompt = prompts.pop().filter(|_| prompts.is_empty());
            let label = BatchLabel {
                name: upload.name.or(upload.filename.as_deref().map(shorten)),
                prompt: only_prompt.or(upload.prompt),
                summary,
                skips_repeats: upload.skips_repeats,
                overrules: upload.overrules,
                converts: false,
            };
            Ok::<_, Error>((batch, label))
        };
        let (mut batch, label) = tokio::task::spawn_blocking(read).await??;
        if frees_erased_ids {
            batch.free_erased_ids(tenant).await?;
        }
        self.commit_batch(batch, &label, lanes).await
    }

    pub(super) async fn rescore(
        &self,
        identity: &Identity,
        prompt: &str,
        converts: bool,
        keeps_versions: bool,
    ) -> Result<Batch> {
        let tenant = identity.reach.tenant;
        let (_, version) =
            self.prompts.latest(tenant, prompt).await?.ok_or_else(|| Error::missing("id", "prompt", prompt))?;
        let _turn = self.uploads.acquire().await;
        let mut batch = self.begin_batch(identity, BatchKind::Rescore, None).await?.map_err(|_| Error::Overloaded)?;
        batch.add_essays_of(tenant, prompt, (!keeps_versions).then_some(version)).await?;
        let label = BatchLabel { prompt: Some(prompt.to_owned()), converts, ..BatchLabel::default() };
        self.commit_batch(batch, &label, self.batch_lanes()).await
    }

    /// Checks that the upload's prompt exists, and has its traits read. Without one, any prompt's traits may come.
    pub(super) async fn fit_to_prompt(&self, tenant: Tenant, upload: &mut Upload) -> Result<()> {
        if let Some(prompt) = &upload.prompt {
            self.prompts.latest(tenant, prompt).await?.ok_or_else(|| Error::missing("prompt", "prompt", prompt))?;
        }
        let traits = self.prompts.trait_names(tenant, upload.prompt.as_deref(), MOST_TRAIT_NAMES).await?;
        upload.mapping.keep_as_traits(traits.iter().map(String::as_str));
        Ok(())
    }

    /// Hands the rows to `take`, a chunk at a time. Runs on a blocking thread. The inner error is the file's own.
    pub(super) fn read_upload(
        &self,
        tenant: Tenant,
        upload: &Upload,
        take: &mut dyn FnMut(Chunk) -> Result<()>,
    ) -> Result<Result<Summary, CorpusError>> {
        let name = upload.filename.as_deref().unwrap_or(UNNAMED);
        let mut intake = Intake {
            batches: self,
            tenant,
            upload,
            take,
            chunk: Vec::new(),
            bytes: 0,
            total: 0,
            versions: HashMap::default(),
        };
        let key = if upload.update { "id" } else { "text" };
        let reader = Reader { mapping: &upload.mapping, limits: &self.settings.limits, key };
        let mut added = Ok(());
        let read = reader.read(name, &upload.file, &mut |row| {
            added = intake.add(row, name);
            if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        added?;
        let mut summary = match read {
            Ok(summary) => summary,
            Err(error) => return Ok(Err(error)),
        };
        intake.flush()?;
        if intake.total == 0 && summary.unanswered == 0 {
            return Err(Error::UnreadableFile(format!("{name} holds no rows")));
        }
        if upload.update {
            summary.columns.keep_only(|field| matters_to_update(field.split('.').next().unwrap_or(field)));
        }
        Ok(Ok(summary))
    }
}

struct Intake<'a> {
    batches: &'a Batches,
    tenant: Tenant,
    upload: &'a Upload,
    take: &'a mut dyn FnMut(Chunk) -> Result<()>,
    chunk: Chunk,
    bytes: usize,
    total: usize,
    /// By what rows call it, each prompt's id and its latest version when it was first met, which all its rows are pinned to.
    versions: HashMap<String, Option<(String, i32)>>,
}

impl Intake<'_> {
    fn add(&mut self, mut row: Row, file: &str) -> Result<()> {
        let limit = self.batches.settings.limits.batch_rows;
        self.total += 1;
        if self.total > limit {
            return Err(Error::TooLarge(format!("{file} has more than the limit of {limit} rows (limits.batch_rows)")));
        }
        self.bytes += ROW_OVERHEAD + row.size();
        let work = if self.upload.update { self.patch_of(&mut row)? } else { self.essay_of(&mut row)? };
        self.chunk.push(Read { row, work });
        if self.bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.bytes = 0;
        Handle::current().block_on(self.batches.settle_file_ids(self.tenant, &mut self.chunk, self.upload.resubmit))?;
        (self.take)(std::mem::take(&mut self.chunk))
    }

    fn essay_of(&mut self, row: &mut Row) -> Result<Result<Work, RowError>> {
        let mut essay = match row.take_essay(self.upload.prompt.as_deref(), &self.batches.settings.limits) {
            Ok(essay) if essay.store == Some(false) => {
                return Ok(Err(row.explain(&Invalid::new("store", "is false, and a batch exists to store"))));
            }
            Ok(essay) => essay,
            Err(error) => return Ok(Err(error)),
        };
        if let Some(name) = essay.prompt.take() {
            let Some((id, latest)) = self.prompt_named(&name)? else {
                return Ok(Err(row.explain(&no_such_prompt(&name))));
            };
            essay.prompt = Some(id);
            essay.prompt_version.get_or_insert(latest);
        }
        essay.group = essay.group.or_else(|| self.upload.group.clone());
        Ok(Ok(Work::Store(Box::new(essay))))
    }

    fn patch_of(&mut self, row: &mut Row) -> Result<Result<Work, RowError>> {
        let mut fields = match row.take_fields() {
            Ok(fields) => fields,
            Err(error) => return Ok(Err(error)),
        };
        fields.retain(|field, _| matters_to_update(field));
        Ok(self.aim(&mut fields)?.map(|()| Work::Patch(fields)).map_err(|invalid| row.explain(&invalid)))
    }

    /// Checks that a row which updates says which essay it means, and gives it the id of its prompt.
    fn aim(&mut self, fields: &mut Map<String, Value>) -> Result<Result<(), Invalid>> {
        let [id, author, named] =
            ["id", "author", "prompt"].map(|field| fields.get(field).and_then(Value::as_str).map(str::to_owned));
        if let Err(invalid) = check_names([("id", &id), ("author", &author), ("prompt", &named)]) {
            return Ok(Err(invalid));
        }
        if id.is_none() && author.is_none() {
            return Ok(Err(Invalid::new("id", "is missing, and so is `author`")));
        }
        let Some(name) = named.or_else(|| self.upload.prompt.clone()) else { return Ok(Ok(())) };
        Ok(match self.prompt_named(&name)? {
            None => Err(no_such_prompt(&name)),
            Some((id, _)) if self.upload.prompt.as_ref().is_some_and(|own| *own != id) => {
                Err(Invalid::new("prompt", "is not that of the upload"))
            }
            Some((id, _)) => {
                fields.insert("prompt".to_owned(), id.into());
                Ok(())
            }
        })
    }

    fn prompt_named(&mut self, name: &str) -> Result<Option<(String, i32)>> {
        if !self.versions.contains_key(name) {
            self.versions
                .insert(name.to_owned(), Handle::current().block_on(self.batches.prompts.named(self.tenant, name))?);
        }
        Ok(self.versions[name].clone())
    }
}

/// The first four only say which essay is meant.
fn matters_to_update(field: &str) -> bool {
    matches!(field, "id" | "author" | "prompt" | "text" | "score_from") || Patch::FIELDS.contains(&field)
}

fn no_such_prompt(name: &str) -> Invalid {
    Invalid::new(
        "prompt",
        format!("is `{name}`, and no one prompt has that id or title; `columns=prompt=` leaves the column unread"),
    )
}

fn queued(Read { row, work }: Read) -> Result<QueuedRow, RowError> {
    let row = row.number.try_into().unwrap_or(i32::MAX);
    Ok(match work? {
        Work::Store(mut essay) => {
            let has_own_id = essay.id.is_some();
            essay.id.get_or_insert_with(|| uuid::Uuid::now_v7().to_string());
            let payload = serde_json::to_string(&essay).expect("an essay is plain data");
            QueuedRow { row, essay: essay.id, has_own_id, author: essay.author, prompt: essay.prompt, payload }
        }
        Work::Patch(fields) => {
            let [essay, author] =
                ["id", "author"].map(|field| fields.get(field).and_then(Value::as_str).map(str::to_owned));
            QueuedRow { row, essay, has_own_id: true, author, prompt: None, payload: Value::Object(fields).to_string() }
        }
    })
}
