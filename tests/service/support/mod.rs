mod client;
mod database;
mod pooler;
mod proxy;
mod receiver;
mod server;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use client::{Client, Reply};
pub use database::Database;
pub use pooler::{Pooler, free_port, open_folder, unprivileged};
pub use proxy::Proxy;
pub use receiver::Receiver;
pub use server::Server;

pub const PROMPT: &str = "sample-group-work";
pub const TEXT: &str = "Groups solve problems faster, but a few members do all the work.";

/// The binary, deaf to the settings of whoever runs the tests.
pub fn essaylens() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_essaylens"));
    let theirs = std::env::vars_os()
        .map(|(name, _)| name)
        .filter(|name| name == "DATABASE_URL" || name.to_string_lossy().starts_with("ESSAYLENS_"));
    theirs.for_each(|name| _ = command.env_remove(name));
    // No test downloads the encoder. Those that need it are told where it is.
    let encoder = std::env::var_os("ESSAYLENS_ENCODER_DIR");
    command.env(
        "ESSAYLENS_ENCODER_DIR",
        encoder.unwrap_or_else(|| concat!(env!("CARGO_TARGET_TMPDIR"), "/no-encoder").into()),
    );
    command.env("HF_HUB_OFFLINE", "1").current_dir(std::env::temp_dir());
    command
}

pub fn on_database(url: &str) -> Command {
    let mut command = essaylens();
    command.env("DATABASE_URL", url);
    command
}

pub fn run(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

#[track_caller]
pub fn stdout(command: &mut Command, input: &str) -> String {
    let output = run(command, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What a command that must fail says.
#[track_caller]
pub fn complaint(command: &mut Command, input: &str) -> String {
    let output = run(command, input);
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn to_lines(rows: impl IntoIterator<Item = Value>) -> String {
    rows.into_iter().map(|row| format!("{row}\n")).collect()
}

pub fn sample_essays() -> Vec<Value> {
    parse_lines(include_str!("../../../samples/essays.jsonl"))
}

/// All model-written. Fixtures record their results, so the list never changes.
pub fn sample_and_hard_essays() -> Vec<Value> {
    [sample_essays(), hard_essays()].concat()
}

pub fn hard_essays() -> Vec<Value> {
    parse_lines(include_str!("../../fixtures/hard-essays.jsonl"))
}

pub fn sample_prompt() -> Value {
    let mut prompt = serde_json::from_str::<Value>(include_str!("../../../samples/prompt.json")).unwrap()[0].take();
    prompt.as_object_mut().unwrap().remove("id");
    prompt
}

pub fn essay(id: &str) -> Value {
    json!({"id": id, "text": TEXT, "prompt": PROMPT})
}

pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Essays in three made-up styles, first seen in an order that is not alphabetical.
pub fn labelled_essays(each: usize) -> Vec<Value> {
    let styles = [
        ("zh", "In a word, the society develop very fast."),
        ("de", "I think, that this is since years so."),
        ("ar", "And it is good and it is nice and useful."),
    ];
    let samples = sample_essays();
    let labelled = |at: usize| {
        let (l1, habit) = styles[at % 3];
        json!({"id": format!("l{at}"), "l1": l1, "text": format!("{habit} {} {habit}", samples[at / 3 % samples.len()]["text"].as_str().unwrap())})
    };
    (0..3 * each).map(labelled).collect()
}

/// Later releases may add fields, but not drop or change any.
#[track_caller]
pub fn assert_holds(found: &Value, expected: &Value, place: &str) {
    match expected {
        Value::Object(fields) => {
            for (name, value) in fields {
                let field = found.get(name).unwrap_or_else(|| panic!("{place} lacks `{name}`: {found}"));
                assert_holds(field, value, &format!("{place} {name}"));
            }
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&found[at], item, &format!("{place} {at}")))
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

/// Waits for something that must happen. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(240), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub fn signal(pid: u32, signal: libc::c_int) {
    // SAFETY: sending a signal touches no memory.
    assert_eq!(unsafe { libc::kill(pid as libc::pid_t, signal) }, 0);
}

/// A child that is asked to stop, and waited for, when its test ends.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            signal(self.0.id(), libc::SIGTERM);
            let _ = self.0.wait();
        }
    }
}
