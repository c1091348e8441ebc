//! `corpus acl`, `convert`, `preview` and `background`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::input::{CorpusOptions, read_file};
use super::output::{Output, json_line, write_all};
use analysis::essay::{Essay, Limits};
use analysis::sources::{Models, count_tuple_features};
use files::corpus::{essay_from_paper, files_in, to_text};
use text::Document;

#[derive(clap::Subcommand)]
pub enum CorpusCommand {
    /// Build a corpus from papers in plain text, labelled by their authors' e-mail domains
    Acl {
        /// Text files, or folders of them
        #[arg(required = true)]
        papers: Vec<PathBuf>,
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Print any corpus as JSON Lines, to see how it is read
    Convert {
        corpus: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        input: CorpusOptions,
    },
    /// Show how a file would be read: its format, its columns, the first essays and the rows that would fail
    Preview(super::preview::Preview),
    /// Count the tuple features of a corpus, for rebuilding the idf table of AMC
    #[command(hide = true)]
    Background {
        corpus: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        #[command(flatten)]
        input: CorpusOptions,
    },
}

impl CorpusCommand {
    pub fn run(self, limits: &Limits) -> anyhow::Result<()> {
        match self {
            Self::Acl { papers, out } => label_papers(&papers, out.as_deref()),
            Self::Convert { corpus, out, input } => {
                let mut output = Output::new(out.as_deref())?;
                input.each(&corpus, limits, |essay| Ok(essay_line(&essay)), |line| output.write(&line))?;
                output.finish()
            }
            Self::Preview(command) => command.run(limits),
            Self::Background { corpus, out, input } => {
                let parse = |essay: Essay| {
                    Ok(Models::bundled().parser.parse(&Document::new(&essay.text, essay.format.unwrap_or_default())))
                };
                write_all(
                    out.as_deref(),
                    count_tuple_features(input.collect(&[corpus], limits, parse)?.into_iter()).as_bytes(),
                )
            }
        }
    }
}

fn label_papers(paths: &[PathBuf], out: Option<&Path>) -> anyhow::Result<()> {
    let mut output = Output::new(out)?;
    let mut kept = 0;
    for path in paths {
        for file in files_in(path).with_context(|| format!("cannot read {}", path.display()))? {
            let text = to_text(&read_file(&file)?).with_context(|| file.display().to_string())?;
            match essay_from_paper(&file.file_stem().unwrap_or_default().to_string_lossy(), &text) {
                Ok(essay) => output.write(&essay_line(&essay)).map(|()| kept += 1)?,
                Err(reason) => eprintln!("left out {}: it {reason}", file.display()),
            }
        }
    }
    ensure!(kept > 0, "no paper could be labelled");
    output.finish()
}

fn essay_line(essay: &Essay) -> Vec<u8> {
    let mut fields = serde_json::json!(essay);
    fields.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    json_line(&fields)
}
