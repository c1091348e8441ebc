//! Scorers, ready for use.

use std::sync::Arc;

use quick_cache::sync::Cache;

use analysis::score::{Scorer, ScorerFile};
use text::EncoderError;

use super::Scorers;
use crate::platform::fairness::Priority;
use crate::platform::{Error, MEMORY_PER_FILE_BYTE, Result, unopened};
use crate::prompts::PromptKey;

impl Scorers {
    pub async fn open(&self, (prompt, version): (PromptKey, i32)) -> Result<Arc<Scorer>> {
        let load = async {
            let file = self.scorer_file(prompt, version).await?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let opened = self.workers.run(Priority::Request, move || ScorerFile::read(&file)).await?;
            let file = opened.map_err(|error| unopened("a stored scorer", error))?;
            let mut scorer =
                file.0.into_values().next().ok_or_else(|| Error::Internal("a stored scorer is empty".to_owned()))?;
            scorer.version = version;
            self.equip(&mut scorer).await?;
            Ok::<_, Error>((Arc::new(scorer), bytes))
        };
        Ok(self.cache.get_or_insert_async(&(prompt, version), load).await?.0)
    }

    /// The first of `activated` that was fitted on this version's scale.
    pub async fn on_scale(&self, key: PromptKey, version: i32, activated: &[i32]) -> Result<Option<i32>> {
        let look_up = self.first_on_scale(key, version, activated);
        self.scale_matches.0.get_or_insert_async(&(key, version, activated.to_vec()), look_up).await
    }

    /// Without the encoder an essay is put off, since a score from half a scorer would be wrong.
    async fn equip(&self, scorer: &mut Scorer) -> Result<()> {
        if scorer.lacks_encoder() {
            let encoder = self.encoder.get(Error::Unavailable).await?;
            scorer.use_encoder(encoder).map_err(|_: EncoderError| Error::NeedsLaterRelease("a stored scorer"))?;
        }
        Ok(())
    }
}

const KEPT_MATCHES: usize = 1024;

/// For a prompt's version and its activated scorers, the first of them on its scale. The answer never changes.
pub struct ScaleMatches(Cache<(PromptKey, i32, Vec<i32>), Option<i32>>);

impl Default for ScaleMatches {
    fn default() -> Self {
        Self(Cache::new(KEPT_MATCHES))
    }
}
