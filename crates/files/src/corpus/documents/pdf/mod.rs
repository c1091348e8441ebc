//! PDFs with a text layer.
//!
//! The parser unpacks streams and follows references without bounds, and panics on damage. So each file is read by a
//! child process, whose memory and time the system limits.

mod lines;
mod paragraphs;
mod repair;

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use pdf_extract::Document;

use self::lines::{Drawing, Page};
use crate::corpus::fault::PastLimit;
use crate::corpus::spool;
use analysis::essay::Limits;

/// The argument that makes the program such a child.
pub const CHILD_ARGUMENT: &str = "--read-pdf";
const MEMORY_BYTES: usize = 512 << 20;
const PROCESSOR_SECONDS: usize = 10;
/// The child's exit status when what it printed is why it refuses the file.
const REFUSED: u8 = 3;
/// A scanner's stamp on each page has fewer words.
const FEWEST_WORDS_BESIDE_PICTURE: usize = 8;
/// Of the glyphs. A list's bullets are often unknown ones.
const LARGEST_UNKNOWN_SHARE: f64 = 0.05;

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
    let has_pictures = repair::drop_pictures(&mut document);
    repair::keep_text(&mut document).map_err(|_| DAMAGED)?;
    repair::spell_out_widths(&mut document);
    let mut drawing = Drawing::default();
    pdf_extract::output_doc(&document, &mut drawing).map_err(|_| DAMAGED)?;
    if drawing.pages.is_empty() {
        return Err(DAMAGED);
    }
    if drawing.unknown_glyphs as f64 > LARGEST_UNKNOWN_SHARE * drawing.glyphs as f64 {
        return Err("is a PDF whose fonts do not say which letters they show; send the original");
    }
    let words_on = |page: &Page| page.lines.iter().map(|line| line.text.split_whitespace().count()).sum::<usize>();
    let bare_pages = drawing.pages.iter().filter(|page| words_on(page) < FEWEST_WORDS_BESIDE_PICTURE).count();
    let is_scanned = has_pictures && 2 * bare_pages > drawing.pages.len();
    Some(paragraphs::text_of(drawing.pages))
        .filter(|text| !is_scanned && !text.is_empty())
        .ok_or("is a PDF with no text, such as a scanned one; have its text recognised (OCR), or send the original")
}

#[cfg(test)]
mod tests;
