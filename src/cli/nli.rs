//! `nli train`, `predict`, `card`, `report` and `experiment`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use rayon::prelude::*;
use serde_json::json;

use super::input::{CorpusOptions, Prompts, read_file};
use super::output::{Bar, Output, json_line, write_all};
use analysis::engine::{FirstLanguage, Task};
use analysis::essay::{Essay, Limits};
use analysis::first_language::Sample;
use analysis::first_language::report::Reporting;
use analysis::first_language::train::{Experiment, Training};
use analysis::first_language::{Adaptation, Model, Recipe};
use analysis::sources::Models;
use files::reports::{experiment_page, experiment_text, languages_text};
use learn::learners::MsdaSettings;
use text::language_code;

#[derive(clap::Subcommand)]
pub enum Nli {
    /// Train a model on essays with a declared first language
    Train(Train),
    /// Print each essay's likeliest first language
    Predict(Predict),
    /// Print a model's card, with each language's top features
    #[command(visible_alias = "features")]
    Card {
        /// [default: the bundled model]
        #[arg(long, value_name = "MODEL")]
        model: Option<PathBuf>,
    },
    /// Say what the writers of each declared first language do more or less than the rest
    Report(Report),
    /// Compare ways of adapting from a source corpus to others
    Experiment(ExperimentCommand),
}

impl Nli {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        match self {
            Self::Train(command) => command.run(limits),
            Self::Predict(command) => command.run(limits),
            Self::Card { model } => {
                write_all(None, (serde_json::to_string_pretty(&open_model(model.as_deref())?.card)? + "\n").as_bytes())
            }
            Self::Report(command) => command.run(limits),
            Self::Experiment(command) => command.run(limits),
        }
    }
}

pub fn open_model(path: Option<&Path>) -> anyhow::Result<Arc<Model>> {
    let Some(path) = path.filter(|path| *path != Path::new(Model::BUNDLED_NAME) || path.exists()) else {
        return Ok(Model::bundled());
    };
    let model = Model::read(&stem(path), &read_file(path)?);
    model.map(Arc::new).map_err(|error| anyhow!("{} {error}", path.display()))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn probability(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..=1.0).contains(number)).ok_or("it must lie between 0 and 1")
}

#[derive(clap::Args)]
struct Learning {
    /// Seeds the folds and the sampling; the same seed gives the same bytes
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// mSDA: the probability that a feature is dropped
    #[arg(long, default_value_t = MsdaSettings::default().noise, value_name = "P")]
    msda_noise: f32,
    /// mSDA: how many layers are stacked
    #[arg(long, default_value_t = MsdaSettings::default().layers, value_name = "N")]
    msda_layers: usize,
    /// mSDA: how many of the most frequent features are reconstructed
    #[arg(long, default_value_t = MsdaSettings::default().features, value_name = "N")]
    msda_features: usize,
}

impl Learning {
    fn settings(&self, recipe: Recipe, fewest_texts: usize) -> anyhow::Result<Training> {
        ensure!(self.msda_noise > 0.0 && self.msda_noise < 1.0, "--msda-noise must lie between 0 and 1");
        ensure!(self.msda_layers > 0 && self.msda_features > 0, "--msda-layers and --msda-features must be at least 1");
        let msda = MsdaSettings { noise: self.msda_noise, layers: self.msda_layers, features: self.msda_features };
        Ok(Training { recipe, fewest_texts: fewest_texts.max(2), msda, seed: self.seed, ..Training::default() })
    }
}

