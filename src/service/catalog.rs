//! The prompts, models and scorers that an essay is analysed with. Which ones apply is for the database to say;
//! their content never changes, so it is kept in memory, within a bound.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context as _, anyhow, ensure};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::{Error, Priority, Result, Service};
use crate::analyses::Task;
use crate::analyses::first_language::Model;
use crate::analyses::score::{Scorer, ScorerFile};
use crate::engine::{Evidence, Findings};
use crate::essay::{Essay, Invalid, PromptSpec};
use crate::language::Format;
use crate::learn::OpenError;
use crate::matching::{Models, Prompt};
use crate::settings::Settings;
use crate::store::{Choice, ModelEntry, PromptKey, Tenant};

/// An open model takes about this many times the size of its file.
const MEMORY_PER_FILE_BYTE: u64 = 2;
const WARMED_PROMPTS: i64 = 1000;
const RECENT_CHOICES: usize = 1024;
const RECENT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Analyses {
    All,
    Similarity,
    NativeLanguage,
}

/// A [`Task`] that owns its parts, so that it can go to another thread.
#[derive(Clone)]
pub struct Context {
    pub prompt: Option<Arc<Prompt>>,
    pub similarity: bool,
    pub model: Option<Arc<Model>>,
    pub scorer: Option<Arc<Scorer>>,
}

impl Context {
    pub fn task(&self) -> Task<'_> {
        Task {
            prompt: self.prompt.as_deref(),
            similarity: self.similarity,
            model: self.model.as_deref(),
            scorer: self.scorer.as_deref(),
            ..Task::default()
        }
    }

    pub fn analyse(&self, text: &str, format: Option<Format>) -> (Findings, Evidence) {
        let (findings, evidence) = self.task().analyse(text, format.unwrap_or_default());
        metrics::counter!("essaylens_essays_analysed_total").increment(1);
        for code in findings.advisories.codes() {
            metrics::counter!("essaylens_advisories_total", "code" => code).increment(1);
        }
        (findings, evidence)
    }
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

pub struct Catalog {
    /// The bundled model and those in the models folder, which every tenant may use.
    shared: BTreeMap<String, (Arc<Model>, Option<std::path::PathBuf>)>,
    prompts: Bounded<(PromptKey, i32), Prompt>,
    scorers: Bounded<(PromptKey, i32), Scorer>,
    models: Bounded<(Tenant, String, String), Model>,
    choices: Cache<Question, (Arc<Choice>, Instant)>,
}

/// The tenant, the prompt and the model that an essay names.
type Question = (Tenant, Option<String>, Option<String>);

fn question(tenant: Tenant, essay: &Essay) -> Question {
    (tenant, essay.prompt.clone(), essay.model.clone())
}

impl Catalog {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let mut shared = BTreeMap::from([(Model::BUNDLED_NAME.to_owned(), (Model::bundled(), None))]);
        let is_named = !settings.models_dir.as_os_str().is_empty();
        let folder = if is_named { settings.models_dir.clone() } else { settings.data_dir.join("models") };
        if is_named || folder.is_dir() {
            for entry in std::fs::read_dir(&folder)
                .with_context(|| format!("cannot read the models folder {}", folder.display()))?
            {
                let path = entry?.path();
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                if path.is_file() && !name.starts_with('.') {
                    let file = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
                    match Model::read(&name, &file) {
                        Err(OpenError::Foreign(_)) if path.extension().is_none_or(|extension| extension != "nli") => {
                            tracing::warn!(file = %path.display(), "skipped a file that is no native-language model");
                        }
                        opened => {
                            let model = Arc::new(opened.map_err(|error| anyhow!("{} {error}", path.display()))?);
                            ensure!(
                                shared.insert(name, (model, Some(path.clone()))).is_none(),
                                "{} has the name of another model",
                                path.display()
                            );
                        }
                    }
                }
            }
        }
        let prompts = settings.server.prompt_cache_megabytes;
        let models = settings.server.model_cache_megabytes;
        Ok(Self {
            shared,
            prompts: bounded(prompts),
            scorers: bounded(models / 2),
            models: bounded(models / 2),
            choices: Cache::new(RECENT_CHOICES),
        })
    }
}

