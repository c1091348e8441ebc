//! `key-points`.

use std::path::PathBuf;

use serde_json::json;

use super::input::Prompts;
use super::output::{Output, json_line};
use analysis::essay::Limits;
use analysis::key_points::{SUGGESTED_KEY_POINTS, suggest_key_points};

#[derive(clap::Args)]
pub struct Suggest {
    /// A JSON array of prompts with their sources
    #[arg(long, value_name = "FILE")]
    prompts: PathBuf,
    /// The most points for each prompt
    #[arg(long, default_value_t = SUGGESTED_KEY_POINTS, value_name = "N")]
    count: usize,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Suggest {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        anyhow::ensure!(
            (1..=limits.key_points).contains(&self.count),
            "--count must lie between 1 and {} (limits.key_points)",
            limits.key_points
        );
        let mut output = Output::new(self.out.as_deref())?;
        for (id, spec, prompt) in Prompts::read(&self.prompts, limits)?.all() {
            output.write(&json_line(
                &json!({"id": id, "key_points": suggest_key_points(spec, prompt.sources.as_ref(), self.count)}),
            ))?;
        }
        output.finish()
    }
}
