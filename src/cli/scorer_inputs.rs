//! `scorer inputs`: what the shipped prior and the judge of passages read, for their trainers in `training/`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde_json::json;

use super::input::{CorpusOptions, Prompts, read_file};
use super::output::{Output, json_line};
use analysis::essay::{Essay, Limits};
use analysis::score::padding::{self, LONG_COPY, Padding, Topic};
use analysis::score::{Priors, Reading};
use analysis::sources::Models;
use analysis::subject::Subject;
use text::{Document, Format};

#[derive(clap::Args)]
pub struct Inputs {
    corpus: PathBuf,
    #[arg(long, value_name = "FILE")]
    prompts: PathBuf,
    /// Describe each sentence of the essays that have no score, in place of the qualities of those that have one
    #[arg(long)]
    sentences: bool,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Inputs {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        let prompts = Prompts::read(&self.prompts, limits)?;
        let read = |essay: Essay| prompts.required(&essay).map(|_| essay);
        let mut by_prompt = BTreeMap::<_, Vec<_>>::new();
        for essay in self.input.collect(&[self.corpus], limits, read)? {
            by_prompt.entry(essay.prompt.clone().unwrap_or_default()).or_default().push(essay);
        }
        let models = Models::bundled();
        let mut output = Output::new(None)?;
        for (id, essays) in by_prompt {
            let prompt = prompts.get(&id).expect("each essay's prompt was checked");
            let (scored, unscored): (Vec<_>, Vec<_>) = essays.iter().partition(|essay| essay.score.is_some());
            let known = scored.iter().take(Topic::MOST_ESSAYS);
            let known: Vec<_> = known.map(|essay| Document::of_essay(&essay.text, Format::Text)).collect();
            let topic = Topic::new(&Vec::from_iter(&known), prompt, &models.thesaurus);
            let describe = |essay: &&Essay| {
                let subject = Subject::new(&essay.text, Format::Text, Some(prompt), models);
                if self.sentences {
                    let (names, rows) = padding::sentence_inputs(&subject, topic.peers(false));
                    return json_line(&json!({"id": essay.id, "names": names, "sentences": rows}));
                }
                let padding = Padding::find(&subject, Some(&topic), LONG_COPY);
                let reading = Reading::new(&subject, &padding, None, true, None, &mut Vec::new());
                let sets: Vec<_> = reading.qualities.iter().map(|(set, _)| set).collect();
                json_line(&json!({"id": essay.id, "sets": sets, "qualities": reading.values()}))
            };
            let described = if self.sentences { &unscored } else { &scored };
            for line in described.par_iter().map(describe).collect::<Vec<_>>() {
                output.write(&line)?;
            }
        }
        output.finish()
    }
}

/// For measuring a prior on prompts that it was not fitted on.
#[derive(clap::Args)]
pub struct PriorOption {
    /// A file from `training/prior.py`, in place of the bundled one
    #[arg(long, value_name = "FILE", hide = true)]
    prior: Option<PathBuf>,
}

impl PriorOption {
    pub fn read(&self) -> anyhow::Result<Option<Priors>> {
        self.prior.as_ref().map(|path| Ok(serde_json::from_slice(&read_file(path)?)?)).transpose()
    }
}
