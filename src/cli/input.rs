//! Reading corpora and prompts for a command.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};

use anyhow::{Context, anyhow, bail};
use indexmap::IndexMap;

use super::output::Bar;
use analysis::essay::{Essay, Invalid, Limits, PromptSpec};
use analysis::sources::Models;
use analysis::subject::Prompt;
use files::corpus::{self, DateOrder, Mapping, Reader, Row, RowError};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading files")]
pub struct CorpusOptions {
    /// Take a field from a column of another name, as in text=Answer or metadata.school=School
    #[arg(long = "column", visible_alias = "map", value_name = "FIELD=COLUMN")]
    columns: Vec<String>,
    /// The sheet of a workbook that has several tables
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// How to read a date such as 01/02/2026
    #[arg(long, value_name = "ORDER", visible_alias = "date-order")]
    dates: Option<DateOrder>,
    /// Put this before each id
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    id_prefix: String,
    /// The prompt of rows that name none
    #[arg(long, value_name = "ID")]
    pub prompt: Option<String>,
    /// Report each bad row and go on, where the default is to stop at the first
    #[arg(long)]
    skip_bad_rows: bool,
    /// Columns to read as metadata if they are there.
    #[arg(skip)]
    pub metadata: Vec<String>,
    /// Columns to read as traits' scores if they are there.
    #[arg(skip)]
    traits: Vec<String>,
}

impl CorpusOptions {
    pub fn expect_traits_of(&mut self, prompts: &Prompts) {
        self.traits = prompts.specs().flat_map(|spec| &spec.traits).map(|own| own.name.clone()).collect();
    }

    pub fn mapping(&self) -> anyhow::Result<Mapping> {
        let pairs = self.columns.iter().map(String::as_str);
        let mut mapping = Mapping::new(pairs).map_err(|cause| anyhow!("--column {cause}"))?;
        mapping.sheet = self.sheet.clone();
        mapping.dates = self.dates;
        mapping.id_prefix = self.id_prefix.clone();
        self.metadata.iter().for_each(|key| mapping.keep_as_metadata(key));
        mapping.keep_as_traits(self.traits.iter().map(String::as_str));
        Ok(mapping)
    }

    /// Runs `work` on every core and hands its results to `take` in input order. Memory does not grow with the file.
    /// An essay without an id gets its row's number.
    pub fn each<T: Send>(
        &self,
        path: &Path,
        limits: &Limits,
        work: impl Fn(Essay) -> Result<T, Invalid> + Sync,
        mut take: impl FnMut(T) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        const CHUNK: usize = 16;
        let mapping = self.mapping()?;
        let name = corpus::display_name(path);
        let process = &|mut row: Row| {
            let outcome = row.take_essay(self.prompt.as_deref(), limits).and_then(|mut essay| {
                essay.id.get_or_insert_with(|| format!("{}{}", self.id_prefix, row.number));
                work(essay).map_err(|invalid| row.explain(&invalid))
            });
            outcome.map_err(|RowError { row, detail, .. }| format!("{name}, row {row}: {detail}"))
        };
        let bar = Bar::new();
        let mut deliver = |receiver: mpsc::Receiver<Vec<Result<T, String>>>| {
            receiver.recv()?.into_iter().try_for_each(|outcome| {
                bar.step("essays", 0);
                match outcome {
                    Ok(result) => return take(result),
                    Err(fault) if self.skip_bad_rows => eprintln!("essaylens: skipped {fault}"),
                    Err(fault) => bail!(fault),
                }
                Ok(())
            })
        };
        let mut rows = 0;
        let summary = rayon::in_place_scope_fifo(|scope| {
            let mut chunk = Vec::new();
            let mut pending = VecDeque::new();
            let mut delivered = Ok(());
            let start = |chunk: Vec<Row>| {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(chunk.into_iter().map(process).collect())));
                receiver
            };
            let read = Reader { mapping: &mapping, limits, key: "text" }.read_path(path, &mut |row| {
                rows += 1;
                chunk.push(row);
                if chunk.len() == CHUNK {
                    pending.push_back(start(std::mem::take(&mut chunk)));
                }
                if pending.len() > 4 * rayon::current_num_threads() {
                    delivered = pending.pop_front().map_or(Ok(()), &mut deliver);
                }
                if delivered.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            delivered?;
            pending.push_back(start(chunk));
            pending.into_iter().try_for_each(deliver)?;
            anyhow::Ok(read?)
        })?;
        drop(bar);
        if rows == 0 {
            eprintln!("essaylens: {name} holds no essays");
        }
        if !summary.is_as_named() {
            summary.notes().iter().for_each(|note| eprintln!("essaylens: {name}: {note}"));
        }
        Ok(())
    }

    /// What `work` makes of each essay of some corpora.
    pub fn collect<T: Send>(
        &self,
        paths: &[PathBuf],
        limits: &Limits,
        work: impl Fn(Essay) -> Result<T, Invalid> + Sync,
    ) -> anyhow::Result<Vec<T>> {
        let mut results = Vec::new();
        for path in paths {
            self.each(path, limits, &work, |result| {
                results.push(result);
                Ok(())
            })?;
        }
        Ok(results)
    }
}

/// A prompts file. Each prompt is analysed when an essay first needs it.
#[derive(Default)]
pub struct Prompts {
    by_id: IndexMap<String, (PromptSpec, OnceLock<Prompt>)>,
    /// In place of the bundled ones.
    models: Option<Models>,
}

impl Prompts {
    pub fn read(path: &Path, limits: &Limits) -> anyhow::Result<Self> {
        let specs = corpus::read_prompts(path, limits)?.into_iter();
        Ok(Self { by_id: specs.map(|(id, spec)| (id, (spec, OnceLock::new()))).collect(), models: None })
    }

    pub fn prepared_with(self, models: Models) -> Self {
        Self { models: Some(models), ..self }
    }

    pub fn specs(&self) -> impl Iterator<Item = &PromptSpec> {
        self.by_id.values().map(|(spec, _)| spec)
    }

    /// Each prompt after its id.
    pub fn all(&self) -> impl Iterator<Item = (&str, &PromptSpec, &Prompt)> {
        self.by_id.iter().filter_map(|(id, (spec, _))| Some((id.as_str(), spec, self.get(id)?)))
    }

    pub fn get(&self, id: &str) -> Option<&Prompt> {
        let (spec, prompt) = self.by_id.get(id)?;
        Some(prompt.get_or_init(|| Prompt::prepare(spec, 1, self.models.as_ref().unwrap_or(Models::bundled()))))
    }

    /// The essay's prompt, whose scale its scores must fit.
    pub fn of(&self, essay: &Essay) -> Result<Option<&Prompt>, Invalid> {
        let Some(id) = &essay.prompt else { return Ok(None) };
        let prompt =
            self.get(id).ok_or_else(|| Invalid::new("prompt", format!("is `{id}`, which the prompts file lacks")))?;
        prompt.rubric.check_row(essay).map(|()| Some(prompt))
    }

    /// The same for a command that cannot use an essay without one.
    pub fn required(&self, essay: &Essay) -> Result<&Prompt, Invalid> {
        self.of(essay)?.ok_or_else(|| Invalid::new("prompt", "is missing; name one for such rows with --prompt"))
    }
}

pub fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
