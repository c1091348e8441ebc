//! The encoder of the recipe `deep`: loaded when it is first needed, and with a queue of its own.

use std::sync::Arc;

use tokio::sync::OnceCell;

use super::workers::Workers;
use super::{Context, Error, Result, Service};
use analysis::score::Scorer;
use text::{Encoder, EncoderError};

pub struct SharedEncoder {
    loaded: OnceCell<Arc<Encoder>>,
    pub(super) workers: Workers,
}

impl SharedEncoder {
    pub fn new(cores: usize) -> Self {
        Self { loaded: OnceCell::new(), workers: Workers::new(cores) }
    }
}

impl Service {
    pub(super) fn has_encoder(&self) -> bool {
        self.encoder.loaded.initialized() || Encoder::seems_to_be_in(&self.settings.encoder_dir)
    }

    /// A failure is not remembered, so an encoder that is installed later needs no restart.
    pub(super) async fn encoder(&self, as_error: fn(String) -> Error) -> Result<Arc<Encoder>> {
        let load = async || {
            let folder = self.settings.encoder_dir.clone();
            let opened = tokio::task::spawn_blocking(move || Encoder::open(&folder)).await?;
            opened.map(Arc::new).map_err(|error| as_error(error.to_string()))
        };
        self.encoder.loaded.get_or_try_init(load).await.cloned()
    }

    /// Without the encoder an essay is put off, since a score from half a scorer would be wrong.
    pub(super) async fn equip(&self, scorer: &mut Scorer) -> Result<()> {
        if scorer.lacks_encoder() {
            let encoder = self.encoder(Error::Unavailable).await?;
            scorer.use_encoder(encoder).map_err(|_: EncoderError| Error::NeedsLaterRelease("a stored scorer"))?;
        }
        Ok(())
    }

    /// An essay for the encoder takes far longer than another, which must not wait behind it.
    pub fn workers_for(&self, context: &Context) -> &Workers {
        let is_deep = context.scorer.as_ref().is_some_and(|scorer| scorer.encoder().is_some());
        if is_deep { &self.encoder.workers } else { &self.workers }
    }
}
