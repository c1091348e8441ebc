//! The watch phrases that apply to an essay.

use std::sync::Arc;

use quick_cache::sync::Cache;

use analysis::essay::{Essay, PromptSpec};
use analysis::watch::Watch;

use super::Submissions;
use crate::platform::fairness::Priority;
use crate::platform::{Error, Result, Tenant};
use crate::prompts::PromptKey;

const KEPT: usize = 256;

/// The version of a tenant's list, and that of a prompt.
type Versions = (Tenant, i32, Option<(PromptKey, i32)>);

pub struct Watches(Cache<Versions, Arc<Watch>>);

impl Default for Watches {
    fn default() -> Self {
        Self(Cache::new(KEPT))
    }
}

impl Submissions {
    /// `None` if the tenant has no phrases.
    pub async fn current_watch(&self, tenant: Tenant, essay: &Essay) -> Result<Option<Arc<Watch>>> {
        let choice = self.choose(tenant, essay.prompt.as_deref(), None).await?;
        let Some(version) = choice.watch_version else { return Ok(None) };
        self.watch((tenant, version, choice.prompt.zip(essay.prompt_version)), essay, Priority::Background)
            .await
            .map(Some)
    }

    pub(super) async fn watch(&self, versions: Versions, essay: &Essay, priority: Priority) -> Result<Arc<Watch>> {
        let (tenant, _, prompt) = versions;
        let load = async {
            let phrases = self.tenants.tenant_settings(tenant).await?.watch_phrases;
            let spec = match prompt {
                Some((key, version)) => self.prompts.spec(key, version).await?,
                None => PromptSpec { sources: essay.sources.clone().unwrap_or_default(), ..PromptSpec::default() },
            };
            let prepare = move || Watch::new(&phrases, &spec);
            Ok::<_, Error>(Arc::new(self.workers.run(priority, prepare).await?))
        };
        if essay.sources.is_some() { load.await } else { self.watches.0.get_or_insert_async(&versions, load).await }
    }
}
