//! Where the words and sentences are, at which offsets. Typography, spacing and line ends leave no trace.

mod clean;
pub mod html;
mod look;
mod parts;
mod scan;
mod sentences;
mod signals;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use look::{Colour, HiddenWords, Look, raised};
pub use parts::{EssayPart, PartKind, line_start};
pub use scan::is_one_word;
pub use signals::Signals;

use crate::Entry;
use clean::Clean;
use learn::Term;

/// A text, split into tokens.
#[derive(Clone)]
pub struct Document {
    pub tokens: Vec<Token>,
    /// Runs of tokens between sentence-final punctuation. The parser may find several sentences in one.
    pub segments: Vec<Range<usize>>,
    /// In order, and none unless it is [`Self::of_essay`].
    pub parts: Vec<EssayPart>,
    /// How many words its markup hides.
    pub hidden_words: u32,
    folded: String,
}

impl Document {
    pub fn new(text: &str, format: Format) -> Self {
        Self::of_clean(&Clean::new(text, format), Vec::new())
    }

    /// An essay's running text: its heading, references and notes give no tokens.
    pub fn of_essay(text: &str, format: Format) -> Self {
        let mut clean = Clean::new(text, format);
        let found = parts::find(&clean.text);
        let parts =
            found.iter().map(|(kind, bytes)| EssayPart { kind: *kind, span: clean.span(bytes.start, bytes.end) });
        let parts = parts.collect();
        let blanks = parts::outside_running_text(&clean.text, found);
        clean.blank(blanks);
        Self::of_clean(&clean, parts)
    }

    fn of_clean(clean: &Clean, parts: Vec<EssayPart>) -> Self {
        let (tokens, folded) = scan::split(clean);
        let mut document = Self { tokens, segments: Vec::new(), parts, hidden_words: clean.hidden_words, folded };
        document.segments = sentences::segments(&document);
        document
    }

    /// Whether it has all the tokens that [`Self::new`] would give it.
    pub fn is_whole(&self) -> bool {
        self.parts.is_empty()
    }

    /// For each token, whether it stands between quotation marks or in a block quotation.
    pub fn quoted(&self) -> Vec<bool> {
        /// A quotation mark that stays open for more words than this was a slip.
        const LONGEST_QUOTATION: usize = 150;
        let mut quoted = vec![false; self.tokens.len()];
        let mut opened = [None; 2];
        let mut words = 0;
        for (at, token) in self.tokens.iter().enumerate() {
            let opening = &mut opened[usize::from(token.term == const { Term::of("'") })];
            words += usize::from(token.kind.is_word());
            if token.kind == Kind::OpenQuote {
                *opening = Some((at, words));
            } else if let Some((start, before)) = opening.take_if(|_| token.kind == Kind::CloseQuote)
                && words - before <= LONGEST_QUOTATION
            {
                quoted[start..=at].fill(true);
            }
        }
        for part in self.parts.iter().filter(|part| part.kind == PartKind::BlockQuotation) {
            let first_from = |offset| self.tokens.partition_point(|token| token.span.start < offset);
            quoted[first_from(part.span.start)..first_from(part.span.end)].fill(true);
        }
        quoted
    }

    /// Without some of its tokens. The others keep their offsets.
    pub fn keeping(&self, mut is_kept: impl FnMut(&Token) -> bool) -> Self {
        let mut tokens = Vec::with_capacity(self.tokens.len());
        let mut follows_gap = false;
        for token in &self.tokens {
            let keeps = is_kept(token);
            tokens.extend(keeps.then(|| Token { spaced: token.spaced || follows_gap, ..token.clone() }));
            follows_gap = !keeps;
        }
        let mut document =
            Self { tokens, segments: Vec::new(), parts: self.parts.clone(), folded: self.folded.clone(), ..*self };
        document.segments = sentences::segments(&document);
        document
    }

    /// On one line, in plain typography, with its spelling and capitals as typed.
    pub fn plain_text(&self) -> String {
        let mut text = String::with_capacity(2 * self.folded.len());
        for token in &self.tokens {
            text.extend((token.spaced && !text.is_empty()).then_some(' '));
            let mut letters = self.folded(token).chars();
            let capitals = match token.shape {
                Shape::Upper => usize::MAX,
                Shape::Capitalised => 1,
                _ => 0,
            };
            text.extend(letters.by_ref().take(capitals).flat_map(char::to_uppercase));
            text.extend(letters);
        }
        text
    }

    /// The token in lower case and plain typography, with its spelling as typed.
    #[inline]
    pub fn folded(&self, token: &Token) -> &str {
        &self.folded[token.folded.0 as usize..token.folded.1 as usize]
    }

    /// The tokens that are not punctuation.
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(|token| token.kind.is_word())
    }
}

/// How a text is marked up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Html,
}

