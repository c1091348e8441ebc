//! PDFs with a text layer.
//!
//! The interpreter unpacks streams without bounds. So each file is read by a child
//! process, whose memory and time the system limits.

mod drawing;
mod lines;
mod margins;
mod order;
mod paragraphs;

use std::io::{self, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use foldhash::HashMap;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::drawing::{Drawing, Ink};
use self::lines::{Line, median};
use super::Content;
use super::body::with_notes;
use crate::corpus::fault::PastLimit;
use crate::corpus::spool;
use analysis::essay::{Limits, Reading};

/// The argument that makes the program such a child.
pub const CHILD_ARGUMENT: &str = "--read-pdf";
const MEMORY_BYTES: usize = 512 << 20;
const PROCESSOR_SECONDS: usize = 10;
/// In the JSON that the child prints.
const BYTES_BESIDE_TEXT: usize = 256;
/// The child's exit status when what it printed is why it refuses the file.
const REFUSED: u8 = 3;
/// In bytes, after the mark that ends a file.
const LONGEST_TRAILER: usize = 4096;
/// A scanner's stamp on each page has fewer words.
const FEWEST_WORDS_BESIDE_PICTURE: usize = 8;
/// In degrees. A scan's lines are seldom quite level.
const MOST_SKEW: u16 = 10;
/// Of the glyphs. A list's bullets are often unknown ones.
const LARGEST_UNKNOWN_SHARE: f64 = 0.05;

pub(super) fn text(file: &[u8], limits: &Limits) -> io::Result<Content> {
    let mut command = Command::new(own_program()?);
    command.arg(CHILD_ARGUMENT).env_clear().stdin(spool(file)?).stdout(Stdio::piped()).stderr(Stdio::null());
    // SAFETY: between fork and exec this only makes system calls.
    unsafe { command.pre_exec(confine) };
    let mut child = command.spawn()?;
    let most_bytes = limits.essay_chars.saturating_mul(char::MAX.len_utf8()).saturating_add(BYTES_BESIDE_TEXT);
    let mut printed = Vec::new();
    // The pipe is closed after this, which ends a child that has more to say.
    let read = child.stdout.take().map(|pipe| pipe.take(most_bytes as u64 + 1).read_to_end(&mut printed));
    let status = child.wait()?;
    read.transpose()?;
    let past = match (status.code(), status.signal()) {
        _ if printed.len() > most_bytes => PastLimit::essay_chars(limits.essay_chars),
        (Some(0), _) => return Ok(serde_json::from_slice(&printed)?),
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

/// The child: a PDF on standard input, and its content on standard output.
pub fn run_child() -> ExitCode {
    let mut file = Vec::new();
    let (answer, status) = match io::stdin().read_to_end(&mut file).map(|_| extract(file)) {
        Ok(Ok(content)) => (serde_json::json!(content).to_string(), ExitCode::SUCCESS),
        Ok(Err(cause)) => (cause.to_owned(), ExitCode::from(REFUSED)),
        Err(_) => return ExitCode::FAILURE,
    };
    let written = io::stdout().write_all(answer.as_bytes()).and_then(|()| io::stdout().flush());
    written.map_or(ExitCode::FAILURE, |()| status)
}

fn extract(file: Vec<u8>) -> Result<Content, &'static str> {
    const DAMAGED: &str = "is a PDF that is damaged or cut short; save it again, or as .docx";
    // The parser would read what is left of a file that is cut short.
    if !file.windows(5).rev().take(LONGEST_TRAILER).any(|bytes| bytes == b"%%EOF") {
        return Err(DAMAGED);
    }
    let pdf = Pdf::new(file).map_err(|error| match error {
        LoadPdfError::Decryption(_) => "is a PDF with a password; save it without one",
        LoadPdfError::Invalid => DAMAGED,
    })?;
    let cache = InterpreterCache::new();
    let mut pages: Vec<_> = pdf.pages().iter().map(|page| Page::new(Drawing::of(page, &cache))).collect();
    let sum = |count: fn(&Page) -> usize| pages.iter().map(count).sum::<usize>();
    if pages.is_empty() {
        return Err(DAMAGED);
    }
    if sum(|page| page.unknown_glyphs) as f64 > LARGEST_UNKNOWN_SHARE * sum(|page| page.glyphs) as f64 {
        return Err("is a PDF whose fonts do not say which letters they show; send the original");
    }
    let scanned_pages = sum(|page| page.is_scanned.into());
    let hidden_words = sum(|page| page.hidden_words) as u32;
    if 2 * scanned_pages > pages.len() || sum(|page| page.lines.len() + page.hidden_words) == 0 {
        return Err(
            "is a PDF with no text, such as a scanned one; have its text recognised (OCR), or send the original",
        );
    }
    let mut is_sure = scanned_pages + sum(|page| page.has_gap.into()) == 0;
    margins::drop_heads_and_feet(&mut pages);
    let size = text_size(pages.iter().flat_map(|page| &page.lines));
    let mut notes = Vec::new();
    let running_text = |page: Page| {
        let (mut lines, is_order_sure) = order::for_reading(page.lines);
        is_sure &= is_order_sure;
        notes.extend(margins::take_footnotes(&mut lines, size));
        lines
    };
    let text = paragraphs::text_of(&pages.into_iter().map(running_text).collect::<Vec<_>>());
    let reading = Reading { hidden_words, unsure_layout: !is_sure, ..Reading::default() };
    Ok(Content { reading, ..with_notes(&text, &notes).into() })
}

struct Page {
    width: f64,
    height: f64,
    /// What shows, in the order of drawing.
    lines: Vec<Line>,
    glyphs: usize,
    unknown_glyphs: usize,
    hidden_words: usize,
    /// Some text could not be read, or runs in another direction than the rest and is left out.
    has_gap: bool,
    /// It is a picture with next to no text.
    is_scanned: bool,
}

impl Page {
    fn new(Drawing { paper, glyphs, has_picture, has_gap, unknown_glyphs, .. }: Drawing) -> Self {
        let count = glyphs.len();
        let inkless = glyphs.iter().filter(|glyph| glyph.ink == Ink::None).count();
        let is_text_layer = has_picture && 2 * inkless > count;
        let shows = |ink| ink == Ink::Visible || (ink == Ink::None && is_text_layer);
        let (mut shown, hidden): (Vec<_>, Vec<_>) = glyphs.into_iter().partition(|glyph| shows(glyph.ink));
        let mut directions = HashMap::<_, usize>::default();
        shown.iter().for_each(|glyph| *directions.entry(glyph.direction).or_default() += 1);
        let direction =
            directions.into_iter().max_by_key(|(direction, count)| (*count, *direction)).unwrap_or_default().0;
        let slanted = shown.extract_if(.., |glyph| glyph.direction.abs_diff(direction) > MOST_SKEW).count();
        let words = |lines: &[Line]| lines.iter().map(Line::words).sum::<usize>();
        let lines = lines::of(shown);
        Self {
            width: paper.width(),
            height: paper.height(),
            glyphs: count,
            unknown_glyphs,
            hidden_words: words(&lines::of(hidden)),
            has_gap: has_gap || slanted > 0,
            is_scanned: has_picture && words(&lines) < FEWEST_WORDS_BESIDE_PICTURE,
            lines,
        }
    }
}

/// The size in which most words are set.
fn text_size<'a>(lines: impl Iterator<Item = &'a Line>) -> f64 {
    median(lines.flat_map(|line| std::iter::repeat_n(line.size, line.words()))).unwrap_or(0.0)
}

#[cfg(test)]
mod tests;
