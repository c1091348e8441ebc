//! `check`.

use std::path::PathBuf;

use analysis::errors;
use analysis::essay::{Essay, Limits};
use serde_json::json;

use super::input::{CorpusOptions, Prompts};
use super::output::{Output, json_line};

#[derive(clap::Args)]
pub struct Check {
    /// A file or folder of essays, or - for standard input
    corpus: PathBuf,
    /// A JSON array of prompts. The wording of an essay's sources and question is then no error
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Check {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        let mut output = Output::new(self.out.as_deref())?;
        let check = |essay: Essay| {
            let prompt = prompts.as_ref().map_or(Ok(None), |prompts| prompts.of(&essay))?;
            let errors = errors::check(&essay.text, essay.format.unwrap_or_default(), prompt);
            Ok(json_line(&json!({"id": essay.id, "errors": errors})))
        };
        self.input.each(&self.corpus, limits, check, |line| output.write(&line))?;
        output.finish()
    }
}
