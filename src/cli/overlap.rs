//! `overlap`.

use std::cmp::Reverse;
use std::path::PathBuf;

use foldhash::HashMap;

use super::input::CorpusOptions;
use super::output::{Bar, Output, json_line};
use analysis::essay::{Essay, Invalid, Limits};
use analysis::overlap::{Entry, Given, Key, NOTE, Wording, Writer, link_all, templates};
use files::corpus::read_prompts;

#[derive(clap::Args)]
pub struct Overlap {
    /// A file or folder of essays, or - for standard input
    corpus: PathBuf,
    /// A JSON array of prompts. Without it, quotations of the sources count as shared
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Print the passages that five or more writers share, in place of the pairs
    #[arg(long)]
    templates: bool,
    /// Write to this file in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: CorpusOptions,
}

/// The essays of a corpus, by position.
#[derive(Default)]
struct Corpus {
    ids: Vec<String>,
    entries: Vec<Entry>,
    /// Kept only for templates, which are printed with their text.
    texts: Vec<Option<String>>,
}

impl Overlap {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let mut output = Output::new(self.out.as_deref())?;
        let Corpus { ids, entries, texts } = self.read(limits)?;
        let bar = Bar::new();
        let mut links = link_all(&entries, &|| bar.step("comparing", entries.len()));
        drop((bar, entries));
        let id = |essay: Key| ids[essay as usize].as_str();
        let (found, kind) = if self.templates {
            let templates = templates(&links);
            for template in &templates {
                let text = texts[template.example.0 as usize].as_deref();
                output.write(&json_line(&template.finding(text, usize::MAX, |essay| Some(id(essay)))))?;
            }
            (templates.len(), "Templates")
        } else {
            links.retain(|link| link.pair_words().is_some());
            links.sort_by_cached_key(|link| (Reverse(link.pair_words()), link.essays));
            for pair in links.iter().filter_map(|link| link.pair(link.essays[0], link.essays.map(id))) {
                output.write(&json_line(&pair))?;
            }
            (links.len(), "Pairs")
        };
        output.finish()?;
        eprintln!("{kind} among {} essays: {found}. {}", ids.len(), if found > 0 { NOTE } else { "" });
        if found > 0 && self.prompts.is_none() {
            eprintln!("Without --prompts, quotations of the sources and the question are among these.");
        }
        Ok(())
    }

    fn read(&self, limits: &Limits) -> anyhow::Result<Corpus> {
        let prompts = self.prompts.as_deref().map(|path| read_prompts(path, limits)).transpose()?;
        let given: HashMap<_, _> = prompts.iter().flatten().map(|(id, spec)| (id.as_str(), Given::of(spec))).collect();
        let nothing = Given::default();
        let read = |essay: Essay| {
            let lacks = |id| Invalid::new("prompt", format!("is `{id}`, which the prompts file lacks"));
            let given = match essay.prompt.as_deref().filter(|_| prompts.is_some()) {
                Some(id) => given.get(id).ok_or_else(|| lacks(id))?,
                None => &nothing,
            };
            let id = essay.id.unwrap_or_default();
            let wording = Wording::new(&essay.text, essay.format.unwrap_or_default(), given);
            let writer = Writer::of(essay.author.as_deref(), &id);
            Ok((id, Entry { wording, writer }, self.templates.then_some(essay.text)))
        };
        let mut corpus = Corpus::default();
        self.input.each(&self.corpus, limits, read, |(id, entry, text)| {
            corpus.ids.push(id);
            corpus.entries.push(entry);
            corpus.texts.push(text);
            Ok(())
        })?;
        Ok(corpus)
    }
}
