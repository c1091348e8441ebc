//! `study`.

use std::path::PathBuf;

use anyhow::ensure;

use super::input::{CorpusOptions, Prompts};
use super::output::{json_line, write_all};
use analysis::engine::{EssayResult, Task};
use analysis::essay::{Essay, Limits};
use analysis::study::{Design, Focus, Study};
use analysis::subject::ENGINE_VERSION;
use files::reports::study_page;

#[derive(clap::Args)]
pub struct StudyCommand {
    /// Essays with a human `score`
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    #[arg(long, value_name = "FILE")]
    prompts: PathBuf,
    /// group, l1 or a metadata key
    #[arg(long, default_value = "group", value_name = "KEY")]
    group_by: String,
    /// A metadata key to rank as a predictor beside the measures
    #[arg(long = "covariate", value_delimiter = ',', value_name = "KEY")]
    covariates: Vec<String>,
    /// Hold a third of each group back, and check the ranking on it
    #[arg(long)]
    holdout: bool,
    /// Chooses the third held back
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Suppress groups and cells with fewer essays
    #[arg(long, default_value_t = 0, value_name = "N")]
    smallest_cell: usize,
    /// The width of a score level [default: 1, or bands that suit a longer scale]
    #[arg(long, value_name = "POINTS")]
    band: Option<f64>,
    /// Print the figures as JSON in place of the HTML report
    #[arg(long)]
    json: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl StudyCommand {
    pub fn run(mut self, limits: &Limits) -> anyhow::Result<()> {
        Design::check_band(self.band)?;
        let prompts = Prompts::read(&self.prompts, limits)?;
        self.input.metadata = [&self.covariates[..], std::slice::from_ref(&self.group_by)].concat();
        let design = Design {
            prompt_version: 1,
            engine: ENGINE_VERSION.to_owned(),
            band: self.band,
            group_by: self.group_by,
            covariates: self.covariates,
            holdout: self.holdout.then_some(self.seed),
            smallest_cell: self.smallest_cell,
            names_essays: true,
            ..Design::default()
        };
        let observe = |essay: Essay| {
            let task =
                Task { prompt: Some(prompts.required(&essay)?), similarity: true, evidence: false, ..Task::default() };
            let findings = task.examine(&essay.text, essay.format.unwrap_or_default()).0;
            Ok((
                essay.prompt.clone().unwrap_or_default(),
                design.observe(EssayResult::new(essay.id.clone().unwrap_or_default(), &essay, Some(1), findings)),
            ))
        };
        let mut by_prompt = std::collections::BTreeMap::<_, Vec<_>>::new();
        self.input
            .collect(&self.corpus, limits, observe)?
            .into_iter()
            .for_each(|(prompt, essay)| by_prompt.entry(prompt).or_default().push(essay));
        ensure!(!by_prompt.is_empty(), "there are no essays to study");
        let study = |(prompt, essays): (String, _)| {
            let scale = prompts.get(&prompt).and_then(|prompt| prompt.scale);
            Study::new(&Design { prompt, scale, ..design.clone() }, &Focus::default(), essays, Vec::new())
        };
        let studies: Vec<_> = by_prompt.into_iter().map(study).collect();
        write_all(
            self.out.as_deref(),
            &if self.json {
                json_line(&serde_json::json!({"studies": studies}))
            } else {
                study_page(&studies).into_bytes()
            },
        )
    }
}