fn split_version(model: &str) -> (&str, Option<&str>) {
    model.split_once('@').map_or((model, None), |(name, version)| (name, Some(version)))
}

impl Service {
    /// What applies to this essay now.
    pub(super) async fn context(
        &self,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
        priority: Priority,
    ) -> Result<Context> {
        let choice = Arc::new(self.store.choose(tenant, essay.prompt.as_deref(), essay.model.as_deref()).await?);
        self.catalog.choices.insert(question(tenant, essay), (choice.clone(), Instant::now()));
        self.context_of(&choice, tenant, essay, analyses, priority).await
    }

    /// What applied to such an essay a moment ago. A result that rests on it counts only once the database confirms it.
    pub(super) async fn recent_context(
        &self,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
    ) -> Option<(Context, Arc<Choice>)> {
        // Inline sources would be analysed twice whenever the insert is refused.
        if essay.sources.is_some() {
            return None;
        }
        let (choice, _) =
            self.catalog.choices.get(&question(tenant, essay)).filter(|(_, since)| since.elapsed() < RECENT)?;
        Some((self.context_of(&choice, tenant, essay, analyses, Priority::Request).await.ok()?, choice))
    }

    async fn context_of(
        &self,
        choice: &Choice,
        tenant: Tenant,
        essay: &Essay,
        analyses: Analyses,
        priority: Priority,
    ) -> Result<Context> {
        let prompt = match (pinned_version(choice, essay)?, &essay.sources) {
            (Some(version), _) => Some(self.prompt(version, priority).await?),
            (None, Some(sources)) => {
                let spec = PromptSpec { sources: sources.clone(), ..PromptSpec::default() };
                spec.check(&self.settings.limits)?;
                Some(Arc::new(self.workers.run(priority, move || Prompt::prepare(&spec, 0, Models::bundled())).await?))
            }
            (None, None) => None,
        };
        let model = match (analyses, self.settings.server.native_language && choice.native_language) {
            (Analyses::NativeLanguage, false) => return Err(Error::LanguageDisabled),
            (Analyses::Similarity, _) | (_, false) => None,
            _ => Some(
                self.model(
                    tenant,
                    choice.model.as_deref().unwrap_or(Model::BUNDLED_NAME),
                    choice.model_version.clone(),
                )
                .await?,
            ),
        };
        let scorer = match choice.prompt.zip(choice.scorer).filter(|_| analyses == Analyses::All) {
            Some(version) => Some(self.scorer(version).await?),
            None => None,
        };
        Ok(Context { prompt, similarity: analyses != Analyses::NativeLanguage, model, scorer })
    }

    pub async fn prompt(&self, (key, version): (PromptKey, i32), priority: Priority) -> Result<Arc<Prompt>> {
        let load = async {
            let spec = self.store.prompt_spec(key, version).await?;
            let prompt = self.workers.run(priority, move || Prompt::prepare(&spec, version, Models::bundled())).await?;
            let bytes = prompt.bytes() as u64;
            Ok::<_, Error>((Arc::new(prompt), bytes))
        };
        Ok(self.catalog.prompts.get_or_insert_async(&(key, version), load).await?.0)
    }

    /// Analyses the newest prompts, for as long as there is room. It runs beside requests, so start-up does not wait.
    pub(super) async fn warm_prompts(&self) {
        for version in self.store.recent_prompts(WARMED_PROMPTS).await.unwrap_or_default() {
            if self.catalog.prompts.weight() > self.catalog.prompts.capacity() / 2
                || self.prompt(version, Priority::Background).await.is_err()
            {
                break;
            }
        }
    }

    pub fn prompt_cache_bytes(&self) -> u64 {
        self.catalog.prompts.weight()
    }

    async fn scorer(&self, (prompt, version): (PromptKey, i32)) -> Result<Arc<Scorer>> {
        let load = async {
            let file = self.store.scorer_file(prompt, version).await?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let opened = self.workers.run(Priority::Request, move || ScorerFile::read(&file)).await?;
            let file = opened.map_err(|error| Error::Internal(format!("a stored scorer {error}")))?;
            let mut scorer =
                file.0.into_values().next().ok_or_else(|| Error::Internal("a stored scorer is empty".to_owned()))?;
            scorer.version = version;
            Ok::<_, Error>((Arc::new(scorer), bytes))
        };
        Ok(self.catalog.scorers.get_or_insert_async(&(prompt, version), load).await?.0)
    }

