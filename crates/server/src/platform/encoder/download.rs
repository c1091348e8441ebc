//! Fetches the encoder's files from the model hub. A broken transfer goes on where it stopped, in a later run too.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use reqwest::header::RANGE;
use reqwest::{Client, StatusCode};
use tokio::io::AsyncWriteExt;
use tokio::task::spawn_blocking;

use text::encoder::{PinnedFile, REPOSITORY, REVISION};

use crate::platform::postgres::choose_tls_provider;

const HUB: &str = "https://huggingface.co";
const PATIENCE_TO_CONNECT: Duration = Duration::from_secs(15);
/// A mirror may fetch the whole file before it answers.
const PATIENCE_TO_READ: Duration = Duration::from_secs(300);
/// Attempts in a row that get no further. The pause after each is twice the last.
const ATTEMPTS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

pub struct Download<'a> {
    pub folder: &'a Path,
    /// A mirror, in place of the one in `HF_ENDPOINT` or the hub itself.
    pub hub: Option<&'a str>,
    /// It is told how many of [`Self::BYTES`] are there.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

impl Download<'_> {
    pub const BYTES: u64 = PinnedFile::ALL[0].bytes + PinnedFile::ALL[1].bytes;

    /// Leaves alone the files that are there and whole.
    pub async fn run(&self) -> anyhow::Result<()> {
        self.fetch_all().await.context(
            "the encoder, which key points and the recipe `deep` need, cannot be downloaded \
            (without a network, run `essaylens encoder install --from DIR`)",
        )
    }

    async fn fetch_all(&self) -> anyhow::Result<()> {
        let _lock = self.lock().await.with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let mut done = 0;
        for file in PinnedFile::ALL {
            let folder = self.folder.to_owned();
            if spawn_blocking(move || file.open(&folder)).await?.is_err() {
                self.fetch(file, done).await.context(file.name)?;
            }
            done += file.bytes;
        }
        Ok(())
    }

    /// Against other processes that share the folder.
    async fn lock(&self) -> std::io::Result<File> {
        std::fs::create_dir_all(self.folder)?;
        let file = File::create(self.folder.join(".lock"))?;
        loop {
            match file.try_lock() {
                Err(std::fs::TryLockError::WouldBlock) => tokio::time::sleep(FIRST_PAUSE).await,
                locked => return Ok(locked.map(|()| file)?),
            }
        }
    }

    async fn fetch(&self, file: PinnedFile, done: u64) -> anyhow::Result<()> {
        let setting = |name: &str| std::env::var(name).ok().filter(|value| !matches!(value.as_str(), "" | "0"));
        ensure!(setting("HF_HUB_OFFLINE").is_none(), "HF_HUB_OFFLINE is set");
        let hub = self.hub.map(str::to_owned).or_else(|| setting("HF_ENDPOINT")).unwrap_or_else(|| HUB.to_owned());
        let url = format!("{}/{REPOSITORY}/resolve/{REVISION}/{}", hub.trim_end_matches('/'), file.name);
        choose_tls_provider();
        let client = Client::builder().connect_timeout(PATIENCE_TO_CONNECT).read_timeout(PATIENCE_TO_READ).build()?;
        let part = self.folder.join(format!("{}.part", file.name));
        let (mut furthest, mut failures) = (length_of(&part), 0);
        while let Err(error) = self.continue_part(&client, &url, &part, file.bytes, done).await {
            failures = if length_of(&part) > furthest { 1 } else { failures + 1 };
            furthest = furthest.max(length_of(&part));
            if failures == ATTEMPTS || !may_pass(&error) {
                return Err(error);
            }
            tokio::time::sleep(FIRST_PAUSE * (1 << (failures - 1))).await;
        }
        let written = File::open(&part)?;
        if !spawn_blocking(move || written.sync_all().and_then(|()| file.has_hash(written))).await?? {
            std::fs::remove_file(&part)?;
            bail!("what came does not have the pinned hash");
        }
        Ok(std::fs::rename(part, self.folder.join(file.name))?)
    }

    async fn continue_part(&self, client: &Client, url: &str, part: &Path, size: u64, done: u64) -> anyhow::Result<()> {
        let mut length = length_of(part);
        if length >= size {
            return Ok(());
        }
        // A mirror's address may hold a password, and the cause is shown to callers.
        let response = client.get(url).header(RANGE, format!("bytes={length}-")).send().await;
        let mut response =
            response.and_then(|response| response.error_for_status()).map_err(|error| error.without_url())?;
        let mut output = tokio::fs::OpenOptions::new().create(true).append(true).open(part).await?;
        if response.status() != StatusCode::PARTIAL_CONTENT {
            output.set_len(0).await?;
            length = 0;
        }
        while length <= size
            && let Some(chunk) = response.chunk().await.map_err(|error| error.without_url())?
        {
            output.write_all(&chunk).await?;
            output.flush().await?;
            length += chunk.len() as u64;
            (self.progress)(done + length.min(size));
        }
        Ok(())
    }
}

fn length_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |found| found.len())
}

/// A fault of the network or the hub, and not a refusal or a full disk.
fn may_pass(error: &anyhow::Error) -> bool {
    let is_refusal = |status: StatusCode| status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS;
    error
        .downcast_ref::<reqwest::Error>()
        .is_some_and(|error| !error.is_builder() && !error.status().is_some_and(is_refusal))
}
