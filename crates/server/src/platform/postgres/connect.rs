//! Where the database is, and how connections to it are made.

use anyhow::Context;
use reqwest::Url;
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;

use super::{Cluster, security, trust, tunnel};
use files::settings::Settings;

/// The database knows replicas of earlier formats by their names, and refuses their writes.
const APPLICATION_NAME: &str = concat!("essaylens/", env!("CARGO_PKG_VERSION"), "+format-3");

/// The database that the settings name, or else the private cluster, which runs for as long as it is kept.
pub async fn reach(settings: &Settings, may_share: bool) -> anyhow::Result<(PgConnectOptions, Option<Cluster>)> {
    let (options, cluster) = if settings.database.url.is_empty() {
        let cluster = Cluster::start(&settings.data_dir, &settings.database, may_share).await?;
        (cluster.options(), Some(cluster))
    } else {
        (outside(&settings.database.url).await.context("cannot use DATABASE_URL")?, None)
    };
    // PgBouncer refuses this parameter, and since version 12 Postgres needs none to write floats exactly.
    let options = options.extra_float_digits(None);
    Ok((options.application_name(APPLICATION_NAME).disable_statement_logging(), cluster))
}

async fn outside(url: &str) -> anyhow::Result<PgConnectOptions> {
    const UNREADABLE: &str = "it is not a postgres:// URL with one host";
    let url = Url::parse(url).ok().filter(|url| ["postgres", "postgresql"].contains(&url.scheme()));
    let url = url.context(UNREADABLE)?;
    let verification = security::read(&url)?;
    let options = PgConnectOptions::from_url(&url).ok().context(UNREADABLE)?;
    // As in libpq, a local socket has no TLS.
    let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
    let Some(verification) = verification.filter(|_| !is_local) else { return Ok(options) };
    let address = security::parameter(&url, &["hostaddr"], "PGHOSTADDR");
    tunnel::open(options, address, trust::client_config(&verification)?).await
}
