//! Rich Text: the body, with tracked changes accepted and without comments.

use std::io;

use encoding_rs::{Encoding, MACINTOSH, WINDOWS_1252};
use foldhash::HashMap;
use rtf_grimoire::tokenizer::{Token, read_token};

use super::Content;
use super::body::Body;
use super::style::Style;
use crate::corpus::fault::PastLimit;
use crate::corpus::xml::DEEPEST;
use analysis::essay::Limits;
use text::{Colour, Look};

/// Groups that hold no text of the body, besides those marked `\*`.
const NOT_TEXT: &str = "stylesheet info pict footnote header headerl headerr headerf footer footerl footerr \
    footerf annotation atnid atnauthor fldinst listtext pntext listtable listoverridetable revtbl nonshppict \
    shprslt nonesttables xe tc";
const MOST_SYMBOL_FONTS: usize = 16;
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

#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    TextBox,
    Note,
    Fonts,
    Colours,
    Other,
}

/// What a group inherits, and gives back at its end.
#[derive(Clone, Copy, Default)]
struct Group {
    destination: Destination,
    characters: Style,
    paragraph: Style,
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
    symbol_fonts: Vec<u16>,
    /// The last is still being read.
    colours: Vec<Option<[u8; 3]>>,
    /// The page, or the cells of the table row in hand, have a fill.
    is_filled: bool,
    /// Not yet decoded, since a character may take two.
    bytes: Vec<u8>,
    high_surrogate: Option<u16>,
    stand_ins_left: usize,
}

pub fn text(file: &[u8], limits: &Limits) -> io::Result<Content> {
    let mut reading = Reading {
        body: Body::new(limits),
        group: Group { stand_ins: 1, ..Group::default() },
        outer: Vec::new(),
        encoding: WINDOWS_1252,
        fonts: HashMap::default(),
        symbol_fonts: Vec::new(),
        colours: vec![None],
        is_filled: false,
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
            return Ok(reading.body.finish());
        }
    }
}

impl Reading {
    fn take(&mut self, token: Token) -> io::Result<()> {
        match token {
            Token::Newline(_) | Token::ControlBin(_) => {}
            Token::Text(name)
                if self.group.destination == Destination::Fonts && name.trim_ascii().starts_with(b"Symbol") =>
            {
                self.symbol_fonts.extend(Some(self.group.font).filter(|_| self.symbol_fonts.len() < MOST_SYMBOL_FONTS));
            }
            Token::Text(bytes) if self.group.destination == Destination::Colours => {
                let ends = bytes.iter().filter(|byte| **byte == b';').map(|_| None);
                self.colours.extend(ends.take(usize::from(u16::MAX).saturating_sub(self.colours.len())));
            }
            // The format has no UTF-8, but programs that fill in a template write it.
            Token::Text(bytes) if !bytes.is_ascii() && self.stand_ins_left == 0 && str::from_utf8(&bytes).is_ok() => {
                self.decode()?;
                self.write(&String::from_utf8_lossy(&bytes))?;
            }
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
            "deleted" => self.group.is_deleted = value != 0,
            "plain" => self.group = Group { characters: Style::default(), is_deleted: false, ..self.group },
            "pard" => self.group.paragraph = Style::default(),
            "colortbl" => self.group.destination = Destination::Colours,
            "red" | "green" | "blue" => {
                let channel = ["red", "green"].iter().take_while(|earlier| **earlier != name).count();
                self.colours.last_mut().into_iter().for_each(|own| own.get_or_insert_default()[channel] = value as u8);
            }
            "footnote" if self.outer.last().is_some_and(|outer| outer.destination == Destination::Body) => {
                self.group.destination = Destination::Note;
                self.group.characters = Style::default();
                self.body.start_note()?;
            }
            "object" | "mmath" => {
                self.body.has_gap = true;
                self.group.destination = Destination::Other;
            }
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
            _ => {
                self.set_style(name, value);
                self.write(character_named(name))?;
            }
        }
        Ok(())
    }

    fn set_style(&mut self, name: &str, value: i32) {
        const TWIPS_IN_POINT: f32 = 20.0;
        let colour = self.colours.get(value as usize).copied().flatten().map(Colour::Rgb);
        let Group { characters, paragraph, .. } = &mut self.group;
        match name {
            "v" => characters.look.is_hidden = Some(value != 0),
            "cf" => characters.look.ink = colour,
            "cb" | "chcbpat" | "highlight" => characters.look.ground = colour.filter(|_| value != 0),
            "fs" => characters.look.points = Some(value as f32 / 2.0),
            "super" | "sub" | "nosupersub" => characters.is_raised = Some(name == "super"),
            "cbpat" => paragraph.look.ground = colour,
            "li" => paragraph.indent = Some(value as f32 / TWIPS_IN_POINT),
            "fi" => paragraph.hangs = Some(value < 0),
            "clcbpat" => self.is_filled |= colour.is_some_and(|colour| colour != Colour::WHITE),
            "background" => self.is_filled = true,
            "trowd" => self.is_filled = false,
            _ => {}
        }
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
        let Group { destination, characters, paragraph, font, .. } = self.group;
        let ground = (self.is_filled || destination == Destination::TextBox).then_some(Colour::Unknown);
        let is_symbol = Some(self.symbol_fonts.contains(&font));
        let style = characters.over(paragraph).over(Style {
            look: Look { ground, ..Look::default() },
            is_symbol,
            ..Style::default()
        });
        if self.select_target() { self.body.write(text, &style) } else { Ok(()) }
    }

    /// Points the body at where text goes now. False if it goes nowhere.
    fn select_target(&mut self) -> bool {
        let Group { destination, is_deleted, .. } = self.group;
        self.body.open_boxes = usize::from(destination == Destination::TextBox);
        self.body.is_in_note = destination == Destination::Note;
        matches!(destination, Destination::Body | Destination::TextBox | Destination::Note) && !is_deleted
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
