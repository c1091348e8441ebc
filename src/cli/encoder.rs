//! `encoder install`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use super::output::write_all;
use server::choose_tls_provider;
use text::encoder::{EncoderError, PinnedFile, REPOSITORY, REVISION};

const HUB: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(clap::Subcommand)]
pub enum EncoderCommand {
    /// Put the encoder in the data folder (292 MB), unless it is there
    Install {
        /// Copy its files from this folder, and download nothing
        #[arg(long, value_name = "DIR")]
        from: Option<PathBuf>,
        /// A mirror of the model hub
        #[arg(long, env = "HF_ENDPOINT", value_name = "URL")]
        hub: Option<String>,
    },
}

impl EncoderCommand {
    pub async fn run(self, folder: &Path) -> anyhow::Result<()> {
        let Self::Install { from, hub } = self;
        ensure!(cfg!(feature = "deep"), EncoderError::NotBuilt);
        let hub = hub.as_deref().filter(|hub| !hub.is_empty()).unwrap_or(HUB).trim_end_matches('/');
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        for file in PinnedFile::ALL.iter().filter(|file| file.read(folder).is_err()) {
            let content = match &from {
                Some(source) => copy(file, source)?,
                None => download(file, hub).await.with_context(|| {
                    format!("cannot download {} of {REPOSITORY}; see --hub and --from for other ways", file.name)
                })?,
            };
            write_all(Some(&folder.join(file.name)), &content)?;
        }
        eprintln!("The encoder is in {}", folder.display());
        Ok(())
    }
}

fn copy(file: &PinnedFile, source: &Path) -> anyhow::Result<Vec<u8>> {
    let path = source.join(file.name);
    let content = super::input::read_file(&path)?;
    ensure!(file.matches(&content), "{} is not that of {REPOSITORY} at revision {REVISION}", path.display());
    Ok(content)
}

async fn download(file: &PinnedFile, hub: &str) -> anyhow::Result<Vec<u8>> {
    choose_tls_provider();
    let client = reqwest::Client::builder().connect_timeout(PATIENCE).read_timeout(PATIENCE).build()?;
    let url = format!("{hub}/{REPOSITORY}/resolve/{REVISION}/{}", file.name);
    let mut response = client.get(url).send().await?.error_for_status()?;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(file.bytes).with_style(style).with_message(file.name);
    let mut content = Vec::with_capacity(file.bytes as usize);
    while let Some(chunk) = response.chunk().await? {
        ensure!((content.len() + chunk.len()) as u64 <= file.bytes, "what came is larger than the pinned file");
        content.extend_from_slice(&chunk);
        bar.set_position(content.len() as u64);
    }
    bar.finish_and_clear();
    ensure!(file.matches(&content), "what came does not have the pinned hash");
    Ok(content)
}
