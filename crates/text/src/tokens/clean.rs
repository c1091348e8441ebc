//! Brings a text to plain typography and one Unicode form, remembering where each character came from.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{Format, Span, html};

/// White space is a space or a line feed.
pub struct Clean {
    pub text: String,
    pub hidden_words: u32,
    /// For each byte of `text`.
    origins: Vec<Span>,
}

impl Clean {
    pub fn new(posted: &str, format: Format) -> Self {
        let clean = Self {
            text: String::with_capacity(posted.len()),
            hidden_words: 0,
            origins: Vec::with_capacity(posted.len()),
        };
        let mut builder = Builder { clean, cluster: String::new(), soft_hyphen_end: None, origin: Span::default() };
        match format {
            Format::Text if posted.contains('&') => html::plain_characters(posted, |c, span| builder.add(c, span)),
            Format::Text => posted.chars().zip(0..).for_each(|(c, at)| builder.add(c, Span { start: at, end: at + 1 })),
            Format::Html => {
                builder.clean.hidden_words = html::characters(posted, |c, span| builder.add(c, span)).hidden_words
            }
        }
        builder.flush();
        builder.clean
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        self.origins[start].through(self.origins[end - 1])
    }

    /// Turns whole characters into spaces.
    pub fn blank(&mut self, stretches: Vec<Range<usize>>) {
        for bytes in stretches {
            self.text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
    }

    #[inline]
    fn push(&mut self, c: char, origin: Span) {
        self.text.push(c);
        self.origins.resize(self.text.len(), origin);
    }
}

struct Builder {
    clean: Clean,
    /// A character outside ASCII, or a base with its marks, waiting for further marks.
    cluster: String,
    origin: Span,
    /// Where the last soft hyphen ended, with any line break after it, which is then no gap between words.
    soft_hyphen_end: Option<u32>,
}

impl Builder {
    #[inline]
    fn add(&mut self, c: char, origin: Span) {
        if matches!(c, ' '..='_' | 'a'..='~') && self.cluster.is_empty() {
            self.clean.text.push(c);
            self.clean.origins.push(origin);
        } else {
            self.add_unusual(c, origin);
        }
    }

    fn add_unusual(&mut self, c: char, origin: Span) {
        if c == '\u{ad}' || (matches!(c, '\r' | '\n') && self.soft_hyphen_end == Some(origin.start)) {
            self.soft_hyphen_end = Some(origin.end);
            return;
        }
        // A raised number that follows no word or number is a note's, and no power.
        let follows_mark =
            self.cluster.is_empty() && self.clean.text.ends_with(['.', ',', '"', '?', '!', ';', ']', '\n']);
        if follows_mark && matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹') {
            return ['[', c, ']'].into_iter().nfkc().for_each(|c| self.clean.push(c, origin));
        }
        let Some(c) = plain(c) else { return };
        if !is_combining_mark(c) && !matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}') {
            self.flush();
            if c.is_ascii() {
                return self.clean.push(c, origin);
            }
            self.origin = origin;
        } else if self.cluster.is_empty() {
            self.origin = origin;
            if let Some(base) = self.clean.text.pop() {
                self.origin = self.clean.origins[self.clean.text.len()];
                self.clean.origins.truncate(self.clean.text.len());
                self.cluster.push(base);
            }
        }
        self.cluster.push(c);
        self.origin.end = origin.end;
    }

    fn flush(&mut self) {
        self.cluster.nfkc().filter_map(plain).for_each(|c| self.clean.push(c, self.origin));
        self.cluster.clear();
    }
}

/// U+0085 and U+0091 to U+0097 are Windows-1252's punctuation, read as Latin-1.
fn plain(c: char) -> Option<char> {
    Some(match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => return None,
        '\u{feff}' | '\u{fe00}'..='\u{fe0f}' | '\u{34f}' => return None,
        '‘' | '’' | '‚' | '‛' | '`' | '´' | 'ʼ' | '′' | '‹' | '›' | '\u{91}' | '\u{92}' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' | '¨' | '「' | '」' | '\u{93}' | '\u{94}' => '"',
        '‐'..='―' | '−' | '\u{96}' | '\u{97}' => '-',
        '。' => '.',
        '、' | '،' => ',',
        '؟' => '?',
        '\n' | '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => '\n',
        _ if c.is_whitespace() || c.is_control() => ' ',
        _ => c,
    })
}

/// Appends a word in lower case. Cyrillic and Greek look-alikes inside a Latin word become Latin.
pub fn fold(word: &str, folded: &mut String) {
    const LOOK_ALIKES: [&str; 2] = ["АВЕКМНОРСТХаеорсухіјѕΑΒΕΙΚΜΝΟΡΤΧο", "abekmhopctxaeopcyxijsabeikmnoptxo"];
    if word.is_ascii() {
        let start = folded.len();
        folded.push_str(word);
        return folded[start..].make_ascii_lowercase();
    }
    let is_latin = word.bytes().any(|byte| byte.is_ascii_alphabetic());
    for c in word.chars() {
        match LOOK_ALIKES[0].chars().zip(LOOK_ALIKES[1].chars()).find(|pair| is_latin && pair.0 == c) {
            Some((_, latin)) => folded.push(latin),
            None if c == 'İ' => folded.push('i'),
            None if c == 'ß' => folded.push_str("ss"),
            None => folded.extend(c.to_lowercase()),
        }
    }
}
