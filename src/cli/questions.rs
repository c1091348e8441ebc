//! `questions`: what the judges of marks and key points are asked, for `training/judges.py` to learn from.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::encoder::EncoderOnDemand;
use super::input::{CorpusOptions, Prompts};
use super::output::{Output, json_line};
use super::score::models_with_judges;
use analysis::essay::{Essay, Limits};
use analysis::subject::Subject;

#[derive(clap::Args)]
pub struct Questions {
    corpus: PathBuf,
    #[arg(long, value_name = "FILE")]
    prompts: PathBuf,
    /// The judges that have been fitted so far
    #[arg(long, value_name = "FILE")]
    judges: PathBuf,
    /// Print the questions to these judges
    #[arg(long, required = true, value_delimiter = ',', value_name = "NAME")]
    to: Vec<String>,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Questions {
    pub fn run(self, limits: &Limits, encoder_dir: &Path) -> anyhow::Result<()> {
        let models = models_with_judges(Some(&self.judges))?;
        let prompts = Prompts::read(&self.prompts, limits)?.prepared_with(models.clone());
        let is_wanted = |judge: &str| self.to.iter().any(|wanted| wanted == judge);
        let wants_points = ["support", "point", "confirmation"].into_iter().any(is_wanted);
        if wants_points {
            let encoder = EncoderOnDemand::new(encoder_dir);
            prompts.all().try_for_each(|(_, _, prompt)| encoder.equip(prompt))?;
        }
        let ask = |essay: Essay| {
            let record = RefCell::new(Vec::new());
            let prompt = prompts.required(&essay)?;
            let subject =
                Subject::new(&essay.text, essay.format.unwrap_or_default(), Some(prompt), &models).recording(&record);
            subject.comparison();
            if wants_points {
                subject.key_points();
            }
            if let Some(sources) = prompt.sources.as_ref().filter(|_| is_wanted("importance")) {
                sources.weigh_sentences(&subject.panel());
            }
            let mut questions = record.take();
            questions.retain(|question| is_wanted(question.judge));
            let names: BTreeMap<_, _> = questions.iter().map(|question| (question.judge, &question.names)).collect();
            Ok(json_line(&json!({"names": names, "questions": questions})))
        };
        let mut output = Output::new(None)?;
        self.input.each(&self.corpus, limits, ask, |line| output.write(&line))?;
        output.finish()
    }
}
