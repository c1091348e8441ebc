//! Prompts, scorers and models, ready for use. A version's content never changes, so it is kept in memory, within a bound.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::gently::{LONG_TEXT, gently_if};
use super::models::split_version;
use super::{Error, Priority, Result, Service};
use crate::store::{PromptKey, Tenant};
use analysis::first_language::Model;
use analysis::score::{Scorer, ScorerFile};
use analysis::sources::Models;
use analysis::subject::Prompt;
use files::settings::ServerSettings;
use learn::learners::OpenError;

/// An open model takes about this many times the size of its file.
const MEMORY_PER_FILE_BYTE: u64 = 2;
const WARMED_PROMPTS: i64 = 1000;
const OVERSIZED_IDLE: Duration = Duration::from_secs(300);

pub struct Caches {
    prompts: Bounded<(PromptKey, i32), Prompt>,
    oversized: Mutex<Option<Oversized>>,
    scorers: Bounded<(PromptKey, i32), Scorer>,
    models: Bounded<(Tenant, String, String), Model>,
}

impl Caches {
    pub fn new(settings: &ServerSettings) -> Self {
        Self {
            prompts: bounded(settings.prompt_cache_megabytes),
            oversized: Mutex::default(),
            scorers: bounded(settings.model_cache_megabytes / 2),
            models: bounded(settings.model_cache_megabytes / 2),
        }
    }

    fn oversized(&self) -> MutexGuard<'_, Option<Oversized>> {
        self.oversized.lock().expect("no holder panics")
    }
}

/// The last prompt that would have crowded the others out of the cache. It is kept beside them while it is in use.
struct Oversized {
    version: (PromptKey, i32),
    prompt: Arc<Prompt>,
    used: Instant,
}

#[derive(Clone)]
struct BySize;

impl<K, T> Weighter<K, (T, u64)> for BySize {
    fn weight(&self, _: &K, (_, bytes): &(T, u64)) -> u64 {
        *bytes
    }
}

type Bounded<K, T> = Cache<K, (Arc<T>, u64), BySize>;

/// With few estimated items the cache has one shard, so that a single entry may take most of the bound.
fn bounded<K: Eq + std::hash::Hash, T>(megabytes: u64) -> Bounded<K, T> {
    Cache::with_weighter(32, megabytes << 20, BySize)
}

impl Service {
    pub(super) async fn prompt(&self, (key, version): (PromptKey, i32), priority: Priority) -> Result<Arc<Prompt>> {
        if let Some(kept) = self.caches.oversized().as_mut().filter(|kept| kept.version == (key, version)) {
            kept.used = Instant::now();
            return Ok(kept.prompt.clone());
        }
        let load = async {
            let spec = self.store.prompt_spec(key, version).await?;
            let is_long = spec.sources.iter().map(|source| source.text.len()).sum::<usize>() > LONG_TEXT;
            let prepare = move || gently_if(is_long, || Prompt::prepare(&spec, version, Models::bundled()));
            let prompt = self.workers.run(priority, prepare).await?;
            let bytes = prompt.bytes() as u64;
            let prompt = Arc::new(prompt);
            if bytes > self.caches.prompts.capacity() / 4 * 3 {
                let kept = Oversized { version: (key, version), prompt: prompt.clone(), used: Instant::now() };
                *self.caches.oversized() = Some(kept);
                // The cache hands what outweighs it to those who wait, and does not keep it.
                return Ok((prompt, self.caches.prompts.capacity() + 1));
            }
            Ok::<_, Error>((prompt, bytes))
        };
        Ok(self.caches.prompts.get_or_insert_async(&(key, version), load).await?.0)
    }

    /// Analyses the newest prompts, for as long as there is room. It runs beside requests, so start-up does not wait.
    pub async fn warm_prompts(&self) {
        for version in self.store.recent_prompts(WARMED_PROMPTS).await.unwrap_or_default() {
            if self.prompt_cache_bytes() > self.caches.prompts.capacity() / 2
                || self.prompt(version, Priority::Background).await.is_err()
            {
                break;
            }
        }
    }

    pub fn prompt_cache_bytes(&self) -> u64 {
        let oversized = self.caches.oversized().as_ref().map_or(0, |kept| kept.prompt.bytes());
        self.caches.prompts.weight() + oversized as u64
    }

    pub fn drop_idle_prompt(&self) {
        self.caches.oversized().take_if(|kept| kept.used.elapsed() > OVERSIZED_IDLE);
    }

    pub(super) async fn scorer(&self, (prompt, version): (PromptKey, i32)) -> Result<Arc<Scorer>> {
        let load = async {
            let file = self.store.scorer_file(prompt, version).await?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let opened = self.workers.run(Priority::Request, move || ScorerFile::read(&file)).await?;
            let file = opened.map_err(|error| unopened("a stored scorer", error))?;
            let mut scorer =
                file.0.into_values().next().ok_or_else(|| Error::Internal("a stored scorer is empty".to_owned()))?;
            scorer.version = version;
            self.equip(&mut scorer).await?;
            Ok::<_, Error>((Arc::new(scorer), bytes))
        };
        Ok(self.caches.scorers.get_or_insert_async(&(prompt, version), load).await?.0)
    }

    pub(super) async fn model(
        &self,
        tenant: Tenant,
        model: &str,
        stored_version: Option<String>,
    ) -> Result<Arc<Model>> {
        let (name, wanted_version) = split_version(model);
        let missing = || Error::missing("model", "model", model);
        let Some(version) = stored_version else {
            let shared = self.shared_models.get(name).map(|shared| shared.model.clone());
            return shared
                .filter(|model| wanted_version.is_none_or(|version| version == model.version))
                .ok_or_else(missing);
        };
        let load = async {
            let file = self.store.model_file(tenant, name, &version).await?.ok_or_else(missing)?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let name = name.to_owned();
            let opened = self.workers.run(Priority::Request, move || Model::read(&name, &file)).await?;
            Ok::<_, Error>((Arc::new(opened.map_err(|error| unopened("a stored model", error))?), bytes))
        };
        Ok(self.caches.models.get_or_insert_async(&(tenant, name.to_owned(), version.clone()), load).await?.0)
    }
}

fn unopened(what: &'static str, error: OpenError) -> Error {
    match error {
        OpenError::Foreign(_) | OpenError::Damaged(_) => Error::Internal(format!("{what} {error}")),
        _ => Error::NeedsLaterRelease(what),
    }
}
