//! The encoder of key points and the recipe `deep`: fetched and loaded when first needed, and with a queue of its own.

mod download;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use tokio::sync::OnceCell;

pub use download::Download;
use files::settings::Settings;
use text::{Encoder, EncoderError};

use super::error::{Error, Result};
use super::workers::Workers;

/// Between a download that failed and the next.
const PAUSE: Duration = Duration::from_secs(30);

pub struct SharedEncoder {
    folder: PathBuf,
    loaded: OnceCell<Arc<Encoder>>,
    fetch: Mutex<Fetch>,
    pub workers: Workers,
}

enum Fetch {
    Idle,
    Running { percent: u64 },
    Failed { cause: String, at: Instant },
}

impl SharedEncoder {
    pub fn new(settings: &Settings) -> Self {
        Self {
            folder: settings.encoder_dir.clone(),
            loaded: OnceCell::new(),
            fetch: Mutex::new(Fetch::Idle),
            workers: Workers::new(settings.server.workers),
        }
    }

    pub fn is_installed(&self) -> bool {
        self.loaded.initialized() || Encoder::seems_to_be_in(&self.folder)
    }

    /// It does not wait for a download. A failure is not remembered, so one that is installed later needs no restart.
    pub async fn get(self: &Arc<Self>, as_error: fn(String) -> Error) -> Result<Arc<Encoder>> {
        let load = async || {
            let folder = self.folder.clone();
            match tokio::task::spawn_blocking(move || Encoder::open(&folder)).await? {
                Ok(encoder) => Ok(Arc::new(encoder)),
                Err(EncoderError::Missing(_) | EncoderError::Differs(_)) => Err(as_error(self.start_fetch())),
                Err(error) => Err(as_error(error.to_string())),
            }
        };
        self.loaded.get_or_try_init(load).await.cloned()
    }

    /// For a prompt that will need it, so that its first essay need not be put off.
    pub fn fetch_ahead(self: &Arc<Self>) {
        if !self.is_installed() {
            self.start_fetch();
        }
    }

    /// Unless one is running or has just failed. Returns what to tell a caller.
    fn start_fetch(self: &Arc<Self>) -> String {
        let mut fetch = self.fetch();
        let told = match &*fetch {
            Fetch::Running { percent } => return downloading(*percent),
            Fetch::Failed { cause, at } if at.elapsed() < PAUSE => return cause.clone(),
            Fetch::Failed { cause, .. } => cause.clone(),
            Fetch::Idle => downloading(0),
        };
        *fetch = Fetch::Running { percent: 0 };
        tokio::spawn(self.clone().run_fetch());
        told
    }

    async fn run_fetch(self: Arc<Self>) {
        tracing::info!(folder = %self.folder.display(), "downloading the encoder");
        let progress = |bytes: u64| {
            let percent = 100 * bytes / Download::BYTES;
            let before = std::mem::replace(&mut *self.fetch(), Fetch::Running { percent });
            if matches!(before, Fetch::Running { percent: before } if before / 10 != percent / 10) {
                tracing::info!(percent, "downloading the encoder");
            }
        };
        let outcome = Download { folder: &self.folder, hub: None, progress: &progress }.run().await;
        *self.fetch() = match outcome {
            Ok(()) => {
                tracing::info!("the encoder is installed");
                Fetch::Idle
            }
            Err(error) => {
                tracing::warn!("{error:#}");
                Fetch::Failed { cause: format!("{error:#}"), at: Instant::now() }
            }
        };
    }

    fn fetch(&self) -> MutexGuard<'_, Fetch> {
        self.fetch.lock().expect("no holder panics")
    }
}

fn downloading(percent: u64) -> String {
    format!(
        "the encoder, which key points and the recipe `deep` need, is being downloaded ({percent}% so far); \
        without a network, run `essaylens encoder install --from DIR`"
    )
}
