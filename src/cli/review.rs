//! `review watch` and `review teach`: what the review queue would pick from a corpus.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use foldhash::HashMap;
use serde_json::json;

use super::input::{CorpusOptions, read_file};
use super::output::{Output, json_line};
use analysis::essay::{Essay, Invalid, Limits};
use analysis::score::teaching::most_instructive;
use analysis::watch::{CAUTION, STARTER_PHRASES, Watch, check_phrases};
use files::corpus::{read_prompts, to_text};
use text::{Document, Span};

#[derive(clap::Subcommand)]
pub enum ReviewCommand {
    /// Print the essays that hold a watch phrase, with the places
    Watch(WatchCommand),
    /// Print which unscored essays of each prompt to score first, so that a scorer sees all lengths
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
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl TeachCommand {
    fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let measure = |essay: Essay| {
            let words = Document::new(&essay.text, essay.format.unwrap_or_default()).words().count();
            Ok((essay.prompt, essay.id, (words, essay.score.is_some())))
        };
        let mut by_prompt = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        self.input.each(&self.corpus, limits, measure, |(prompt, id, candidate)| {
            let (ids, candidates) = by_prompt.entry(prompt).or_default();
            ids.push(id);
            candidates.push(candidate);
            Ok(())
        })?;
        let mut output = Output::new(self.out.as_deref())?;
        for (prompt, (ids, candidates)) in &by_prompt {
            for at in most_instructive(candidates, self.count as usize) {
                output.write(&json_line(&json!({"id": ids[at], "prompt": prompt, "words": candidates[at].0})))?;
            }
        }
        output.finish()
    }
}
