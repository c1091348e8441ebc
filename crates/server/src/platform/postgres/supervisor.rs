//! Keeps the `postgres` process running, from a thread that lives as long as it should.

use std::fs::{self, File};
use std::io;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use super::sandbox::{Home, Sandbox};
use super::writeback::Writeback;

const LOG: &str = "postgres.log";
const LARGEST_LOG: u64 = 10 << 20;
const POLL: Duration = Duration::from_millis(200);
/// A killed service's Postgres may take some seconds to stop, and until then a new one fails.
const FAILED_STARTS: u32 = 100;
/// Terse errors leave out the failing row, which could hold an essay.
const SETTINGS: [&str; 9] = [
    "listen_addresses=",
    "port=5432",
    "unix_socket_permissions=0700",
    "fsync=on",
    "synchronous_commit=on",
    "full_page_writes=on",
    "log_error_verbosity=terse",
    "max_wal_size=2GB",
    "jit=off",
];

pub struct Supervisor {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
    starts: Arc<AtomicU32>,
}

impl Supervisor {
    pub fn start(sandbox: Sandbox, home: PathBuf) -> Self {
        let (stop, stopped) = mpsc::channel();
        let starts = Arc::new(AtomicU32::new(0));
        let counted = starts.clone();
        let thread = std::thread::spawn(move || {
            let mut running = None::<Child>;
            let mut writeback = Writeback::new(&home.join("data"));
            loop {
                if running.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None))) {
                    counted.fetch_add(1, Ordering::Relaxed);
                    running =
                        spawn(&sandbox, &home).inspect_err(|error| tracing::error!(%error, "cannot run postgres")).ok();
                }
                writeback.nudge();
                if stopped.recv_timeout(POLL) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
            if let Some(mut child) = running {
                interrupt(child.id());
                let _ = child.wait();
            }
        });
        Self { stop, thread: Some(thread), starts }
    }

    pub fn has_given_up(&self) -> bool {
        self.starts.load(Ordering::Relaxed) > FAILED_STARTS
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        self.thread.take().map(JoinHandle::join);
    }
}

fn spawn(sandbox: &Sandbox, home: &Path) -> io::Result<Child> {
    // Where nothing reaps orphans, as in many containers, a dead Postgres lingers and its locks look taken.
    let status = |pid: u32| fs::read_to_string(format!("/proc/{pid}/stat")).ok();
    if last_pid(home).and_then(status).is_some_and(|status| !status.contains("(postgres) ") || status.contains(") Z "))
    {
        ["data/postmaster.pid", ".s.PGSQL.5432.lock"]
            .into_iter()
            .for_each(|lock| drop(fs::remove_file(home.join(lock))));
    }
    if home.join(LOG).metadata().is_ok_and(|log| log.len() > LARGEST_LOG) {
        fs::rename(home.join(LOG), home.join("postgres.log.old"))?;
    }
    let log = File::options().create(true).append(true).open(home.join(LOG))?;
    let mut postgres = sandbox.command("postgres");
    postgres
        .arg("-D")
        .arg(sandbox.home.join("data"))
        .arg("-k")
        .arg(&sandbox.home)
        .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    postgres.stdout(log.try_clone()?).stderr(log).spawn()
}

/// Stops a Postgres that outlived its service, which happens on systems that cannot tie one to the other.
pub fn stop_orphan(home: &Home) {
    if UnixStream::connect(home.socket_folder().join(".s.PGSQL.5432")).is_ok() {
        last_pid(&home.path).inspect(|&pid| interrupt(pid));
    }
}

pub fn last_pid(home: &Path) -> Option<u32> {
    fs::read_to_string(home.join("data/postmaster.pid")).ok()?.lines().next()?.parse().ok().filter(|pid| *pid > 1)
}

/// Postgres's fast shutdown.
fn interrupt(pid: u32) {
    // SAFETY: sending a signal touches no memory.
    unsafe { libc::kill(pid as libc::pid_t, libc::SIGINT) };
}

pub fn log_tail(home: &Path) -> String {
    let log = fs::read_to_string(home.join(LOG)).unwrap_or_default();
    let lines: Vec<_> = log.lines().collect();
    lines[lines.len().saturating_sub(5)..].join("\n")
}
