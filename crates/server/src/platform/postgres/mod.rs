//! How Postgres is reached, and how a private cluster is run in the data folder.
//! That one listens only on a socket in a folder that others cannot enter.

mod connect;
mod pool;
mod programs;
mod sandbox;
mod security;
mod staging;
mod supervisor;
mod trust;
mod tunnel;
mod writeback;

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, PgConnection};

pub use connect::reach;
pub use pool::{BEGIN, Pool, Transaction, is_behind_pooler};
pub use programs::choose_tls_provider;
use programs::{lacks_time_zones, with_remedy};
use sandbox::{Home, Sandbox};
use supervisor::Supervisor;

use files::settings::DatabaseSettings;

const USER: &str = "essaylens";
/// The database that `initdb` makes, which is all that a private cluster needs.
const DATABASE: &str = "postgres";
/// Recovery after a crash replays the log, which can take this long.
const START_LIMIT: Duration = Duration::from_secs(300);

/// Stops Postgres when dropped, if it started it.
pub struct Cluster {
    supervisor: Option<Supervisor>,
    home: Home,
    _lock: File,
}

impl Cluster {
    /// If another process runs the cluster already, `may_share` uses that one.
    pub async fn start(data_dir: &Path, settings: &DatabaseSettings, may_share: bool) -> anyhow::Result<Self> {
        let shown = data_dir.display();
        // Root's Postgres runs as another user, who must pass through this folder but need not list it.
        let folder =
            fs::DirBuilder::new().recursive(true).mode(if sandbox::is_root() { 0o711 } else { 0o700 }).create(data_dir);
        let data_dir = folder
            .and_then(|()| data_dir.canonicalize())
            .with_context(|| format!("cannot use the data folder {shown}"))?;
        let lock =
            File::create(data_dir.join("lock")).with_context(|| format!("cannot write in the data folder {shown}"))?;
        let home = Home::open(data_dir.join("postgres"))?;
        let waiting_since = Instant::now();
        while lock.try_lock().is_err() {
            if may_share && PgConnection::connect_with(&options(&home)).await.is_ok() {
                return Ok(Self { supervisor: None, home, _lock: lock });
            }
            ensure!(
                waiting_since.elapsed() < Duration::from_secs(if may_share { 30 } else { 3 }),
                "another essaylens is using the data folder {shown}; choose another with --data-dir, or give replicas one DATABASE_URL"
            );
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let major =
            fs::read_to_string(home.path.join("data/PG_VERSION")).ok().and_then(|version| version.trim().parse().ok());
        let programs = programs::find(&data_dir, settings, major).await?;
        let is_downloaded = programs.starts_with(&data_dir);
        let sandbox = Sandbox::new(programs, is_downloaded, &home)?;
        if !home.path.join("data").exists() {
            initialise(&sandbox, &home)?;
        }
        supervisor::stop_orphan(&home);
        let supervisor = Supervisor::start(sandbox, home.path.clone());
        loop {
            match PgConnection::connect_with(&options(&home)).await {
                Ok(connection) => break connection.close().await?,
                Err(error)
                    if supervisor.has_given_up()
                        || waiting_since.elapsed() > START_LIMIT
                        || lacks_time_zones(&error.to_string()) =>
                {
                    let complaint = format!("({error}); its log ends:\n{}", supervisor::log_tail(&home.path));
                    bail!("Postgres did not start {}", with_remedy(&complaint));
                }
                Err(_) => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
        Ok(Self { supervisor: Some(supervisor), home, _lock: lock })
    }

    /// False if another process runs it.
    pub fn is_ours(&self) -> bool {
        self.supervisor.is_some()
    }

    pub fn options(&self) -> PgConnectOptions {
        options(&self.home)
    }

    /// For other programs of the same user, such as `pg_dump`.
    pub fn url(&self) -> String {
        // A handle means nothing to another process, but Postgres's working folder leads to the same place.
        let roundabout = supervisor::last_pid(&self.home.path).filter(|_| self.home.socket_folder() != self.home.path);
        let host = roundabout
            .map_or_else(|| self.home.path.to_string_lossy().into_owned(), |pid| format!("/proc/{pid}/cwd/.."));
        format!(
            "postgres:///{DATABASE}?user={USER}&port=5432&host={}",
            percent_encoding::utf8_percent_encode(&host, percent_encoding::NON_ALPHANUMERIC)
        )
    }
}

/// Spelled out in full, so that no PG* variable can lead elsewhere.
fn options(home: &Home) -> PgConnectOptions {
    let plain = PgConnectOptions::new_without_pgpass().ssl_mode(sqlx::postgres::PgSslMode::Disable);
    plain.socket(home.socket_folder()).port(5432).username(USER).database(DATABASE)
}

/// Under another name at first, so that an interrupted `initdb` leaves nothing that looks like a cluster.
fn initialise(sandbox: &Sandbox, home: &Home) -> anyhow::Result<()> {
    let unfinished: PathBuf = home.path.join("unfinished");
    if unfinished.exists() {
        fs::remove_dir_all(&unfinished)?;
    }
    tracing::info!(folder = %home.path.display(), "creating a private Postgres cluster");
    let mut initdb = sandbox.command("initdb");
    initdb.arg("--pgdata").arg(sandbox.home.join("unfinished")).args([
        "--username",
        USER,
        "--encoding=UTF8",
        "--locale=C",
        "--auth=trust",
        "--data-checksums",
        // Every commit waits while a new log file is zeroed, which takes tens of milliseconds at the usual 16 MB.
        "--wal-segsize=1",
    ]);
    let output = initdb.output().with_context(|| format!("cannot run {}", initdb.get_program().display()))?;
    ensure!(output.status.success(), "initdb failed: {}", with_remedy(&String::from_utf8_lossy(&output.stderr)));
    fs::rename(unfinished, home.path.join("data"))?;
    Ok(File::open(&home.path)?.sync_all()?)
}
