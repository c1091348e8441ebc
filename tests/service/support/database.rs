use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Row};
use tempfile::TempDir;

use super::{Process, Server, essaylens, eventually, signal, stdout};

/// A test's own database: a new one on the server that `DATABASE_URL` names, or else a private cluster.
pub struct Database {
    pub url: String,
    cluster: Option<(Process, TempDir)>,
    on_shared_server: Option<(String, String)>,
}

impl Database {
    pub fn new() -> Self {
        let Ok(server) = std::env::var("DATABASE_URL") else { return Self::private() };
        let name = format!("essaylens_test_{}", uuid::Uuid::new_v4().simple());
        query(server.parse().unwrap(), &format!("CREATE DATABASE {name}")).unwrap();
        let url = format!("{server}{}dbname={name}", if server.contains('?') { '&' } else { '?' });
        Self { url, cluster: None, on_shared_server: Some((server, name)) }
    }

    /// For a test that restarts the server or makes roles on it.
    pub fn private() -> Self {
        let folder = TempDir::new().unwrap();
        copy(&EMPTY_CLUSTER, folder.path());
        let (process, url) = start(folder.path());
        Self { url, cluster: Some((process, folder)), on_shared_server: None }
    }

    pub fn command(&self) -> Command {
        let mut command = essaylens();
        command.env("DATABASE_URL", &self.url);
        command
    }

    pub fn serve(&self) -> Server {
        Server::start(self.command())
    }

    pub fn key(&self, tenant: &str, scope: &str) -> String {
        stdout(self.command().args(["keys", "create", "--tenant", tenant, "--scope", scope]), "").trim().to_owned()
    }

    pub fn options(&self) -> PgConnectOptions {
        self.url.parse().unwrap()
    }

    /// The first column of each row, as text.
    pub fn sql(&self, sql: &str) -> Vec<String> {
        query(self.options(), sql).unwrap()
    }

    /// The folder with `pg_dump` and the like.
    pub fn programs(&self) -> PathBuf {
        self.sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'").remove(0).into()
    }

    /// Stops Postgres as a crash would; its supervisor starts it again.
    pub fn crash(&self) {
        let pid_file =
            std::fs::read_to_string(self.cluster.as_ref().unwrap().1.path().join("postgres/data/postmaster.pid"))
                .unwrap();
        signal(pid_file.lines().next().unwrap().parse().unwrap(), libc::SIGQUIT);
    }

    pub fn sql_as(options: PgConnectOptions, sql: &str) -> Result<Vec<String>, sqlx::Error> {
        query(options, sql)
    }

    pub fn until_a_lock_is_awaited(&self) {
        let waiting =
            "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
        eventually("a lock is awaited", || self.sql(waiting).pop());
    }

    /// Runs `during` while a transaction that has run `sql` is open, then commits it.
    pub fn in_transaction(&self, sql: &str, during: impl FnOnce()) {
        let runtime = runtime();
        let mut connection = runtime.block_on(PgConnection::connect_with(&self.options())).unwrap();
        runtime.block_on(sqlx::raw_sql(AssertSqlSafe(format!("BEGIN; {sql}"))).execute(&mut connection)).unwrap();
        during();
        runtime.block_on(sqlx::raw_sql("COMMIT").execute(&mut connection)).unwrap();
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Some((server, name)) = &self.on_shared_server {
            let _ = query(server.parse().unwrap(), &format!("DROP DATABASE {name} WITH (FORCE)"));
        }
    }
}

/// Copying a cluster takes a twentieth of the time that making one does.
static EMPTY_CLUSTER: LazyLock<PathBuf> = LazyLock::new(|| {
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("empty-cluster");
    if !kept.join("postgres").exists() {
        let made = TempDir::new().unwrap();
        drop(start(made.path()));
        // Another run of the tests may be doing the same, and only the first rename succeeds.
        let staged = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        copy(&made.path().join("postgres"), staged.path());
        let _ = std::fs::rename(staged.path(), &kept);
    }
    kept.join("postgres")
});

/// With its owner and modes, which Postgres checks.
fn copy(cluster: &Path, into: &Path) {
    assert!(Command::new("cp").arg("-Rp").args([cluster, into]).status().unwrap().success());
}

fn start(folder: &Path) -> (Process, String) {
    let mut command = essaylens();
    command.arg("database").arg("--data-dir").arg(folder).stdout(Stdio::piped());
    let mut process = Process(command.spawn().unwrap());
    let url = BufReader::new(process.0.stdout.take().unwrap()).lines().next().expect("the cluster starts").unwrap();
    (process, url)
}

fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

fn query(options: PgConnectOptions, sql: &str) -> Result<Vec<String>, sqlx::Error> {
    runtime().block_on(async {
        let rows =
            sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut PgConnection::connect_with(&options).await?).await?;
        Ok(rows.iter().map(|row| row.try_get_unchecked(0).unwrap_or_default()).collect())
    })
}
