//! Registering, reading and deleting prompts.

use super::{Error, Precondition, Priority, Result, Service};
use crate::store::{PromptEntry, StoredPrompt, Tenant};
use analysis::essay::PromptSpec;

impl Service {
    /// The prompt as now stored, and whether it is new.
    pub async fn put_prompt(
        &self,
        tenant: Tenant,
        id: &str,
        spec: &PromptSpec,
        precondition: &Precondition,
    ) -> Result<(StoredPrompt, bool)> {
        spec.check(&self.settings.limits)?;
        let check = |etag: Option<String>| precondition.check("prompt", etag.as_deref(), None);
        let (stored, is_new) = self.store.put_prompt(tenant, id, spec, check).await??;
        // Its first essay then need not wait for the sources to be analysed.
        self.prompt((stored.key, stored.version), Priority::Request).await?;
        self.catch_up_review(tenant).await?;
        Ok((stored, is_new))
    }

    pub async fn find_prompt(&self, tenant: Tenant, id: &str, version: Option<i32>) -> Result<StoredPrompt> {
        let missing = || {
            version.map_or_else(
                || Error::missing("id", "prompt", id),
                |version| Error::missing("version", &format!("version of a prompt `{id}`"), &version.to_string()),
            )
        };
        self.store.prompt(tenant, id, version).await?.ok_or_else(missing)
    }

    pub async fn list_prompts(&self, tenant: Tenant, after: &str, limit: usize) -> Result<Vec<PromptEntry>> {
        Ok(self.store.list_prompts(tenant, after, limit as i64).await?)
    }

    pub async fn delete_prompt(
        &self,
        tenant: Tenant,
        id: &str,
        cascade: bool,
        precondition: &Precondition,
    ) -> Result<()> {
        if precondition.is_given() {
            precondition.check("prompt", Some(&self.find_prompt(tenant, id, None).await?.etag), None)?;
        }
        match self.store.delete_prompt(tenant, id, cascade).await? {
            Some(true) => Ok(()),
            Some(false) => Err(Error::Conflict(format!(
                "the prompt `{id}` has essays; set `cascade` to true to delete them with it"
            ))),
            None => Err(Error::missing("id", "prompt", id)),
        }
    }
}