#[derive(clap::Args)]
pub struct Train {
    /// The training essays; with --target, the source
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    recipe: Recipe,
    /// Essays of the kind that the model is for
    #[arg(long, value_name = "CORPUS")]
    target: Vec<PathBuf>,
    /// How to combine source and target [default: the best by cross-validation]
    #[arg(long, value_enum)]
    adapt: Option<Adaptation>,
    /// Print the accuracy on these essays, of the exact model and of the compact one in the file
    #[arg(long, value_name = "CORPUS")]
    test: Vec<PathBuf>,
    /// Keep language and country names as features
    #[arg(long)]
    keep_names: bool,
    /// What to predict: l1, group, prompt or a metadata key
    #[arg(long, default_value = "l1")]
    label: String,
    /// Learn from the similarity to these prompts' sources as well
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Leave out a label with fewer essays
    #[arg(long, default_value_t = Training::default().fewest_texts, value_name = "N")]
    min_essays: usize,
    /// Keep only the commonest features
    #[arg(long, default_value_t = Training::default().most_features, value_name = "N")]
    max_features: usize,
    /// Name a language only with at least this probability [default: one at which nine answers in ten are right]
    #[arg(long, value_name = "P", value_parser = probability)]
    precision: Option<f64>,
    /// A description of the training data, for the model's card
    #[arg(long, value_name = "TEXT")]
    data: Option<String>,
    /// The terms of the training data, for the model's card
    #[arg(long, value_name = "TEXT")]
    licence: Option<String>,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Train {
    fn run(mut self, limits: &Limits) -> anyhow::Result<()> {
        let needs_target =
            matches!(self.adapt, Some(Adaptation::Concat | Adaptation::Augment | Adaptation::TargetOnly));
        ensure!(!needs_target || !self.target.is_empty(), "--adapt needs --target");
        let mut output = Output::new(Some(&self.out))?;
        self.input.metadata.push(self.label.clone());
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        let read = |paths: &[PathBuf]| samples(&self.input, paths, &self.label, prompts.as_ref(), limits);
        let (mut source, target) = if self.target.is_empty() {
            (Vec::new(), read(&self.corpus)?)
        } else {
            (read(&self.corpus)?, read(&self.target)?)
        };
        let in_target: foldhash::HashSet<_> = target.iter().map(|sample| &sample.text).collect();
        source.retain(|sample| !in_target.contains(&sample.text));
        let test = read(&self.test)?;
        let settings = Training {
            adaptation: self.adapt,
            keep_names: self.keep_names,
            most_features: self.max_features,
            precision: self.precision,
            data: self.data.clone(),
            licence: self.licence.clone(),
            label: self.label.clone(),
            ..self.learning.settings(self.recipe, self.min_essays)?
        };
        let bar = Bar::new();
        let trained = settings.train(&source, &target, &test, &|stage, total| bar.step(stage, total))?;
        drop(bar);
        let model = Model::read("", &trained.file)?;
        if !test.is_empty() {
            let served = test.par_iter().filter(|sample| model.likeliest(sample) == sample.label).count();
            let [exact, served] = [trained.right_on_test, served].map(|right| right as f64 / test.len() as f64);
            write_all(None, &json_line(&json!({"essays": test.len(), "exact": exact, "served": served})))?;
        }
        let card = model.card;
        for (label, count) in &card.left_out {
            eprintln!(
                "left out `{label}` ({count} essays): it needs {} in the target, by more than one author",
                settings.fewest_texts
            );
        }
        let accuracy = &card.cross_validation;
        let method = card.adaptation.map_or(String::new(), |method| format!(", adapted by {}", json!(method)));
        let [right, low, high, recall] =
            [accuracy.accuracy, accuracy.interval[0], accuracy.interval[1], accuracy.mean_recall]
                .map(|share| 100.0 * share);
        eprintln!(
            "{} labels{method}; cross-validated accuracy {right:.1}% ({low:.1} to {high:.1}), mean recall {recall:.1}%",
            card.languages.len()
        );
        output.write(&trained.file)?;
        output.finish()
    }
}

fn samples(
    input: &CorpusOptions,
    paths: &[PathBuf],
    label: &str,
    prompts: Option<&Prompts>,
    limits: &Limits,
) -> anyhow::Result<Vec<Sample>> {
    let sample = |essay: Essay| {
        let prompt = prompts.map(|prompts| prompts.of(&essay)).transpose()?.flatten();
        Ok(essay.label(label).map(|label| essay.into_sample(label, prompt)))
    };
    let samples = input.collect(paths, limits, sample)?;
    let unlabelled = samples.iter().filter(|sample| sample.is_none()).count();
    if unlabelled > 0 {
        eprintln!("left out {unlabelled} essays with no `{label}`");
    }
    Ok(samples.into_iter().flatten().collect())
}

#[derive(clap::Args)]
pub struct Predict {
    corpus: PathBuf,
    /// [default: the bundled model]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// The essays' prompts, for a model that reads the similarity measures
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Name a language only with at least this probability [default: the model's own]
    #[arg(long, value_name = "P", value_parser = probability)]
    precision: Option<f64>,
    /// Add the spans that drove each prediction
    #[arg(long)]
    evidence: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Predict {
    fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let model = open_model(self.model.as_deref())?;
        let mut output = Output::new(self.out.as_deref())?;
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        ensure!(
            prompts.is_some() || !model.card.uses_similarity,
            "this model reads the similarity measures, so it needs --prompts"
        );
        let predict = |essay: Essay| {
            let prompt = prompts.as_ref().map(|prompts| prompts.of(&essay)).transpose()?.flatten();
            let (findings, evidence) =
                Task { prompt, model: Some(&model), language_precision: self.precision, ..Task::default() }
                    .examine(&essay.text, essay.format.unwrap_or_default());
            let found = findings.get::<FirstLanguage>().expect("the task has a model");
            let mut line = json!({"id": essay.id, "language": found.language, "abstained": found.abstained, "candidates": found.candidates, "probabilities": found.probabilities});
            if self.evidence {
                line["evidence"] = json!(evidence.get::<FirstLanguage>());
            }
            Ok(json_line(&line))
        };
        self.input.each(&self.corpus, limits, predict, |line| output.write(&line))?;
        output.finish()
    }
}

#[derive(clap::Args)]
pub struct Report {
    #[arg(required = true)]
    corpus: Vec<PathBuf>,
    /// Describe this language alone, against all the others
    #[arg(long, value_name = "LANGUAGE")]
    l1: Option<String>,
    /// What to compare by: l1, group or a metadata key
    #[arg(long, default_value = "l1")]
    label: String,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Report {
    fn run(mut self, limits: &Limits) -> anyhow::Result<()> {
        self.input.metadata.push(self.label.clone());
        let labelled = samples(&self.input, &self.corpus, &self.label, None, limits)?;
        let only = self.l1.as_deref().map(|label| language_code(label).unwrap_or(label));
        if let Some(only) = only {
            ensure!(labelled.iter().any(|sample| sample.label == only), "--l1 is `{only}`, which no essay has");
        }
        let report = Reporting { models: Models::bundled(), with_examples: true, only }.report(&labelled);
        write_all(
            self.out.as_deref(),
            &if self.json { json_line(&report) } else { languages_text(&report).into_bytes() },
        )
    }
}

#[derive(clap::Args)]
pub struct ExperimentCommand {
    #[arg(long, value_name = "CORPUS")]
    source: PathBuf,
    #[arg(long, required = true, num_args = 1.., value_name = "CORPUS")]
    target: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "paper")]
    recipe: Recipe,
    /// Leave out a language with fewer essays in either corpus
    #[arg(long, default_value_t = 20, value_name = "N")]
    min_essays: usize,
    /// Print JSON in place of the text tables
    #[arg(long)]
    json: bool,
    /// Also write a report with plots and confusion matrices
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    learning: Learning,
    #[command(flatten)]
    input: CorpusOptions,
}

impl ExperimentCommand {
    fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let settings = self.learning.settings(self.recipe, self.min_essays.max(3))?;
        let read = |path: &PathBuf| samples(&self.input, std::slice::from_ref(path), "l1", None, limits);
        let source = read(&self.source)?;
        let bar = Bar::new();
        let on_target = |path: &PathBuf| {
            let experiment = Experiment::run(
                &settings,
                (&stem(&self.source), &source),
                (&stem(path), &read(path)?),
                &|stage, total| bar.step(stage, total),
            );
            experiment.with_context(|| {
                format!("{} shares too few languages with the source (see --min-essays)", path.display())
            })
        };
        let experiments = self.target.iter().map(on_target).collect::<anyhow::Result<Vec<_>>>()?;
        drop(bar);
        self.html.iter().try_for_each(|path| write_all(Some(path), experiment_page(&experiments).as_bytes()))?;
        write_all(
            self.out.as_deref(),
            &if self.json { json_line(&experiments) } else { experiment_text(&experiments).into_bytes() },
        )
    }
}
