//! Runs Postgres's programs so that they work for any user, root included, from any folder.

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Context;

use super::staging::Staged;

/// Leaves room for the socket's name within the 103 bytes that every system allows.
const LONGEST_SOCKET_FOLDER: usize = 88;

/// The folder that holds the cluster, its socket and its log.
pub struct Home {
    pub path: PathBuf,
    handle: File,
}

impl Home {
    pub fn open(path: PathBuf) -> anyhow::Result<Self> {
        let open = || {
            fs::create_dir_all(&path)?;
            fs::set_permissions(&path, fs::Permissions::from_mode(0o700))?;
            File::open(&path)
        };
        Ok(Self { handle: open().with_context(|| format!("cannot use {}", path.display()))?, path })
    }

    /// Postgres reads the socket's folder as a list, so a comma or quote in it would not do either.
    pub fn socket_folder(&self) -> PathBuf {
        let is_plain = self
            .path
            .to_str()
            .is_some_and(|path| path.len() <= LONGEST_SOCKET_FOLDER && !path.contains([',', '"', '$', '`', '\n']));
        if is_plain { self.path.clone() } else { self.by_handle() }
    }

    /// On Linux, a short path that passes through none of the folder's ancestors, for a process that has the handle.
    fn by_handle(&self) -> PathBuf {
        if cfg!(target_os = "linux") {
            format!("/proc/self/fd/{}", self.handle.as_raw_fd()).into()
        } else {
            self.path.clone()
        }
    }
}

/// Postgres refuses to run as root.
#[derive(Clone, Copy)]
enum Identity {
    Unchanged,
    User(u32, u32),
    /// Root to the host but not to itself; for installed programs that no other user can reach.
    Namespace,
}

pub struct Sandbox {
    programs: PathBuf,
    /// [`Home`], as the programs reach it.
    pub home: PathBuf,
    handle: RawFd,
    identity: Identity,
    _staged: Option<Staged>,
}

impl Sandbox {
    pub fn new(programs: PathBuf, is_downloaded: bool, home: &Home) -> anyhow::Result<Self> {
        let mut staged = None;
        let identity = match is_root().then(|| [c"postgres", c"nobody"].into_iter().find_map(find_user)) {
            None => Identity::Unchanged,
            Some(Some((user, group))) if is_open_to_all(&programs) => Identity::User(user, group),
            // An installation of any size may lie around other programs, so it is copied only as a last resort.
            Some(Some((user, group))) if is_downloaded || !has_namespaces(&programs) => {
                staged = Some(Staged::new(&programs)?);
                Identity::User(user, group)
            }
            Some(_) => Identity::Namespace,
        };
        let (user, group) = if let Identity::User(user, group) = identity { (user, group) } else { (0, 0) };
        if is_root() && home.path.metadata()?.uid() != user {
            // The folder itself comes last, so that an interrupted change is taken up again.
            for entry in walkdir::WalkDir::new(&home.path).contents_first(true) {
                lchown(entry?.path(), Some(user), Some(group))?;
            }
        }
        let is_blocked = matches!(identity, Identity::User(..)) && !home.path.parent().is_some_and(is_open_to_all);
        Ok(Self {
            programs: staged.as_ref().map_or(programs, Staged::programs),
            home: if is_blocked { home.by_handle() } else { home.socket_folder() },
            handle: home.handle.as_raw_fd(),
            identity,
            _staged: staged,
        })
    }

    /// On Linux the program is interrupted when the thread that spawns it ends, as it does when this process is killed.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        let inherited = std::env::vars_os()
            .filter(|(name, _)| name == "PATH" || name.to_string_lossy().ends_with("LD_LIBRARY_PATH"));
        // Its own process group keeps Ctrl-C from stopping Postgres before the service has drained.
        command.env_clear().envs(inherited).env("LC_ALL", "C").current_dir("/").stdin(Stdio::null()).process_group(0);
        if let Identity::User(user, group) = self.identity {
            command.uid(user).gid(group);
        }
        let handle = self.handle;
        let identity = self.identity;
        let check = |status: libc::c_int| if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) };
        // SAFETY: the closure makes only system calls, which is what is allowed between fork and exec.
        unsafe {
            command.pre_exec(move || {
                if matches!(identity, Identity::Namespace) {
                    enter_namespace()?;
                }
                #[cfg(target_os = "linux")]
                check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGINT))?;
                check(libc::fcntl(handle, libc::F_SETFD, 0))
            })
        };
        command
    }
}

/// A stock Docker container has none.
fn has_namespaces(programs: &Path) -> bool {
    let mut trial = Command::new(programs.join("postgres"));
    // SAFETY: it makes only a system call, which is what is allowed between fork and exec.
    unsafe { trial.pre_exec(enter_namespace) }.arg("--version").output().is_ok()
}

fn enter_namespace() -> io::Result<()> {
    // SAFETY: it touches no memory.
    #[cfg(target_os = "linux")]
    if unsafe { libc::unshare(libc::CLONE_NEWUSER) } == 0 {
        return Ok(());
    }
    Err(io::Error::last_os_error())
}

pub fn is_root() -> bool {
    // SAFETY: it takes nothing and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

fn find_user(name: &std::ffi::CStr) -> Option<(u32, u32)> {
    // SAFETY: the name is a C string, and the entry is copied before any other look-up.
    unsafe { libc::getpwnam(name.as_ptr()).as_ref().map(|entry| (entry.pw_uid, entry.pw_gid)) }
}

pub fn is_open_to_all(folder: &Path) -> bool {
    folder.ancestors().all(|above| above.metadata().is_ok_and(|about| about.mode() & 0o001 != 0))
}
