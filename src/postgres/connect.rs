//! Where the database is, and how connections to it are made.

use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgPool};

use super::Cluster;
use crate::settings::{DatabaseSettings, Settings};

/// Never plain `essaylens`, by which the database knows a replica of format 1 and refuses its writes.
const APPLICATION_NAME: &str = concat!("essaylens/", env!("CARGO_PKG_VERSION"));
const TRUSTED_IDLE: Duration = Duration::from_millis(250);

/// The database that the settings name, or else the private cluster, which runs for as long as it is kept.
pub async fn reach(settings: &Settings, may_share: bool) -> anyhow::Result<(PgConnectOptions, Option<Cluster>)> {
    let (options, cluster) = if settings.database.url.is_empty() {
        let cluster = Cluster::start(&settings.data_dir, &settings.database, may_share).await?;
        (cluster.options(), Some(cluster))
    } else {
        (parse_url(&settings.database.url)?, None)
    };
    Ok((options.application_name(APPLICATION_NAME).disable_statement_logging(), cluster))
}

fn parse_url(url: &str) -> anyhow::Result<PgConnectOptions> {
    let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
    url.parse().ok().filter(|_| is_postgres).context("DATABASE_URL is not a postgres:// URL")
}

pub fn pool(options: PgConnectOptions, settings: &DatabaseSettings) -> PgPool {
    PgPoolOptions::new()
        .max_connections(settings.connections)
        .acquire_timeout(settings.timeout())
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            // A ping costs a round trip, so a connection that was just in use is trusted.
            Box::pin(async move { Ok(about.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
        })
        .after_connect(|connection, _| {
            // A replica that freezes inside a transaction must not hold its locks for good.
            Box::pin(async move {
                sqlx::raw_sql("SET idle_in_transaction_session_timeout = '45s'").execute(connection).await.map(drop)
            })
        })
        .connect_lazy_with(options)
}
