//! From bytes to UTF-8.

use std::io::{self, BufRead, BufReader, Cursor};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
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
        let mut block = sample(&mut *bytes)?;
        let encoding = match block[..] {
            // The detector leaves UTF-16 to its caller.
            [0xff, 0xfe, ..] | [_, 0, _, 0, ..] => UTF_16LE,
            [0xfe, 0xff, ..] | [0, _, 0, _, ..] => UTF_16BE,
            _ => {
                while block.is_ascii() && block.len() == SAMPLE_BYTES as usize {
                    block = sample(&mut *bytes)?;
                }
                // The first accent may be the block's last byte.
                block.extend(sample(&mut *bytes)?);
                detect(&block)?
            }
        };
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

fn detect(block: &[u8]) -> io::Result<&'static Encoding> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(block, block.len() < 2 * SAMPLE_BYTES as usize);
    // The hint says that the text is English, which has too few accents to tell one old code page from another.
    let encoding = detector.guess(Some(b"uk"), Utf8Detection::Allow);
    let is_utf8 = |line: &[u8]| !line.is_ascii() && str::from_utf8(line).is_ok();
    if encoding != UTF_8 && block.split(|byte| *byte == b'\n').any(is_utf8) {
        return Err(io::Error::other("mixes encodings, UTF-8 and another; save it as UTF-8"));
    }
    Ok(encoding)
}
