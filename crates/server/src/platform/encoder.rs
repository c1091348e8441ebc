//! The encoder of the recipe `deep`: loaded when it is first needed, and with a queue of its own.

use std::sync::Arc;

use tokio::sync::OnceCell;

use files::settings::Settings;
use text::Encoder;

use super::error::{Error, Result};
use super::workers::Workers;

pub struct SharedEncoder {
    folder: std::path::PathBuf,
    loaded: OnceCell<Arc<Encoder>>,
    pub workers: Workers,
}

impl SharedEncoder {
    pub fn new(settings: &Settings) -> Self {
        Self {
            folder: settings.encoder_dir.clone(),
            loaded: OnceCell::new(),
            workers: Workers::new(settings.server.workers),
        }
    }

    pub fn is_installed(&self) -> bool {
        self.loaded.initialized() || Encoder::seems_to_be_in(&self.folder)
    }

    /// A failure is not remembered, so an encoder that is installed later needs no restart.
    pub async fn get(&self, as_error: fn(String) -> Error) -> Result<Arc<Encoder>> {
        let load = async || {
            let folder = self.folder.clone();
            let opened = tokio::task::spawn_blocking(move || Encoder::open(&folder)).await?;
            opened.map(Arc::new).map_err(|error| as_error(error.to_string()))
        };
        self.loaded.get_or_try_init(load).await.cloned()
    }
}
