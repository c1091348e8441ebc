//! Where results and progress go.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::NamedTempFile;

/// Standard output, or a file that takes the place of the old one only when it is complete.
pub struct Output {
    writer: BufWriter<Box<dyn Write>>,
    replacement: Option<(NamedTempFile, PathBuf)>,
}

impl Output {
    pub fn new(path: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self { writer: BufWriter::with_capacity(1 << 16, Box::new(io::stdout())), replacement: None });
        };
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if path.exists() && !path.is_file() {
                return Ok((Box::new(std::fs::File::create(path)?), None));
            }
            let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            let mut builder = tempfile::Builder::new();
            let usual = std::os::unix::fs::PermissionsExt::from_mode(0o666);
            builder.permissions(target.metadata().map_or(usual, |old| old.permissions()));
            let file = builder.tempfile_in(target.parent().unwrap_or(Path::new("")))?;
            Ok((Box::new(file.reopen()?), Some((file, target))))
        };
        let (writer, replacement) = open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, writer), replacement })
    }

    pub fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        Ok(self.writer.write_all(bytes)?)
    }

    pub fn finish(mut self) -> anyhow::Result<()> {
        self.writer.flush()?;
        if let Some((file, path)) = self.replacement {
            file.as_file().sync_all()?;
            file.persist(&path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

pub fn write_all(path: Option<&Path>, bytes: &[u8]) -> anyhow::Result<()> {
    let mut output = Output::new(path)?;
    output.write(bytes)?;
    output.finish()
}

pub fn json_line(value: &impl serde::Serialize) -> Vec<u8> {
    let mut line = serde_json::to_vec(value).expect("results are plain data");
    line.push(b'\n');
    line
}

/// A progress bar on standard error, if that is a terminal.
pub struct Bar(ProgressBar, Mutex<&'static str>);

impl Bar {
    pub fn new() -> Self {
        Self(ProgressBar::no_length(), Mutex::new(""))
    }

    /// One step of `total`, which is 0 if it is unknown.
    pub fn step(&self, stage: &'static str, total: usize) {
        let mut current = self.1.lock().expect("no step panics");
        if *current != stage || self.0.position() == total as u64 {
            *current = stage;
            let template =
                if total == 0 { "{msg} {human_pos} ({elapsed})" } else { "{msg} {wide_bar} {pos}/{len} ({elapsed})" };
            self.0.set_style(ProgressStyle::with_template(template).expect("the template is valid"));
            self.0.set_position(0);
            self.0.set_length(total as u64);
            self.0.set_message(stage);
        }
        self.0.inc(1);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
