//! Rich Text: the body, with tracked changes accepted and without hidden text, comments or notes.

use std::io;

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};
use foldhash::HashMap;
use rtf_grimoire::tokenizer::{Token, read_token};

use super::body::Body;
use crate::corpus::fault::PastLimit;
use crate::corpus::xml::DEEPEST;
use analysis::essay::Limits;

/// Groups that hold no text of the body, besides those marked `\*`.
const NOT_TEXT: &str = "colortbl stylesheet info pict object header headerl headerr headerf footer footerl footerr \
    footerf footnote annotation atnid atnauthor fldinst listtext pntext listtable listoverridetable revtbl nonshppict \
    shprslt nonesttables xe tc";
/// The code page of each `\fcharset`.
const CHARSETS: [(i32, u16); 14] = [
    (77, 10000),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Body,
    TextBox,
    Fonts,
    Other,
}

/// What a group inherits, and gives back at its end.
#[derive(Clone, Copy)]
struct Group {
    destination: Destination,
    is_hidden: bool,
    is_deleted: bool,
    font: u16,
    /// How many characters follow each `\u`, for programs that lack Unicode.
    stand_ins: usize,
}

struct Reading {
    body: Body,
    group: Group,
    outer: Vec<Group>,
    encoding: &'static Encoding,
    fonts: HashMap<u16, &'static Encoding>,
    /// Not yet decoded, since a character may take two.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    stand_ins_left: usize,
}

pub fn text(file: &[u8], limits: &Limits) -> io::Result<String> {
    let mut reading = Reading {
        body: Body::new(limits),
        group: Group { destination: Destination::Body, is_hidden: false, is_deleted: false, font: 0, stand_ins: 1 },
        outer: Vec::new(),
        encoding: WINDOWS_1252,
        fonts: HashMap::default(),
        bytes: Vec::new(),
        high_surrogate: None,
        stand_ins_left: 0,
    };
    let mut rest = &file[file.iter().position(|byte| *byte == b'{').unwrap_or(0)..];
    loop {
        let (after, token) = read_token(rest).map_err(|_| io::Error::other("is RTF that is damaged or cut short"))?;
        reading.take(token)?;
        rest = after;
        if reading.outer.is_empty() {
            return Ok(reading.body.finish().trim_end().to_owned());
        }
    }
}

impl Reading {
    fn take(&mut self, token: Token) -> io::Result<()> {
        match token {
            Token::Newline(_) | Token::ControlBin(_) => {}
            Token::Text(bytes) => self.gather(&bytes),
            Token::ControlWord { name, arg } if name == "'" => self.gather(&[arg.unwrap_or(0) as u8]),
            Token::ControlSymbol(symbol @ ('\\' | '{' | '}')) => self.gather(&[symbol as u8]),
            other => {
                self.decode()?;
                self.stand_ins_left = 0;
                return self.obey(other);
            }
        }
        Ok(())
    }

    fn obey(&mut self, token: Token) -> io::Result<()> {
        match token {
            Token::StartGroup if self.outer.len() == DEEPEST => {
                return Err(PastLimit::fixed("is nested deeper", DEEPEST, "levels").into());
            }
            Token::StartGroup => self.outer.push(self.group),
            Token::EndGroup => self.group = self.outer.pop().unwrap_or(self.group),
            Token::ControlSymbol('*') => self.group.destination = Destination::Other,
            Token::ControlSymbol('~') => return self.write("\u{a0}"),
            Token::ControlSymbol('_') => return self.write("-"),
            Token::ControlSymbol('\r' | '\n') => return self.control_word("par", None),
            Token::ControlWord { name, arg } => return self.control_word(&name, arg),
            _ => {}
        }
        Ok(())
    }

    fn control_word(&mut self, name: &str, number: Option<i32>) -> io::Result<()> {
        let value = number.unwrap_or(1);
        match name {
            "par" | "sect" | "row" | "page" | "cell" | "nestcell" if self.select_target() => {
                self.body.start_paragraph()?
            }
            "line" | "column" if self.select_target() => self.body.break_line()?,
            "u" => self.unicode(value as u16)?,
            "uc" => self.group.stand_ins = value.max(0) as usize,
            "v" => self.group.is_hidden = value != 0,
            "deleted" => self.group.is_deleted = value != 0,
            "plain" => self.group = Group { is_hidden: false, is_deleted: false, ..self.group },
            "f" | "deff" => self.group.font = value as u16,
            "mac" => self.encoding = MACINTOSH,
            "ansicpg" => self.encoding = codepage::to_encoding(value as u16).unwrap_or(WINDOWS_1252),
            "fonttbl" => self.group.destination = Destination::Fonts,
            "fcharset" if self.group.destination == Destination::Fonts => {
                let page = CHARSETS.iter().find(|(charset, _)| *charset == value).map(|(_, page)| *page);
                let encoding = if value == 0 { Some(WINDOWS_1252) } else { page.and_then(codepage::to_encoding) };
                self.fonts.extend(encoding.map(|encoding| (self.group.font, encoding)));
            }
            "shptxt" => {
                self.group.destination = Destination::TextBox;
                self.control_word("line", None)?;
            }
            _ if NOT_TEXT.split(' ').any(|other| other == name) => self.group.destination = Destination::Other,
            _ => self.write(character_named(name))?,
        }
        Ok(())
    }

    fn gather(&mut self, bytes: &[u8]) {
        let skipped = self.stand_ins_left.min(bytes.len());
        self.stand_ins_left -= skipped;
        if self.select_target() {
            self.bytes.extend(&bytes[skipped..]);
        }
    }

    fn decode(&mut self) -> io::Result<()> {
        let bytes = std::mem::take(&mut self.bytes);
        let encoding = self.fonts.get(&self.group.font).unwrap_or(&self.encoding);
        self.write(&encoding.decode_without_bom_handling(&bytes).0)
    }

    fn unicode(&mut self, unit: u16) -> io::Result<()> {
        self.stand_ins_left = self.group.stand_ins;
        if (0xd800..0xdc00).contains(&unit) {
            self.high_surrogate = Some(unit);
            return Ok(());
        }
        let units: Vec<_> = self.high_surrogate.take().into_iter().chain([unit]).collect();
        self.write(&String::from_utf16_lossy(&units))
    }

    fn write(&mut self, text: &str) -> io::Result<()> {
        if self.select_target() { self.body.write(text) } else { Ok(()) }
    }

    /// Points the body at where text goes now. False if it goes nowhere.
    fn select_target(&mut self) -> bool {
        let Group { destination, is_hidden, is_deleted, .. } = self.group;
        self.body.open_boxes = usize::from(destination == Destination::TextBox);
        matches!(destination, Destination::Body | Destination::TextBox) && !is_hidden && !is_deleted
    }
}

fn character_named(name: &str) -> &'static str {
    match name {
        "tab" => "\t",
        "emdash" => "—",
        "endash" => "–",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "bullet" => "•",
        "emspace" | "enspace" | "qmspace" => " ",
        _ => "",
    }
}
