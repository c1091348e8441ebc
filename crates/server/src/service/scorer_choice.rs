//! Which of a prompt's scorers an essay gets: the last activated one of the essay's own scale, or else the live one.
//! While none is live, a prompt may ask for the provisional one.

use std::sync::Arc;

use quick_cache::sync::Cache;

use super::{Result, Service};
use crate::store::{Choice, PromptKey};
use analysis::score::Scorer;
use analysis::subject::Prompt;

const KEPT_MATCHES: usize = 1024;

/// For a prompt's version and its activated scorers, the first of them on its scale. The answer never changes.
pub struct ScaleMatches(Cache<(PromptKey, i32, Vec<i32>), Option<i32>>);

impl Default for ScaleMatches {
    fn default() -> Self {
        Self(Cache::new(KEPT_MATCHES))
    }
}

impl Service {
    pub(super) async fn scorer_for(&self, choice: &Choice, prompt: &Prompt) -> Result<Option<Arc<Scorer>>> {
        let Some((key, live)) = choice.prompt.zip(choice.scorer) else {
            return Ok(choice.provisional_scores.then(|| Scorer::provisional(prompt)).flatten().map(Arc::new));
        };
        let question = (key, prompt.version, choice.activated.clone());
        let look_up = self.store.first_on_scale(key, prompt.version, &choice.activated);
        let on_scale = self.scale_matches.0.get_or_insert_async(&question, look_up).await?;
        Ok(Some(self.scorer((key, on_scale.unwrap_or(live))).await?))
    }
}
