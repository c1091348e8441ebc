use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{Database, Process, Proxy, eventually};

/// The real PgBouncer in transaction mode, before a private cluster.
pub struct Pooler {
    pub url: String,
    _process: Process,
    _folder: TempDir,
}

impl Pooler {
    pub fn new(database: &Database) -> Self {
        // The cluster's socket is closed to the user that PgBouncer runs as.
        let server = Proxy::new(database).port;
        let port = free_port();
        let folder = open_folder();
        let settings = folder.path().join("pgbouncer.ini");
        // Taking the servers in turn makes sure that a client's next statement meets another session.
        let lines = format!(
            "[databases]\npostgres = host=127.0.0.1 port={server} user=essaylens\n\
            [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
            pool_mode = transaction\ndefault_pool_size = 6\nmin_pool_size = 3\nserver_round_robin = 1\n"
        );
        std::fs::write(&settings, lines).unwrap();
        let mut command = unprivileged("pgbouncer");
        command.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        let process = Process(command.arg(settings).stderr(Stdio::null()).spawn().expect("PgBouncer is installed"));
        eventually("PgBouncer listens", || TcpStream::connect(("127.0.0.1", port)).ok());
        Self { url: format!("postgres://essaylens@127.0.0.1:{port}/postgres"), _process: process, _folder: folder }
    }
}

const NOBODY: u32 = 65534;

pub fn is_root() -> bool {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// For a program that refuses to run as root.
pub fn unprivileged(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command.current_dir("/");
    command
}

/// A folder in which an [`unprivileged`] program may write.
pub fn open_folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    if is_root() {
        std::os::unix::fs::chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
    }
    folder
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
