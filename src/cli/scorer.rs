//! `scorer train` and `scorer report`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};

use super::encoder::EncoderOnDemand;
use super::input::{CorpusOptions, Prompts, read_file};
use super::output::{Bar, Output, write_all};
use super::scorer_inputs::{Inputs, PriorOption};
use analysis::essay::{Essay, Limits};
use analysis::score::train::ScorerTraining;
use analysis::score::{Priors, ScorerFile, ScorerRecipe};

/// As the service's default: a smaller group's figures are chance, and could point at a student.
const SMALLEST_GROUP: usize = 5;

#[derive(clap::Subcommand)]
pub enum ScorerCommand {
    /// Fit one score model for each prompt, and print their validation reports
    Train(Train),
    /// Print the validation reports of a model file
    Report { model: PathBuf },
    /// Print what the shipped models read, for their trainers
    #[command(hide = true)]
    Inputs(Inputs),
}

#[derive(clap::Args)]
pub struct Train {
    /// Essays with a human `score`
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    #[arg(long, value_name = "FILE")]
    prompts: PathBuf,
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    recipe: ScorerRecipe,
    /// Leave out the similarity measures, to see what they add
    #[arg(long)]
    without_similarity: bool,
    /// The same seed gives the same bytes
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    prior: PriorOption,
    #[command(flatten)]
    input: CorpusOptions,
}

impl ScorerCommand {
    pub fn run(self, limits: &Limits, encoder_dir: &Path) -> anyhow::Result<()> {
        let scorers = match self {
            Self::Train(command) => command.run(limits, encoder_dir)?,
            Self::Inputs(command) => return command.run(limits),
            Self::Report { model } => {
                ScorerFile::read(&read_file(&model)?).map_err(|error| anyhow!("{} {error}", model.display()))?
            }
        };
        let mut reports: BTreeMap<_, _> =
            scorers.0.iter().map(|(prompt, scorer)| (prompt, scorer.validation())).collect();
        reports.values_mut().for_each(|report| report.suppress(SMALLEST_GROUP));
        write_all(None, (serde_json::to_string_pretty(&reports)? + "\n").as_bytes())
    }
}

impl Train {
    fn run(mut self, limits: &Limits, encoder_dir: &Path) -> anyhow::Result<ScorerFile> {
        let on_demand = EncoderOnDemand::new(encoder_dir);
        let encoder = (self.recipe == ScorerRecipe::Deep).then(|| on_demand.get()).transpose()?;
        let prompts = Prompts::read(&self.prompts, limits)?;
        self.input.expect_traits_of(&prompts);
        let mut output = Output::new(Some(&self.out))?;
        let read = |essay: Essay| {
            prompts.required(&essay).map(|_| (essay.prompt.clone().unwrap_or_default(), essay.into_rated()))
        };
        let mut by_prompt = BTreeMap::<_, Vec<_>>::new();
        self.input
            .collect(&self.corpus, limits, read)?
            .into_iter()
            .for_each(|(prompt, rated)| by_prompt.entry(prompt).or_default().push(rated));
        let priors = self.prior.read()?;
        let mut scorers = ScorerFile::default();
        for (id, essays) in by_prompt {
            let total = essays.len();
            let bar = Bar::new();
            let rated: Vec<_> = essays.into_iter().flatten().collect();
            if rated.len() < total {
                eprintln!("{id}: left out {} essays with no `score`", total - rated.len());
            }
            let prompt = prompts.get(&id).expect("each essay's prompt was checked");
            on_demand.equip(prompt)?;
            let training = ScorerTraining {
                with_similarity: !self.without_similarity,
                priors: priors.as_ref().unwrap_or(Priors::bundled()),
                seed: self.seed,
                ..prompt.scorer_training()
            };
            match training.fit_with(encoder.as_deref(), &rated, &|stage, total| bar.step(stage, total)) {
                Ok((scorer, _)) => drop(scorers.0.insert(id, scorer)),
                Err(shortfall) => eprintln!("{id}: no scorer, because {shortfall}"),
            }
        }
        ensure!(!scorers.0.is_empty(), "no prompt has enough scored essays");
        output.write(&scorers.to_bytes())?;
        output.finish().map(|()| scorers)
    }
}
