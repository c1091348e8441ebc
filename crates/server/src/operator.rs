//! What an operator does from the command line. Each call blocks: a future that the caller awaited would be compiled,
//! with all that it calls, in the caller's crate as well.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::runtime::Runtime;

use analysis::essay::check_name;
use files::settings::Settings;

use crate::app::App;
use crate::platform::database::Database;
use crate::platform::postgres::{Cluster, choose_tls_provider};
use crate::platform::{Download, Result, Scope, Tenant};
use crate::run::{runtime, stop_on_signal};
use crate::tenants::KeyEntry;

const PATIENCE_FOR_HEALTH: Duration = Duration::from_secs(5);

pub struct Operator {
    app: Arc<App>,
    _cluster: Option<Cluster>,
    runtime: Runtime,
}

impl Operator {
    pub fn open(settings: Settings) -> anyhow::Result<Self> {
        let runtime = runtime(1)?;
        let (db, cluster) = runtime.block_on(Database::open(&settings, true))?;
        let app = runtime.block_on(async { App::new(settings, db) })?;
        Ok(Self { app, _cluster: cluster, runtime })
    }

    /// Returns the sample prompt's id.
    pub fn add_samples(&self, tenant: &str) -> Result<&'static str> {
        self.runtime.block_on(self.app.samples.add_samples(self.tenant(tenant)?))
    }

    pub fn remove_samples(&self, tenant: &str) -> Result<()> {
        self.runtime.block_on(self.app.samples.remove_samples(self.tenant(tenant)?))
    }

    /// Makes the tenant if it is new.
    fn tenant(&self, name: &str) -> Result<Tenant> {
        check_name("--tenant", name)?;
        self.runtime.block_on(self.app.tenants.ensure_tenant(name))
    }

    /// Without a tenant, an operator's key.
    pub fn create_key(&self, tenant: Option<&str>, scope: Scope, label: Option<&str>) -> Result<String> {
        let tenant = tenant.map(|name| self.tenant(name)).transpose()?;
        Ok(self.runtime.block_on(self.app.tenants.create_key(tenant.map(|tenant| (tenant, scope)), label))?.1)
    }

    pub fn list_keys(&self, tenant: Option<&str>) -> Result<Vec<KeyEntry>> {
        self.runtime.block_on(self.app.tenants.list_keys(tenant))
    }

    /// False if there is no such key.
    pub fn revoke_key(&self, id_or_key: &str) -> Result<bool> {
        self.runtime.block_on(self.app.tenants.revoke_key(id_or_key))
    }

    /// Returns the role's password.
    pub fn create_reporting_role(&self, tenant: &str, role: &str, means_only: bool) -> Result<String> {
        let (tenant, smallest_cell) = (self.tenant(tenant)?, self.app.platform.settings.server.smallest_cell);
        self.runtime.block_on(self.app.tenants.create_reporting_role(tenant, role, smallest_cell, means_only))
    }
}

/// Tells the private database's URL and, if this started it, keeps it running until a signal comes.
pub fn hold_database(settings: &Settings, tell: &dyn Fn(&str) -> anyhow::Result<()>) -> anyhow::Result<()> {
    runtime(1)?.block_on(async {
        let stopping = stop_on_signal()?;
        let cluster = Cluster::start(&settings.data_dir, &settings.database, true).await?;
        tell(&cluster.url())?;
        if cluster.is_ours() {
            stopping.cancelled().await;
        }
        Ok(())
    })
}

/// Asks the service that these settings would start.
pub fn check_health(settings: &Settings) -> anyhow::Result<()> {
    choose_tls_provider();
    let address = settings.listen.replace("0.0.0.0:", "127.0.0.1:").replace("[::]:", "[::1]:");
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE_FOR_HEALTH).build()?;
    let answer = runtime(1)?.block_on(async { client.get(format!("http://{address}/health/ready")).send().await })?;
    answer.error_for_status().context("the service is not ready").map(drop)
}

pub fn download_encoder(download: &Download) -> anyhow::Result<()> {
    runtime(1)?.block_on(download.run())
}