/// A half-open range of Unicode code points in the text as it was posted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn through(self, last: Self) -> Self {
        Self { start: self.start.min(last.start), end: self.end.max(last.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub struct Token {
    pub span: Span,
    pub kind: Kind,
    pub shape: Shape,
    pub term: Term,
    pub entry: Option<Entry>,
    /// Whether white space, or the start of the text, comes just before.
    pub spaced: bool,
    folded: (u32, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A web or e-mail address.
    Address,
    /// An anonymised name, such as `@PERSON1`.
    Placeholder,
    OpenQuote,
    CloseQuote,
    Punctuation,
}

impl Kind {
    pub fn is_word(self) -> bool {
        matches!(self, Self::Word | Self::Number | Self::Address | Self::Placeholder)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Lower,
    Capitalised,
    Upper,
    Numeric,
    Other,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str, format: Format) -> String {
        let document = Document::new(text, format);
        let segment = |range: &Range<usize>| {
            document.tokens[range.clone()].iter().map(|token| document.folded(token)).collect::<Vec<_>>().join(" ")
        };
        document.segments.iter().map(segment).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn splits_tokens_and_sentences() {
        for (text, expected) in [
            ("Teams fail,people leave.They quit", "teams fail , people leave . | they quit"),
            ("It is 3.5 or 1,000,e.g. here.", "it is 3.5 or 1,000 , e.g. here ."),
            ("We were ill in the shed", "we were ill in the shed"),
            ("They don’t agree—“never”…", "they don't agree - \" never \" ..."),
            ("re\u{ad}spon\u{200b}sible\u{a0}cafe\u{301} ﬁne", "responsible café fine"),
            ("respon-\nsibility is car-\r\nfree", "responsibility is car - free"),
            ("Dr. Lee said, \"Go.\" We went!", "dr. lee said , \" go . \" | we went !"),
            ("Mail a.b@c.org or see www.x.com/a.", "mail a.b@c.org or see www.x.com/a ."),
            ("@PERSON1's non-native t\u{435}am", "@person1 's non-native team"),
            ("fail\u{ad}\r\nure don’ t . . . go", "failure don't ... go"),
            ("He wrote,\" Go. \"We went", "he wrote , \" go . \" | we went"),
            ("Teams&nbspwork &amp; R&D", "teams work & r & d"),
            ("İzmir，好。", "izmir , 好 ."),
        ] {
            assert_eq!(tokens(text, Format::Text), expected);
        }
    }

    #[test]
    fn reads_the_text_of_html() {
        let html = "<p class=\"a>b\">Te<b>ams</b>&nbsp;don&rsquo;t</p><!-- <p>no --><style>p{}</style><p>fail: 1 < 2 &amp; R&D</p>";
        assert_eq!(tokens(html, Format::Html), "teams don't fail : 1 < 2 & r & d");
    }

    #[test]
    fn html_shows_only_what_a_reader_sees_of_the_writers_words() {
        for (html, shown, hidden_words) in [
            ("<p>Bees<p style='display: none'>one two<p>hum.", "Bees\n\nhum.", 2),
            (
                "Bees <span hidden>one</span><b style='font-size:0'> two</b> <font color=white>three</font>hum",
                "Bees hum",
                3,
            ),
            ("<style>.c1{color:#fefefe}</style><p>Bees <span class='c0 c1'>one</span></p>", "Bees", 1),
            ("<div style='background:navy'><p style='color:#fff'>Bees</p></div>", "Bees", 0),
            (
                "<p>Bees <del>sing</del><ins>hum</ins><a href='#cmnt1'>[a]</a></p><div><p><a href='#cmnt_ref1'>[a]</a>No.</p><p>No.</p></div>",
                "Bees hum",
                0,
            ),
            (
                "<p>She says <q>hum</q>:</p><blockquote>10<sup>2</sup> bees</blockquote>",
                "She says “hum”:\n\n> 10² bees",
                0,
            ),
            ("<p><NAME> has a<b and c>d <!-- and more</p>", "<NAME> has a<b and c>d <!-- and more", 0),
        ] {
            let page = html::Page::read(html);
            assert_eq!((page.text.as_str(), page.hidden_words), (shown, hidden_words));
        }
    }

    #[test]
    fn a_text_that_speaks_of_tags_is_no_html() {
        for (text, is_html) in [
            ("<p>Bees.</p>", true),
            ("<p>Bees.<p>Ants.", true),
            ("Bees.<br><br>Ants. <br> Moths.", true),
            ("Bees are <b>very</b> busy.", true),
            ("<style>p{}</style><div>Bees</div>", true),
            ("Pages have <div> blocks and a <title> too. Bees.", false),
            ("Use <br> for a break. Bees.", false),
            ("<p> starts a paragraph and </p> ends it.", false),
            ("The tags (<b>) and \"</b>\" make it bold.", false),
            ("Write <title>Bees</title> and <b>this</b>.", false),
            ("We spent < 40 and sold > 90, said <NAME>.", false),
        ] {
            assert_eq!(html::is_html(text), is_html, "{text}");
        }
    }

    #[test]
    fn spans_count_code_points_as_posted() {
        for (text, format, expected) in [
            ("😀😀 İzmir te\u{ad}ams cafe\u{301}", Format::Text, ["İzmir", "te\u{ad}ams", "cafe\u{301}"]),
            ("<i>é</i> caf&eacute; a<b>b</b>", Format::Html, ["é", "caf&eacute;", "a<b>b"]),
        ] {
            let chars: Vec<char> = text.chars().collect();
            let words: Vec<String> =
                Document::new(text, format).words().map(|word| chars[word.span.range()].iter().collect()).collect();
            assert_eq!(words, expected);
        }
    }
}
