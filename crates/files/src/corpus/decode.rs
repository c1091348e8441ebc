//! From bytes to UTF-8: UTF-8 or UTF-16 with or without a mark, or else Windows-1252.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{SAMPLE_BYTES, Source, sample};

pub fn to_text(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(Text::new(&mut Cursor::new(bytes))?.open()?)
}

/// A file that can be read as UTF-8, as often as needed and without being held in memory.
pub struct Text<'a> {
    bytes: &'a mut dyn Source,
    encoding: &'static Encoding,
}

impl<'a> Text<'a> {
    pub fn new(bytes: &'a mut dyn Source) -> io::Result<Self> {
        let encoding = match disarm::api::detect_encoding(&telling_sample(bytes)?).label.as_str() {
            "UTF-8" => UTF_8,
            "UTF-16LE" => UTF_16LE,
            "UTF-16BE" => UTF_16BE,
            // English has too few accents to tell one old code page from another: `£` would be guessed as `Ł`.
            _ => WINDOWS_1252,
        };
        if encoding.is_ascii_compatible() {
            bytes.rewind()?;
            refuse_mixture(BufReader::new(&mut *bytes))?;
        }
        Ok(Self { bytes, encoding })
    }

    /// From the start.
    pub fn open(&mut self) -> io::Result<impl BufRead> {
        self.bytes.rewind()?;
        let mut builder = DecodeReaderBytesBuilder::new();
        builder.encoding(Some(self.encoding).filter(|encoding| *encoding != UTF_8));
        builder.utf8_passthru(true).bom_override(true).strip_bom(true);
        Ok(BufReader::new(builder.build(&mut *self.bytes)))
    }

    pub fn into_source(self) -> &'a mut dyn Source {
        self.bytes
    }
}

/// The first block with more than plain ASCII in it, which reads alike in every encoding but UTF-16.
fn telling_sample(bytes: &mut dyn Source) -> io::Result<Vec<u8>> {
    loop {
        let mut block = sample(&mut *bytes)?;
        if block.len() < SAMPLE_BYTES as usize {
            return Ok(block);
        }
        if !block.is_ascii() || block.contains(&0) {
            // The block must not end inside a character.
            let mut pair = Vec::new();
            while block.len() < 2 * SAMPLE_BYTES as usize && block.last().is_some_and(|last| !last.is_ascii()) {
                pair.clear();
                if bytes.take(2).read_to_end(&mut pair)? == 0 {
                    break;
                }
                block.extend(&pair);
            }
            return Ok(block);
        }
    }
}

/// A file that was joined from two would be read with one part garbled, whichever encoding is taken.
fn refuse_mixture(mut bytes: impl BufRead) -> io::Result<()> {
    const LONGEST_LINE: u64 = 1 << 24;
    let mut line = Vec::new();
    let mut first_in_utf8 = None;
    let mut first_otherwise = None;
    for number in 1usize.. {
        line.clear();
        if bytes.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let valid = Encoding::utf8_valid_up_to(&line);
        let is_whole = (line.len() as u64) < LONGEST_LINE;
        first_in_utf8 = first_in_utf8.or((!line[..valid].is_ascii()).then_some(number));
        first_otherwise = first_otherwise.or((is_whole && valid < line.len()).then_some(number));
        if let Some((good, bad)) = first_in_utf8.zip(first_otherwise) {
            return Err(io::Error::other(format!(
                "mixes encodings: line {good} has UTF-8 and line {bad} has something else; save it as UTF-8"
            )));
        }
        if !is_whole {
            bytes.skip_until(b'\n')?;
        }
    }
    Ok(())
}
