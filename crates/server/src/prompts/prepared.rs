//! Prompts, analysed and ready for use. A version never changes, so it is kept in memory, within a bound.

use std::sync::{Arc, MutexGuard};
use std::time::{Duration, Instant};

use analysis::essay::{Invalid, KeyPoint, PromptSpec};
use analysis::key_points::suggest_key_points;
use analysis::sources::Models;
use analysis::subject::Prompt;

use super::Prompts;
use super::versions::PromptKey;
use crate::platform::fairness::Priority;
use crate::platform::{Error, LONG_TEXT, Result, gently_if};

const WARMED_PROMPTS: i64 = 1000;
const OVERSIZED_IDLE: Duration = Duration::from_secs(300);

/// The last prompt that would have crowded the others out of the cache. It is kept beside them while it is in use.
pub struct Oversized {
    version: (PromptKey, i32),
    prompt: Arc<Prompt>,
    used: Instant,
}

impl Prompts {
    fn oversized(&self) -> MutexGuard<'_, Option<Oversized>> {
        self.oversized.lock().expect("no holder panics")
    }

    /// For analysing essays. Without the encoder those of a prompt with key points are put off.
    pub async fn equipped(&self, version: (PromptKey, i32), priority: Priority) -> Result<Arc<Prompt>> {
        let prompt = self.prepared(version, priority).await?;
        if prompt.lacks_encoder() {
            prompt.use_encoder(self.encoder.get(Error::Unavailable).await?);
        }
        Ok(prompt)
    }

    pub async fn prepared(&self, (key, version): (PromptKey, i32), priority: Priority) -> Result<Arc<Prompt>> {
        if let Some(kept) = self.oversized().as_mut().filter(|kept| kept.version == (key, version)) {
            kept.used = Instant::now();
            return Ok(kept.prompt.clone());
        }
        let load = async {
            let spec = self.spec(key, version).await?;
            if !spec.key_points.is_empty() {
                self.encoder.fetch_ahead();
            }
            let is_long = spec.sources.iter().map(|source| source.text.len()).sum::<usize>() > LONG_TEXT;
            let prepare = move || gently_if(is_long, || Prompt::prepare(&spec, version, Models::bundled()));
            let prompt = self.workers.run(priority, prepare).await?;
            let bytes = prompt.bytes() as u64;
            let prompt = Arc::new(prompt);
            if bytes > self.cache.capacity() / 4 * 3 {
                let kept = Oversized { version: (key, version), prompt: prompt.clone(), used: Instant::now() };
                *self.oversized() = Some(kept);
                // The cache hands what outweighs it to those who wait, and does not keep it.
                return Ok((prompt, self.cache.capacity() + 1));
            }
            Ok::<_, Error>((prompt, bytes))
        };
        Ok(self.cache.get_or_insert_async(&(key, version), load).await?.0)
    }

    /// Analyses the newest prompts, for as long as there is room. It runs beside requests, so start-up does not wait.
    pub async fn warm_prompts(&self) {
        if self.any_has_key_points().await.unwrap_or(false) {
            // A failure is logged, and told to the first caller who needs it.
            _ = self.encoder.get(Error::Unavailable).await;
        }
        for version in self.recent_prompts(WARMED_PROMPTS).await.unwrap_or_default() {
            if self.prompt_cache_bytes() > self.cache.capacity() / 2
                || self.prepared(version, Priority::Background).await.is_err()
            {
                break;
            }
        }
    }

    async fn any_has_key_points(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT FROM prompts JOIN prompt_versions ON (prompt, prompt_versions.version) = (key, prompts.version)
            WHERE spec -> 'key_points' -> 0 IS NOT NULL)";
        Ok(sqlx::query_scalar(sql).fetch_one(&self.db.pool()).await?)
    }

    pub fn prompt_cache_bytes(&self) -> u64 {
        let oversized = self.oversized().as_ref().map_or(0, |kept| kept.prompt.bytes());
        self.cache.weight() + oversized as u64
    }

    pub fn drop_idle_prompt(&self) {
        self.oversized().take_if(|kept| kept.used.elapsed() > OVERSIZED_IDLE);
    }

    /// The prompt need not be stored, so that an editor can ask before it saves.
    pub(super) async fn suggest_key_points(&self, spec: PromptSpec, count: usize) -> Result<Vec<KeyPoint>> {
        let limits = &self.settings.limits;
        spec.check(limits)?;
        if spec.sources.is_empty() {
            return Err(Invalid::new("sources", "is empty, and points are suggested from the sources").into());
        }
        if !(1..=limits.key_points).contains(&count) {
            let cause = format!("must lie between 1 and {} (limits.key_points)", limits.key_points);
            return Err(Invalid::new("count", cause).into());
        }
        let suggest = move || suggest_key_points(&spec, Prompt::new(&spec, 0).sources.as_ref(), count);
        self.workers.run(Priority::Request, suggest).await
    }
}
