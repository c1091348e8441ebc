//! `review watch` and `review teach`: what the review queue would pick from a corpus.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use foldhash::HashMap;
use serde_json::json;

use super::input::{CorpusOptions, Prompts, read_file};
use super::output::{Output, json_line};
use super::scorer_inputs::PriorOption;
use analysis::essay::{Essay, Invalid, Limits};
use analysis::score::Priors;
use analysis::score::teaching::{self, Candidate};
use analysis::watch::{CAUTION, STARTER_PHRASES, Watch, check_phrases};
use files::corpus::{read_prompts, to_text};
use text::{Document, Span};

#[derive(clap::Subcommand)]
pub enum ReviewCommand {
    /// Print the essays that hold a watch phrase, with the places
    Watch(WatchCommand),
    /// Print which unscored essays of each prompt to score first, so that a scorer learns most from them
    Teach(TeachCommand),
}

impl ReviewCommand {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        match self {
            Self::Watch(command) => command.run(limits),
            Self::Teach(command) => command.run(limits),
        }
    }
}

#[derive(clap::Args)]
pub struct WatchCommand {
    /// A file or folder of essays, or - for standard input
    corpus: PathBuf,
    /// A text file with one phrase a line [default: the starter list]
    #[arg(long, value_name = "FILE")]
    phrases: Option<PathBuf>,
    /// A JSON array of prompts. Without it, quotations of the sources count too
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl WatchCommand {
    fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let phrases = match &self.phrases {
            Some(path) => read_phrases(path)?,
            None => lines_of(STARTER_PHRASES),
        };
        let prompts = self.prompts.as_deref().map(|path| read_prompts(path, limits)).transpose()?;
        let by_prompt: HashMap<_, _> =
            prompts.iter().flatten().map(|(id, spec)| (id.as_str(), Watch::new(&phrases, spec))).collect();
        let without_prompt = Watch::new(&phrases, &Default::default());
        let find = |essay: Essay| {
            let lacks = |id| Invalid::new("prompt", format!("is `{id}`, which the prompts file lacks"));
            let watch = match essay.prompt.as_deref().filter(|_| prompts.is_some()) {
                Some(id) => by_prompt.get(id).ok_or_else(|| lacks(id))?,
                None => &without_prompt,
            };
            let spans = watch.find(&essay.text, essay.format.unwrap_or_default());
            Ok((!spans.is_empty()).then(|| finding(&essay, &spans)))
        };
        let mut output = Output::new(self.out.as_deref())?;
        let mut essays = 0;
        let mut found = 0;
        self.input.each(&self.corpus, limits, find, |line| {
            essays += 1;
            found += usize::from(line.is_some());
            output.write(&line.unwrap_or_default())
        })?;
        output.finish()?;
        eprintln!("Essays with a watch phrase: {found} of {essays}. {CAUTION}");
        Ok(())
    }
}

fn read_phrases(path: &Path) -> anyhow::Result<Vec<String>> {
    let name = || path.display().to_string();
    let phrases = lines_of(&to_text(&read_file(path)?).with_context(name)?);
    ensure!(!phrases.is_empty(), "{} has no phrases", name());
    check_phrases(&phrases).with_context(name)?;
    Ok(phrases)
}

fn lines_of(text: &str) -> Vec<String> {
    text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
}

fn finding(essay: &Essay, spans: &[Span]) -> Vec<u8> {
    let characters: Vec<_> = essay.text.chars().collect();
    let place = |span: &Span| json!({"start": span.start, "end": span.end, "text": String::from_iter(&characters[span.range()])});
    json_line(&json!({"id": essay.id, "prompt": essay.prompt, "watched": Vec::from_iter(spans.iter().map(place))}))
}

#[derive(clap::Args)]
pub struct TeachCommand {
    /// A file or folder of essays, or - for standard input. Those with a score count as known
    corpus: PathBuf,
    /// How many to choose for each prompt
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..=10_000))]
    count: u32,
    /// A JSON array of prompts. Without it, the use of sources is not looked at
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    #[command(flatten)]
    prior: PriorOption,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl TeachCommand {
    fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        let priors = self.prior.read()?;
        let mut by_prompt = BTreeMap::<_, Vec<_>>::new();
        let check = |essay: Essay| prompts.as_ref().map(|prompts| prompts.required(&essay)).transpose().map(|_| essay);
        for essay in self.input.collect(&[self.corpus], limits, check)? {
            by_prompt.entry(essay.prompt.clone()).or_default().push(essay);
        }
        let mut output = Output::new(self.out.as_deref())?;
        for (id, essays) in &by_prompt {
            let prompt = prompts.as_ref().zip(id.as_ref()).and_then(|(prompts, id)| prompts.get(id));
            let class: Vec<_> = essays.iter().map(Candidate::of).collect();
            for at in
                teaching::choose(priors.as_ref().unwrap_or(Priors::bundled()), prompt, &class, self.count as usize)
            {
                let words = Document::of_essay(class[at].text, class[at].format).words().count();
                output.write(&json_line(&json!({"id": essays[at].id, "prompt": id, "words": words})))?;
            }
        }
        output.finish()
    }
}
