//! Has the kernel write growing tables out steadily. Postgres gives it no hint for new pages, so it would write them
//! a hundred megabytes at a time, and every commit would wait behind those.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use walkdir::WalkDir;

const SEARCH_INTERVAL: Duration = Duration::from_secs(2);
/// A file counts as being written for this long after its last change.
const ACTIVE_FOR: Duration = Duration::from_secs(30);

pub struct Writeback {
    tables: PathBuf,
    active: Vec<PathBuf>,
    searched: Instant,
}

impl Writeback {
    pub fn new(data: &Path) -> Self {
        Self { tables: data.join("base"), active: Vec::new(), searched: Instant::now() }
    }

    /// Only a hint: durability rests on Postgres's own syncs, so a failure is ignored.
    pub fn nudge(&mut self) {
        if self.searched.elapsed() > SEARCH_INTERVAL {
            (self.active, self.searched) = (active_files(&self.tables), Instant::now());
        }
        self.active.iter().for_each(|path| start_writing(path));
    }
}

fn active_files(folder: &Path) -> Vec<PathBuf> {
    const SMALL_BYTES: u64 = 1 << 20;
    let is_active = |about: Metadata| {
        let age = about.modified().ok().and_then(|changed| changed.elapsed().ok()).unwrap_or_default();
        about.is_file() && about.len() > SMALL_BYTES && age < ACTIVE_FOR
    };
    // The tables lie in a folder for each database; those of sorts, beside them, need never reach the disk.
    let entries = WalkDir::new(folder).into_iter().filter_entry(|entry| entry.file_name() != "pgsql_tmp").flatten();
    entries.map(|entry| entry.path().to_owned()).filter(|path| path.symlink_metadata().is_ok_and(is_active)).collect()
}

#[cfg(target_os = "linux")]
fn start_writing(path: &Path) {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    if let Ok(file) = std::fs::File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path) {
        // SAFETY: it touches no memory. It waits for nothing, so a write error is still there for Postgres to see.
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn start_writing(_: &Path) {}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn only_large_tables_that_changed_lately_are_active() {
        let base = tempfile::tempdir().unwrap();
        for (name, bytes, age) in
            [("5/busy", 2 << 20, 0), ("5/small", 9, 0), ("5/idle", 2 << 20, 60), ("pgsql_tmp/sort", 2 << 20, 0)]
        {
            let path = base.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            let file = File::create(path).unwrap();
            file.set_len(bytes).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        assert_eq!(active_files(base.path()), [base.path().join("5/busy")]);
    }
}
