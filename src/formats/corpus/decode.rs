//! From bytes to UTF-8: UTF-8 or UTF-16 with or without a mark, or else Windows-1252.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub fn reader(mut bytes: impl Read + Seek) -> io::Result<impl Read> {
    let encoding = detect(BufReader::with_capacity(1 << 16, &mut bytes))?;
    bytes.rewind()?;
    let encoding = Some(encoding).filter(|encoding| *encoding != UTF_8);
    Ok(DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .bom_override(true)
        .strip_bom(true)
        .build(bytes))
}

pub fn to_text(bytes: &[u8]) -> io::Result<String> {
    io::read_to_string(reader(Cursor::new(bytes))?)
}

fn detect(mut bytes: impl BufRead) -> io::Result<&'static Encoding> {
    let invalid = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    match bytes.fill_buf()? {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return invalid("is in UTF-32; save it as UTF-8".to_owned()),
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => return Ok(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => return Ok(UTF_16BE),
        _ => {}
    }
    let mut line = Vec::new();
    let mut first_in_utf8 = None;
    let mut first_otherwise = None;
    for number in 1usize.. {
        line.clear();
        if bytes.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if !line.is_ascii() {
            let valid = Encoding::utf8_valid_up_to(&line);
            first_in_utf8 = first_in_utf8.or((!line[..valid].is_ascii()).then_some(number));
            first_otherwise = first_otherwise.or((valid < line.len()).then_some(number));
        }
    }
    match (first_in_utf8, first_otherwise) {
        (Some(good), Some(bad)) => invalid(format!(
            "mixes encodings: line {good} has UTF-8 and line {bad} has something else; save it as UTF-8"
        )),
        (None, Some(_)) => Ok(WINDOWS_1252),
        (_, None) => Ok(UTF_8),
    }
}
