//! What an operator does from the command line.

use std::sync::Arc;

use analysis::essay::check_name;
use files::settings::Settings;

use crate::app::App;
use crate::platform::database::Database;
use crate::platform::postgres::Cluster;
use crate::platform::{Result, Scope, Tenant};
use crate::tenants::KeyEntry;

pub struct Operator {
    app: Arc<App>,
    _cluster: Option<Cluster>,
}

impl Operator {
    pub async fn open(settings: Settings) -> anyhow::Result<Self> {
        let (db, cluster) = Database::open(&settings, true).await?;
        Ok(Self { app: App::new(settings, db)?, _cluster: cluster })
    }

    /// Returns the sample prompt's id.
    pub async fn add_samples(&self, tenant: &str) -> Result<&'static str> {
        self.app.samples.add_samples(self.tenant(tenant).await?).await
    }

    pub async fn remove_samples(&self, tenant: &str) -> Result<()> {
        self.app.samples.remove_samples(self.tenant(tenant).await?).await
    }

    /// Makes the tenant if it is new.
    async fn tenant(&self, name: &str) -> Result<Tenant> {
        check_name("--tenant", name)?;
        self.app.tenants.ensure_tenant(name).await
    }

    /// Without a tenant, an operator's key.
    pub async fn create_key(&self, tenant: Option<&str>, scope: Scope, label: Option<&str>) -> Result<String> {
        let tenant = match tenant {
            Some(name) => Some(self.tenant(name).await?),
            None => None,
        };
        Ok(self.app.tenants.create_key(tenant.map(|tenant| (tenant, scope)), label).await?.1)
    }

    pub async fn list_keys(&self, tenant: Option<&str>) -> Result<Vec<KeyEntry>> {
        self.app.tenants.list_keys(tenant).await
    }

    /// False if there is no such key.
    pub async fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        self.app.tenants.revoke_key(id_or_key).await
    }

    /// Returns the role's password.
    pub async fn create_reporting_role(&self, tenant: &str, role: &str, means_only: bool) -> Result<String> {
        let tenant = self.tenant(tenant).await?;
        self.app
            .tenants
            .create_reporting_role(tenant, role, self.app.platform.settings.server.smallest_cell, means_only)
            .await
    }
}
