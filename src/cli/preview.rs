//! `corpus preview`.

use std::fmt::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::input::{CorpusOptions, Prompts};
use super::output::{json_line, write_all};
use analysis::essay::Limits;
use files::corpus::{self, Reader, likeness};

/// How much of an essay's start, and of its end, a terminal shows.
const EDGE_CHARS: usize = 150;

#[derive(clap::Args)]
pub struct Preview {
    corpus: PathBuf,
    /// Also check each row's prompt and scores against these
    #[arg(long, value_name = "FILE")]
    prompts: Option<PathBuf>,
    /// Print what `POST /v1/batches?preview=true` answers
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: CorpusOptions,
}

impl Preview {
    pub fn run(mut self, limits: &Limits) -> anyhow::Result<()> {
        let prompts = self.prompts.as_deref().map(|path| Prompts::read(path, limits)).transpose()?;
        prompts.iter().for_each(|prompts| self.input.expect_traits_of(prompts));
        let mut preview = corpus::Preview::default();
        let mut likenesses = HashSet::default();
        let reader = Reader { mapping: &self.input.mapping()?, limits, key: "text" };
        let summary = reader.read_path(&self.corpus, &mut |mut row| {
            let essay = row.take_essay(self.input.prompt.as_deref(), limits).and_then(|essay| {
                let fits = prompts.as_ref().map_or(Ok(None), |prompts| prompts.of(&essay));
                fits.map(|_| essay).map_err(|invalid| row.explain(&invalid))
            });
            match essay {
                Ok(essay) => {
                    let is_repeat = likeness(&essay, essay.id.is_some()).is_some_and(|own| !likenesses.insert(own));
                    preview.repeated += usize::from(is_repeat);
                    preview.add_essay(row.number, &essay);
                }
                Err(error) => preview.add_error(error),
            }
            ControlFlow::Continue(())
        })?;
        let preview = corpus::Preview { summary, ..preview };
        write_all(None, &if self.json { json_line(&preview) } else { describe(&preview)?.into_bytes() })
    }
}

fn describe(preview: &corpus::Preview) -> Result<String, std::fmt::Error> {
    let corpus::Preview { summary, total, failed, repeated, essays, errors, .. } = preview;
    let mut page = format!("format: {}\n", summary.format.as_deref().unwrap_or("empty"));
    summary.notes().iter().try_for_each(|note| writeln!(page, "{note}"))?;
    writeln!(page, "rows: {total}, of which {failed} would fail and {repeated} repeat an earlier one")?;
    essays.iter().try_for_each(|essay| writeln!(page, "\n{}", describe_essay(essay)))?;
    if !errors.is_empty() {
        writeln!(page, "\nwould fail:")?;
    }
    errors.iter().try_for_each(|error| writeln!(page, "  row {}: {}", error.row, printable(&error.detail)))?;
    if *failed > errors.len() {
        writeln!(page, "  and {} more", failed - errors.len())?;
    }
    Ok(page)
}

fn describe_essay(essay: &Map<String, Value>) -> String {
    let details = essay.iter().filter(|(field, _)| *field != "text").map(|(field, value)| format!("{field} {value}"));
    let text: Vec<char> = printable(essay.get("text").and_then(Value::as_str).unwrap_or_default()).chars().collect();
    let shown: String = match text.len().checked_sub(EDGE_CHARS).filter(|end| *end > EDGE_CHARS) {
        Some(end) => text[..EDGE_CHARS].iter().chain(&[' ', '…', ' ']).chain(&text[end..]).collect(),
        None => text.into_iter().collect(),
    };
    format!("{}\n  {shown}", details.collect::<Vec<_>>().join(", "))
}

/// On one line, and with nothing that a terminal would obey.
fn printable(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.join(" ¶ ").replace(char::is_control, " ")
}
