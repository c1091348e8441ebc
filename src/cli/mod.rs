//! The command line: it parses, calls and prints.

#[cfg(feature = "server")]
mod admin;
mod check;
mod corpora;
mod encoder;
mod input;
mod key_points;
mod nli;
mod output;
mod overlap;
mod preview;
mod questions;
mod review;
mod score;
mod scorer;
mod scorer_inputs;
#[cfg(feature = "server")]
mod serve;
mod study;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use files::corpus::pdf;
use files::settings::Settings;

/// Shows how an essay uses its sources, what a rater would give it, and which first language shows in it.
#[derive(Parser)]
#[command(name = "essaylens", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "server")]
    #[command(flatten)]
    serve: serve::Serve,
    /// The folder of the embedded database [default: essaylens in the user's data folder]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// A settings file, in place of config/essaylens.toml
    #[arg(long, global = true, env = "ESSAYLENS_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
    /// The number of threads for analysis [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the service; also what a bare `essaylens` does
    #[cfg(feature = "server")]
    Serve(serve::Serve),
    /// Analyse a corpus: one result a line, in input order
    Score(score::Score),
    /// Find each essay's language errors, with their corrections
    Check(check::Check),
    /// Print each essay's clauses or dependency trees
    Parse(score::Parse),
    /// Train, apply and evaluate native-language models
    #[command(subcommand)]
    Nli(nli::Nli),
    /// Fit score models
    #[command(subcommand)]
    Scorer(scorer::ScorerCommand),
    /// Install the model that key points and the scorer recipe `deep` need
    #[command(subcommand)]
    Encoder(encoder::EncoderCommand),
    /// Report whether the similarity measures track the human scores
    Study(study::StudyCommand),
    /// Find the essays of a corpus that need a person
    #[command(subcommand)]
    Review(review::ReviewCommand),
    /// Find the essays that share passages with each other: one pair a line, the longest first
    Overlap(overlap::Overlap),
    /// Build and convert corpora
    #[command(subcommand)]
    Corpus(corpora::CorpusCommand),
    #[command(flatten)]
    #[cfg(feature = "server")]
    Admin(admin::Admin),
    /// Suggest key points from each prompt's sources, for a teacher to edit
    KeyPoints(key_points::Suggest),
    /// Print what the judges of marks and key points are asked, for training them
    #[command(hide = true)]
    Questions(questions::Questions),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == pdf::CHILD_ARGUMENT) {
        return pdf::run_child();
    }
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.chain().any(is_broken_pipe) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("essaylens: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn is_broken_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    cause.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

fn run(arguments: Arguments) -> anyhow::Result<()> {
    let mut settings = Settings::load(arguments.config.as_deref(), arguments.data_dir.as_deref())?;
    settings.server.workers = arguments.threads.filter(|threads| *threads > 0).unwrap_or(settings.server.workers);
    let limits = &settings.limits.clone();
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build_global()?;
    }
    #[cfg(feature = "server")]
    anyhow::ensure!(
        arguments.command.is_none() || arguments.serve == serve::Serve::default(),
        "the options of `serve` go after that word"
    );
    #[cfg(feature = "server")]
    let command = arguments.command.unwrap_or(Command::Serve(arguments.serve));
    #[cfg(not(feature = "server"))]
    let Some(command) = arguments.command else { anyhow::bail!("this build has no server; name a command") };
    match command {
        #[cfg(feature = "server")]
        Command::Serve(command) => command.run(settings),
        #[cfg(feature = "server")]
        Command::Admin(command) => command.run(settings),
        Command::Encoder(command) => command.run(&settings.encoder_dir),
        Command::Score(command) => command.run(limits, &settings.encoder_dir),
        Command::Check(command) => command.run(limits),
        Command::Parse(command) => command.run(limits),
        Command::Nli(command) => command.run(limits),
        Command::Scorer(command) => command.run(limits, &settings.encoder_dir),
        Command::Study(command) => command.run(limits),
        Command::Review(command) => command.run(limits),
        Command::Overlap(command) => command.run(limits),
        Command::Corpus(command) => command.run(limits),
        Command::KeyPoints(command) => command.run(limits),
        Command::Questions(command) => command.run(limits, &settings.encoder_dir),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "essaylens", &mut script);
            output::write_all(None, &script)
        }
    }
}
