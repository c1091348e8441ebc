//! PDFs with a text layer.
//!
//! The parser unpacks streams and follows references without bounds, and panics on damage. So each file is read by a
//! child process, whose memory and time the system limits.

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use pdf_extract::{Document, Object, PlainTextOutput};

use crate::essay::Limits;
use crate::formats::corpus::fault::PastLimit;
use crate::formats::corpus::spool;

/// The argument that makes the program such a child.
pub const CHILD_ARGUMENT: &str = "--read-pdf";
const MEMORY_BYTES: usize = 512 << 20;
const PROCESSOR_SECONDS: usize = 10;
/// The child's exit status when what it printed is why it refuses the file.
const REFUSED: u8 = 3;
/// A scanner's stamp on each page has fewer words.
const FEWEST_WORDS_BESIDE_PICTURE: usize = 8;

pub(super) fn text(file: &[u8], limits: &Limits) -> io::Result<String> {
    let mut command = Command::new(own_program()?);
    command.arg(CHILD_ARGUMENT).env_clear().stdin(spool(file)?).stdout(Stdio::piped()).stderr(Stdio::null());
    // SAFETY: between fork and exec this only makes system calls.
    unsafe { command.pre_exec(confine) };
    let mut child = command.spawn()?;
    let most_bytes = limits.essay_chars.saturating_mul(char::MAX.len_utf8());
    let mut printed = Vec::new();
    // The pipe is closed after this, which ends a child that has more to say.
    let read = child.stdout.take().map(|pipe| pipe.take(most_bytes as u64 + 1).read_to_end(&mut printed));
    let status = child.wait()?;
    read.transpose()?;
    let past = match (status.code(), status.signal()) {
        _ if printed.len() > most_bytes => PastLimit::essay_chars(limits.essay_chars),
        (Some(0), _) => return Ok(String::from_utf8_lossy(&printed).into_owned()),
        (Some(code), _) if code == i32::from(REFUSED) => {
            return Err(io::Error::other(String::from_utf8_lossy(&printed)));
        }
        (Some(_), _) => return Err(io::Error::other("is a PDF that cannot be read; save it again, or as .docx")),
        (None, Some(libc::SIGKILL | libc::SIGXCPU)) => {
            PastLimit::fixed("is a PDF that takes longer to read", PROCESSOR_SECONDS, "seconds")
        }
        (None, _) => {
            PastLimit::fixed("is a PDF that is nested too deeply, or needs more memory", MEMORY_BYTES, "bytes")
        }
    };
    Err(past.into())
}

/// On Linux this is still there when an upgrade has replaced the running program's file.
fn own_program() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

fn confine() -> io::Result<()> {
    for (resource, most) in
        [(libc::RLIMIT_DATA, MEMORY_BYTES), (libc::RLIMIT_CPU, PROCESSOR_SECONDS), (libc::RLIMIT_CORE, 0)]
    {
        let limit = libc::rlimit { rlim_cur: most as libc::rlim_t, rlim_max: most as libc::rlim_t };
        // SAFETY: the call only reads `limit`. It fails where a lower limit is in force, which will do as well.
        unsafe { libc::setrlimit(resource, &limit) };
    }
    Ok(())
}

/// The child: a PDF on standard input, and its text on standard output.
pub fn run_child() -> ExitCode {
    let mut file = Vec::new();
    let (answer, status) = match io::stdin().read_to_end(&mut file).map(|_| extract(&file)) {
        Ok(Ok(text)) => (text, ExitCode::SUCCESS),
        Ok(Err(cause)) => (cause.to_owned(), ExitCode::from(REFUSED)),
        Err(_) => return ExitCode::FAILURE,
    };
    let written = io::stdout().write_all(answer.as_bytes()).and_then(|()| io::stdout().flush());
    written.map_or(ExitCode::FAILURE, |()| status)
}

fn extract(file: &[u8]) -> Result<String, &'static str> {
    const DAMAGED: &str = "is a PDF that is damaged or cut short; save it again, or as .docx";
    let mut document = Document::load_mem(file).map_err(|_| DAMAGED)?;
    if document.is_encrypted() {
        document.decrypt("").map_err(|_| "is a PDF with a password; save it without one")?;
    }
    let has_pictures = drop_pictures(&mut document);
    let mut pages = Vec::new();
    for number in document.get_pages().into_keys() {
        let mut page = String::new();
        pdf_extract::output_doc_page(&document, &mut PlainTextOutput::new(&mut page), number).map_err(|_| DAMAGED)?;
        pages.push(page);
    }
    let text = paragraphs(&without_margins(&pages));
    let fewest_words = if has_pictures { FEWEST_WORDS_BESIDE_PICTURE * pages.len() } else { 1 };
    if pages.is_empty() {
        return Err(DAMAGED);
    }
    if text.split_whitespace().count() < fewest_words {
        return Err(
            "is a PDF with no text, such as a scanned one; have its text recognised (OCR), or send the original",
        );
    }
    Ok(text)
}

/// The extractor would unpack each picture and read it as instructions.
fn drop_pictures(document: &mut Document) -> bool {
    let streams = document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok());
    let pictures = streams
        .filter(|stream| stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Image"));
    pictures.map(|picture| picture.set_plain_content(Vec::new())).count() > 0
}

/// The pages' lines, without page numbers and running heads. An empty line stands for a wide gap.
fn without_margins(pages: &[String]) -> Vec<&str> {
    let pages: Vec<Vec<_>> = pages.iter().map(|page| page.trim().lines().map(str::trim).collect()).collect();
    let letters = |line: &str| line.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_lowercase();
    let mut at_edges = foldhash::HashMap::<String, usize>::default();
    for page in pages.iter().filter(|page| page.len() > 1) {
        [page[0], page[page.len() - 1]].into_iter().for_each(|line| *at_edges.entry(letters(line)).or_default() += 1);
    }
    let is_margin = |line: &&str| {
        let letters = letters(line);
        let is_page_number = matches!(letters.as_str(), "" | "page" | "pageof") && !line.ends_with('.');
        let is_running =
            pages.len() > 1 && at_edges.get(&letters).is_some_and(|count| *count >= (pages.len() - 1).max(2));
        is_page_number || is_running
    };
    let mut lines = Vec::new();
    for page in &pages {
        let mut own = page.as_slice();
        if own.first().is_some_and(is_margin) {
            own = &own[1..];
        }
        if own.last().is_some_and(is_margin) {
            own = &own[..own.len() - 1];
        }
        lines.extend(own);
    }
    lines
}

/// A paragraph ends with a sentence, on a short line or before a gap that is wider than the usual one.
fn paragraphs(lines: &[&str]) -> String {
    let longest = lines.iter().map(|line| line.len()).max().unwrap_or(0);
    let gaps = lines.iter().filter(|line| line.is_empty()).count();
    let is_double_spaced = gaps * 5 > lines.len() * 2;
    let mut text = String::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        text.push_str(line);
        let ends_sentence = line.trim_end_matches(['"', '”', '’', '\'', ')']).ends_with(['.', '!', '?']);
        let is_before_gap = !is_double_spaced && lines.get(at + 1) == Some(&"");
        let is_broken_word = line.strip_suffix(['-', '\u{ad}']).is_some_and(|word| word.ends_with(char::is_alphabetic));
        if line.len() * 2 < longest && !is_broken_word
            || ends_sentence && (is_before_gap || line.len() * 5 < longest * 4)
        {
            text.push('\n');
        } else if !is_broken_word {
            text.push(' ');
        }
    }
    text.trim_end().to_owned()
}
