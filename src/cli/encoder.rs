//! `encoder install`, and the encoder for the commands that turn out to need it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow, ensure};

use super::output::{Output, json_line};
use analysis::subject::Prompt;
use text::encoder::{PinnedFile, REPOSITORY, REVISION};
use text::{Encoder, EncoderError};

#[derive(clap::Subcommand)]
pub enum EncoderCommand {
    /// Fetch the encoder now (292 MB), unless it is there
    Install {
        /// Copy its files from this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
        /// A mirror of the model hub [default: HF_ENDPOINT, or the hub]
        #[arg(long, value_name = "URL")]
        hub: Option<String>,
    },
    /// What the model infers for each `[premise, hypothesis]` on standard input, for training and timing
    #[command(hide = true)]
    Infer,
}

impl EncoderCommand {
    pub fn run(self, folder: &Path) -> anyhow::Result<()> {
        match self {
            Self::Install { from: Some(source), .. } => copy(&source, folder)?,
            Self::Install { hub, .. } if Encoder::open(folder).is_err() => download(folder, hub.as_deref())?,
            Self::Install { .. } => {}
            Self::Infer => return infer(&*EncoderOnDemand::new(folder).get()?),
        }
        eprintln!("The encoder is in {}", folder.display());
        Ok(())
    }
}

/// It is opened, and downloaded if need be, by the first thread that asks.
pub struct EncoderOnDemand<'a> {
    folder: &'a Path,
    opened: OnceLock<Result<Arc<Encoder>, String>>,
}

impl<'a> EncoderOnDemand<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, opened: OnceLock::new() }
    }

    pub fn get(&self) -> anyhow::Result<Arc<Encoder>> {
        let open = || match Encoder::open(self.folder) {
            Err(EncoderError::Missing(_) | EncoderError::Differs(_)) => {
                download(self.folder, None).and_then(|()| Ok(Encoder::open(self.folder)?))
            }
            opened => Ok(opened?),
        };
        let opened = self.opened.get_or_init(|| open().map(Arc::new).map_err(|error| format!("{error:#}")));
        opened.clone().map_err(|cause| anyhow!(cause))
    }

    /// Gives it to a prompt that has key points.
    pub fn equip(&self, prompt: &Prompt) -> anyhow::Result<()> {
        if prompt.lacks_encoder() {
            prompt.use_encoder(self.get()?);
        }
        Ok(())
    }
}

fn copy(source: &Path, folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    for file in PinnedFile::ALL.iter().filter(|file| file.open(folder).is_err()) {
        let path = source.join(file.name);
        let content = super::input::read_file(&path)?;
        ensure!(file.has_hash(&content[..])?, "{} is not that of {REPOSITORY} at revision {REVISION}", path.display());
        super::output::write_all(Some(&folder.join(file.name)), &content)?;
    }
    Ok(())
}

#[cfg(feature = "server")]
fn download(folder: &Path, hub: Option<&str>) -> anyhow::Result<()> {
    use indicatif::{ProgressBar, ProgressStyle};
    use server::Download;

    eprintln!("Downloading the encoder ({} MB, once) to {}", Download::BYTES / 1_000_000, folder.display());
    let bar =
        ProgressBar::new(Download::BYTES).with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?);
    let outcome = server::download_encoder(&Download { folder, hub, progress: &|bytes| bar.set_position(bytes) });
    bar.finish_and_clear();
    outcome
}

#[cfg(not(feature = "server"))]
fn download(_: &Path, _: Option<&str>) -> anyhow::Result<()> {
    anyhow::bail!("this build cannot download the encoder; run `essaylens encoder install --from DIR`")
}

fn infer(encoder: &Encoder) -> anyhow::Result<()> {
    let mut output = Output::new(None)?;
    for line in std::io::stdin().lines() {
        let [premise, hypothesis]: [String; 2] = serde_json::from_str(&line?)?;
        output.write(&json_line(&encoder.infer(&premise, &hypothesis)))?;
    }
    output.finish()
}
