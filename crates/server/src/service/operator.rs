//! What an operator does from the command line, which needs the database and no models.

use std::sync::Arc;

use super::{Result, Service};
use crate::postgres::Cluster;
use crate::store::{KeyEntry, Scope, Store, Tenant};
use analysis::essay::check_name;
use files::settings::Settings;

pub struct Operator {
    settings: Settings,
    store: Store,
    _cluster: Option<Cluster>,
}

impl Operator {
    pub async fn open(settings: Settings) -> anyhow::Result<Self> {
        let (store, cluster) = Store::open(&settings, true).await?;
        Ok(Self { settings, store, _cluster: cluster })
    }

    pub fn service(&self) -> anyhow::Result<Arc<Service>> {
        Service::new(self.settings.clone(), self.store.clone())
    }

    /// Makes the tenant if it is new.
    pub async fn tenant(&self, name: &str) -> Result<Tenant> {
        check_name("--tenant", name)?;
        Ok(self.store.ensure_tenant(name).await?)
    }

    pub async fn create_key(&self, tenant: &str, scope: Scope, label: Option<&str>) -> Result<String> {
        Ok(self.store.create_key(self.tenant(tenant).await?, scope, label).await?)
    }

    pub async fn list_keys(&self, tenant: Option<&str>) -> Result<Vec<KeyEntry>> {
        Ok(self.store.list_keys(tenant).await?)
    }

    /// False if there is no such key.
    pub async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        Ok(self.store.revoke_key(id_or_key).await?)
    }

    /// Returns the role's password.
    pub async fn create_reporting_role(&self, tenant: &str, role: &str, means_only: bool) -> Result<String> {
        let tenant = self.tenant(tenant).await?;
        Ok(self.store.create_reporting_role(tenant, role, self.settings.server.smallest_cell, means_only).await?)
    }
}
