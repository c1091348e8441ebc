//! Whose a key is, and a tenant's settings.

use serde_json::{Map, Value};

use super::{Result, Service};
use crate::store::{KeyHolder, Tenant, TenantSettings};
use analysis::essay::Invalid;

impl Service {
    /// Without a key, that is the tenant `default` for as long as no key has ever been made.
    pub async fn identify(&self, key: Option<&str>) -> Result<Option<KeyHolder>> {
        Ok(self.store.identify(key).await?)
    }

    pub async fn tenant_settings(&self, tenant: Tenant) -> Result<TenantSettings> {
        Ok(self.store.tenant_settings(tenant).await?)
    }

    pub async fn patch_tenant(&self, tenant: Tenant, patch: Map<String, Value>) -> Result<TenantSettings> {
        let change = |before: TenantSettings| {
            let mut fields = serde_json::json!(before);
            // Not a merge, which would let a misspelled field pass when its value is null.
            for (field, value) in patch {
                fields[field] = value;
            }
            let settings: TenantSettings =
                serde_path_to_error::deserialize(fields).map_err(|error| Invalid::from_serde(&error, "body"))?;
            settings.check().map(|()| settings)
        };
        let settings = self.store.change_tenant_settings(tenant, change).await??;
        self.retention_changed.notify_one();
        Ok(settings)
    }

    pub async fn until_retention_changes(&self) {
        self.retention_changed.notified().await;
    }
}
