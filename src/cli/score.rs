//! `score` and `parse`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use serde_json::json;

use super::encoder::EncoderOnDemand;
use super::input::{CorpusOptions, Prompts, read_file};
use super::nli::open_model;
use super::output::{Output, json_line};
use analysis::engine::{EssayResult, ExportNames, Task};
use analysis::essay::{Essay, Limits};
use analysis::score::{Scorer, ScorerFile};
use analysis::sources::{Judges, Models};
use files::reports::CsvLayout;
use text::{Clause, Document, Syntax, to_conllu};

#[derive(clap::Args)]
pub struct Score {
    /// A file or folder of essays, or - for standard input
    corpus: PathBuf,
    /// A JSON array of prompts with their sources
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Score models from `scorer train`
    #[arg(long, value_name = "MODEL")]
    scorer: Option<PathBuf>,
    /// A native-language model [default: the bundled one]
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Other weights for marks and key points, for measuring them
    #[arg(long, hide = true, value_name = "FILE")]
    judges: Option<PathBuf>,
    /// Predict no first language
    #[arg(long, conflicts_with = "model")]
    no_native_language: bool,
    /// Add the spans behind the figures
    #[arg(long, conflicts_with = "csv")]
    evidence: bool,
    /// Write CSV for a spreadsheet, as an --out that ends in .csv does
    #[arg(long)]
    csv: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Score {
    pub fn run(mut self, limits: &Limits, encoder_dir: &Path) -> anyhow::Result<()> {
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        let encoder = EncoderOnDemand::new(encoder_dir);
        let scorers = self.scorer.as_ref().map(|path| open_scorers(path, &encoder)).transpose()?.unwrap_or_default();
        let model = (!self.no_native_language).then(|| open_model(self.model.as_deref())).transpose()?;
        let is_csv = self.csv
            || self
                .out
                .as_ref()
                .is_some_and(|out| out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")));
        let specs = || prompts.iter().flat_map(Prompts::specs);
        let sources = specs().flat_map(|spec| &spec.sources);
        let layout = is_csv.then(|| {
            CsvLayout::new(ExportNames {
                has_languages: !self.no_native_language,
                sources: sources.map(|source| source.name.clone()).collect(),
                key_points: specs().flat_map(|spec| &spec.key_points).map(|point| point.name.clone()).collect(),
                traits: specs().flat_map(|spec| &spec.traits).map(|own| own.name.clone()).collect(),
            })
        });
        let mut output = Output::new(self.out.as_deref())?;
        layout.iter().try_for_each(|layout| output.write(&layout.header()))?;
        let models = models_with_judges(self.judges.as_deref())?;
        let prompts = prompts.unwrap_or_default().prepared_with(models.clone());
        self.input.expect_traits_of(&prompts);
        // Listing the prompts analyses them all, which is a waste if none wants this.
        let wants_provisional = prompts.specs().any(|spec| spec.provisional_scores);
        let provisional: BTreeMap<_, _> = wants_provisional
            .then(|| prompts.all())
            .into_iter()
            .flatten()
            .filter(|(_, spec, _)| spec.provisional_scores)
            .filter_map(|(id, _, prompt)| Some((id, Scorer::provisional(prompt)?)))
            .collect();
        let score = |essay: Essay| {
            let prompt = prompts.of(&essay)?;
            // No fault of the row's, so it stops the command even where bad rows are skipped.
            if let Some(Err(error)) = prompt.map(|prompt| encoder.equip(prompt)) {
                return Ok(Err(error));
            }
            let scorer =
                essay.prompt.as_ref().and_then(|id| scorers.0.get(id).or_else(|| provisional.get(id.as_str())));
            let task = Task {
                language_precision: None,
                prompt,
                similarity: true,
                model: model.as_deref(),
                scorer,
                watch: None,
                models: &models,
                evidence: self.evidence,
            };
            let (findings, evidence) = task.examine(&essay.text, essay.format.unwrap_or_default());
            let mut result = EssayResult::new(
                essay.id.clone().unwrap_or_default(),
                &essay,
                prompt.map(|prompt| prompt.version),
                findings,
            );
            result.evidence = self.evidence.then_some(evidence);
            Ok(Ok(layout.as_ref().map_or_else(|| json_line(&result), |layout| layout.row(&result))))
        };
        self.input.each(&self.corpus, limits, score, |line| output.write(&line?))?;
        output.finish()
    }
}

fn open_scorers(path: &Path, encoder: &EncoderOnDemand) -> anyhow::Result<ScorerFile> {
    let mut scorers = ScorerFile::read(&read_file(path)?).map_err(|error| anyhow!("{} {error}", path.display()))?;
    if scorers.0.values().any(Scorer::lacks_encoder) {
        let encoder = encoder.get()?;
        scorers.0.values_mut().try_for_each(|scorer| scorer.use_encoder(encoder.clone()))?;
    }
    Ok(scorers)
}

pub fn models_with_judges(path: Option<&Path>) -> anyhow::Result<Models> {
    let Some(path) = path else { return Ok(Models::bundled().clone()) };
    let judges = Judges::read(std::str::from_utf8(&read_file(path)?)?)
        .map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
    Ok(Models { judges: judges.into(), ..Models::bundled().clone() })
}

#[derive(clap::Args)]
pub struct Parse {
    /// A file or folder of essays, or - for standard input
    corpus: PathBuf,
    /// Print Universal Dependencies trees
    #[arg(long)]
    conllu: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

#[derive(serde::Serialize)]
struct HeadWord<'a> {
    lemma: &'a str,
    start: u32,
    end: u32,
}

#[derive(serde::Serialize)]
struct Phrase<'a> {
    preposition: &'a str,
    #[serde(flatten)]
    noun: HeadWord<'a>,
}

#[derive(serde::Serialize)]
struct Tuple<'a> {
    verb: HeadWord<'a>,
    subject: Option<HeadWord<'a>>,
    object: Option<HeadWord<'a>>,
    pps: Vec<Phrase<'a>>,
    passive: bool,
    negated: bool,
}

impl Parse {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let mut output = Output::new(self.out.as_deref())?;
        let parse = |essay: Essay| {
            let id = essay.id.unwrap_or_default();
            let syntax = Models::bundled().parser.parse(&Document::new(&essay.text, essay.format.unwrap_or_default()));
            if self.conllu {
                return Ok(to_conllu(&id, &essay.text, &syntax).into_bytes());
            }
            let clauses: Vec<_> = syntax.clauses.iter().map(|clause| tuple(&syntax, clause)).collect();
            Ok(format!(
                "{{\"id\":{},\"clauses\":{}}}\n",
                json!(id),
                serde_json::to_string(&clauses).expect("tuples are plain data")
            )
            .into_bytes())
        };
        self.input.each(&self.corpus, limits, parse, |lines| output.write(&lines))?;
        output.finish()
    }
}

fn tuple<'a>(syntax: &'a Syntax, clause: &Clause) -> Tuple<'a> {
    let word = |at: usize| HeadWord {
        lemma: syntax.meaning(at).as_str(),
        start: syntax.words[at].span.start,
        end: syntax.words[at].span.end,
    };
    Tuple {
        verb: word(clause.verb),
        subject: clause.subject.map(word),
        object: clause.object.map(word),
        pps: clause
            .pps
            .iter()
            .map(|&(preposition, noun)| Phrase { preposition: word(preposition).lemma, noun: word(noun) })
            .collect(),
        passive: clause.passive,
        negated: clause.negated,
    }
}
