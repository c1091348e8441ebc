//! A copy of Postgres's programs where an unprivileged user can reach them, for those that lie below root's home.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempDir;

use super::sandbox::is_open_to_all;

const OPEN: u32 = 0o755;

/// Removed when it is dropped.
pub struct Staged {
    folder: TempDir,
    /// Tells systemd's cleaner of temporary files that the folder is in use.
    _lock: File,
}

impl Staged {
    /// Postgres finds its libraries and data beside the folder of its `programs`, so those go too.
    pub fn new(programs: &Path) -> anyhow::Result<Self> {
        let places = [std::env::temp_dir(), "/var/tmp".into(), "/run".into()];
        let mut open_places = places.into_iter().filter(|place| is_open_to_all(place));
        let folder = open_places.find_map(|place| TempDir::with_prefix_in("essaylens-postgresql-", place).ok());
        let folder = folder.context("only root can reach Postgres's programs; set TMPDIR to a folder open to all")?;
        let stage = || {
            fs::set_permissions(folder.path(), Permissions::from_mode(OPEN))?;
            copy_tree(programs, &folder.path().join("bin"))?;
            for part in ["lib", "share"].into_iter().filter(|part| programs.with_file_name(part).exists()) {
                copy_tree(&programs.with_file_name(part), &folder.path().join(part))?;
            }
            let lock = File::open(folder.path())?;
            lock.lock_shared().map(|()| lock)
        };
        let lock =
            stage().with_context(|| format!("cannot copy Postgres's programs to {}", folder.path().display()))?;
        Ok(Self { folder, _lock: lock })
    }

    pub fn programs(&self) -> PathBuf {
        self.folder.path().join("bin")
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    fs::set_permissions(to, Permissions::from_mode(OPEN))?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let copy = to.join(entry.file_name());
        let kind = entry.file_type()?;
        if kind.is_dir() {
            copy_tree(&entry.path(), &copy)?;
        } else if kind.is_symlink() {
            symlink(fs::read_link(entry.path())?, copy)?;
        } else if kind.is_file() {
            fs::copy(entry.path(), &copy)?;
            fs::set_permissions(copy, Permissions::from_mode(OPEN))?;
        }
    }
    Ok(())
}
