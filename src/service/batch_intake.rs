//! Takes a file into the queue, whole or not at all.

use std::fs::File;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::Value;
use tokio::runtime::Handle;

use super::{Error, Patch, Result, Service};
use crate::essay::{Invalid, check_name};
use crate::formats::corpus::{Mapping, Reader, Row};
use crate::store::{Batch, BatchKind, BatchUpload, QueuedRow, Tenant};

/// How much is sent to the database at once.
const CHUNK_BYTES: usize = 2 << 20;
const ROW_OVERHEAD: usize = 100;

pub struct Upload {
    pub file: File,
    /// For messages, and as the id of a file that is one essay.
    pub name: String,
    pub mapping: Mapping,
    pub prompt: Option<String>,
    pub update: bool,
    /// The idempotency key, and a hash of the request that a retry must match.
    pub once: Option<(String, Vec<u8>)>,
}

impl Service {
    /// Jobs for each batch: enough to keep this replica's workers busy while rows are written, and a second replica's too.
    pub fn batch_lanes(&self) -> usize {
        (self.settings.server.workers + 2).min(self.settings.database.connections as usize / 2)
    }

    pub async fn accept_batch(self: Arc<Self>, tenant: Tenant, upload: Upload) -> Result<Batch> {
        if let Some(prompt) = &upload.prompt {
            self.store
                .choose(tenant, Some(prompt), None)
                .await?
                .prompt
                .ok_or_else(|| Error::missing("prompt", "prompt", prompt))?;
        }
        let turn = self.uploads.acquire().await;
        let once = upload.once.as_ref().map(|(key, hash)| (key.as_str(), hash.as_slice()));
        let mut batch = match self
            .store
            .begin_batch(tenant, if upload.update { BatchKind::Update } else { BatchKind::Score }, once)
            .await?
        {
            Ok(batch) => batch,
            Err(earlier) if earlier.request_hash.as_deref() == once.map(|(_, hash)| hash) => return Ok(earlier),
            Err(_) => {
                return Err(Error::Conflict(
                    "`Idempotency-Key` was used before, with another body or other parameters".to_owned(),
                ));
            }
        };
        // Patches go one after another, so that the last for an essay wins.
        let service = self.clone();
        let lanes = if upload.update { 1 } else { self.batch_lanes() };
        let read = move || {
            let _turn = turn;
            Intake {
                service: &service,
                tenant,
                upload: &upload,
                batch: &mut batch,
                rows: Vec::new(),
                bytes: 0,
                versions: HashMap::default(),
            }
            .read()?;
            Ok::<_, Error>(batch)
        };
        let batch = tokio::task::spawn_blocking(read).await??;
        Ok(self.store.commit_batch(batch, lanes).await?)
    }

    pub async fn rescore(&self, tenant: Tenant, prompt: &str) -> Result<Batch> {
        let version = self
            .store
            .choose(tenant, Some(prompt), None)
            .await?
            .latest_version
            .ok_or_else(|| Error::missing("id", "prompt", prompt))?;
        let mut batch =
            self.store.begin_batch(tenant, BatchKind::Rescore, None).await?.map_err(|_| Error::Overloaded)?;
        batch.add_essays_of(tenant, prompt, version).await?;
        Ok(self.store.commit_batch(batch, self.batch_lanes()).await?)
    }
}

/// Runs on a blocking thread.
struct Intake<'a> {
    service: &'a Service,
    tenant: Tenant,
    upload: &'a Upload,
    batch: &'a mut BatchUpload,
    rows: Vec<QueuedRow>,
    bytes: usize,
    /// Each prompt's latest version when it was first met, which all its rows are pinned to.
    versions: HashMap<String, Option<i32>>,
}

impl Intake<'_> {
    fn read(mut self) -> Result<()> {
        let upload = self.upload;
        let mut added = Ok(());
        let reader = Reader {
            mapping: &upload.mapping,
            limits: &self.service.settings.limits,
            key: if upload.update { "id" } else { "text" },
        };
        let read = reader.read(&upload.name, &upload.file, &mut |row| {
            added = self.add(row);
            if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        added?;
        read.map_err(|error| {
            if error.cause.contains("(limits.") {
                Error::TooLarge(error.to_string())
            } else {
                Error::UnreadableFile(error.to_string())
            }
        })?;
        self.flush()?;
        if self.batch.total() == 0 {
            Err(Error::UnreadableFile(format!("{} holds no rows", upload.name)))
        } else {
            Ok(())
        }
    }

    fn add(&mut self, row: Row) -> Result<()> {
        let limit = self.service.settings.limits.batch_rows;
        if self.batch.total() + self.rows.len() >= limit {
            return Err(Error::TooLarge(format!(
                "{} has more than the limit of {limit} rows (limits.batch_rows)",
                self.upload.name
            )));
        }
        let number = row.number.try_into().unwrap_or(i32::MAX);
        let queued = if self.upload.update { patch_of(row) } else { self.essay_of(row)? };
        let queued = QueuedRow {
            row: number,
            ..queued.unwrap_or_else(|fault| QueuedRow {
                row: 0,
                essay: None,
                author: None,
                prompt: None,
                payload: Err(fault),
            })
        };
        self.bytes += ROW_OVERHEAD + queued.payload.as_ref().map_or(0, String::len);
        self.rows.push(queued);
        if self.bytes >= CHUNK_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        self.bytes = 0;
        Ok(Handle::current().block_on(self.service.store.while_up(self.batch.add(&std::mem::take(&mut self.rows))))?)
    }

    fn essay_of(&mut self, row: Row) -> Result<Queued> {
        let mut essay = match row.essay(self.upload.prompt.as_deref(), &self.service.settings.limits) {
            Ok(essay) if essay.store == Some(false) => {
                return Ok(Err("`store` is false, and a batch exists to store".to_owned()));
            }
            Ok(essay) => essay,
            Err(fault) => return Ok(Err(fault)),
        };
        if let Some(prompt) = &essay.prompt {
            if !self.versions.contains_key(prompt) {
                let choice = Handle::current().block_on(self.service.store.choose(self.tenant, Some(prompt), None))?;
                self.versions.insert(prompt.clone(), choice.latest_version);
            }
            let Some(latest) = self.versions[prompt] else {
                return Ok(Err(Error::missing("prompt", "prompt", prompt).to_string()));
            };
            essay.prompt_version.get_or_insert(latest);
        }
        essay.id.get_or_insert_with(|| uuid::Uuid::now_v7().to_string());
        let payload = Ok(serde_json::to_string(&essay).expect("an essay is plain data"));
        Ok(Ok(QueuedRow { row: 0, essay: essay.id, author: essay.author, prompt: essay.prompt, payload }))
    }
}

/// A row that has yet to be numbered, or its fault.
type Queued = std::result::Result<QueuedRow, String>;

fn patch_of(row: Row) -> Queued {
    let mut fields = row.fields?;
    let id = fields
        .get("id")
        .and_then(Value::as_str)
        .ok_or_else(|| Invalid::new("id", "is missing").to_string())?
        .to_owned();
    check_name("id", &id).map_err(|invalid| invalid.to_string())?;
    fields.retain(|field, _| field == "id" || Patch::FIELDS.contains(&field.as_str()));
    Ok(QueuedRow {
        row: 0,
        essay: Some(id),
        author: None,
        prompt: None,
        payload: Ok(Value::Object(fields).to_string()),
    })
}