    async fn model(&self, tenant: Tenant, model: &str, stored_version: Option<String>) -> Result<Arc<Model>> {
        let (name, wanted_version) = split_version(model);
        let missing = || Error::missing("model", "model", model);
        let Some(version) = stored_version else {
            let shared = self.catalog.shared.get(name).map(|(model, _)| model.clone());
            return shared
                .filter(|model| wanted_version.is_none_or(|version| version == model.version))
                .ok_or_else(missing);
        };
        let load = async {
            let file = self.store.model_file(tenant, name, &version).await?.ok_or_else(missing)?;
            let bytes = MEMORY_PER_FILE_BYTE * file.len() as u64;
            let name = name.to_owned();
            let opened = self.workers.run(Priority::Request, move || Model::read(&name, &file)).await?;
            Ok::<_, Error>((
                Arc::new(opened.map_err(|error| Error::Internal(format!("a stored model {error}")))?),
                bytes,
            ))
        };
        Ok(self.catalog.models.get_or_insert_async(&(tenant, name.to_owned(), version.clone()), load).await?.0)
    }

    /// The shared models and the tenant's own, or those of one name with its newest version first.
    pub async fn models(&self, tenant: Tenant, name: Option<&str>) -> Result<Vec<ModelEntry>> {
        let shared = self
            .catalog
            .shared
            .values()
            .map(|(model, _)| model)
            .filter(|model| name.is_none_or(|name| name == model.name));
        let entry = |model: &Arc<Model>| ModelEntry {
            name: model.name.clone(),
            version: model.version.clone(),
            card: model.card.clone(),
            created_at: None,
        };
        Ok(self.store.models(tenant, name).await?.into_iter().chain(shared.map(entry)).collect())
    }

    /// `model` is a name, or name@version.
    pub async fn find_model(&self, tenant: Tenant, model: &str) -> Result<ModelEntry> {
        let (name, version) = split_version(model);
        let found = self
            .models(tenant, Some(name))
            .await?
            .into_iter()
            .find(|entry| version.is_none_or(|version| version == entry.version));
        found.ok_or_else(|| Error::missing("name", "model", model))
    }

    pub async fn model_file(&self, tenant: Tenant, model: &ModelEntry) -> Result<Vec<u8>> {
        match (self.store.model_file(tenant, &model.name, &model.version).await?, self.catalog.shared.get(&model.name))
        {
            (Some(file), _) => Ok(file),
            (None, Some((_, None))) => Ok(Model::BUNDLED_FILE.to_vec()),
            (None, Some((_, Some(path)))) => tokio::fs::read(path)
                .await
                .map_err(|error| Error::Internal(format!("cannot read {}: {error}", path.display()))),
            (None, None) => Err(Error::missing("name", "model", &model.name)),
        }
    }

    pub async fn delete_model(&self, tenant: Tenant, model: &str) -> Result<()> {
        let (name, version) = split_version(model);
        if !self.store.delete_model(tenant, name, version).await? {
            self.find_model(tenant, model).await?;
            return Err(Error::Conflict(format!("`name` is `{name}`, a model that all tenants share")));
        }
        Ok(())
    }

    pub fn check_model_name(&self, name: &str) -> Result<()> {
        if !(1..=64).contains(&name.len())
            || name.starts_with('.')
            || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        {
            return Err(Invalid::new("name", "must be 1 to 64 letters, digits, dots, hyphens and underscores").into());
        }
        if self.catalog.shared.contains_key(name) {
            return Err(Error::Conflict(format!("`name` is `{name}`, which a model that all tenants share has")));
        }
        Ok(())
    }
}

fn pinned_version(choice: &Choice, essay: &Essay) -> Result<Option<(PromptKey, i32)>> {
    let Some(id) = &essay.prompt else { return Ok(None) };
    let (key, latest) =
        choice.prompt.zip(choice.latest_version).ok_or_else(|| Error::missing("prompt", "prompt", id))?;
    let version = essay.prompt_version.unwrap_or(latest);
    if !(1..=latest).contains(&version) {
        return Err(Error::missing("prompt_version", "version of that prompt", &version.to_string()));
    }
    Ok(Some((key, version)))
}
