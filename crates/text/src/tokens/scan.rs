//! The tokeniser. A contraction is one token; the parser splits it.

use unicode_normalization::char::is_combining_mark;

use super::clean::{Clean, fold};
use super::{Kind, Shape, Token};
use crate::Entry;
use learn::Term;

const LONGEST_MAILBOX: usize = 64;
/// A word rarer than this is more likely half of a word broken at a line end.
const FRAGMENT_RANK: usize = 12_000;

pub fn split(clean: &Clean) -> (Vec<Token>, String) {
    let text = clean.text.as_str();
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut folded = String::with_capacity(text.len());
    let mut open_quotes = [false; 2];
    let are_paired = (text.matches('"').count() + text.matches("''").count()).is_multiple_of(2);
    let mut end = 0;
    while let Some(gap) = text.as_bytes()[end..].iter().position(|byte| !matches!(byte, b' ' | b'\n')) {
        let start = end + gap;
        let from = folded.len();
        let rest = &text[start..];
        let spaced = gap > 0 || start == 0;
        let (length, mut kind) = scan(rest, spaced);
        let typed = &rest[..length];
        end = start + length;
        match typed {
            "\"" | "''" | "'" => {
                let is_single = typed == "'";
                let is_open = &mut open_quotes[usize::from(is_single)];
                let opens =
                    if are_paired && !is_single { !*is_open } else { opens_quotation(*is_open, spaced, &text[end..]) };
                kind = match (opens, std::mem::replace(is_open, opens)) {
                    (true, _) => Kind::OpenQuote,
                    (false, false) if is_single => Kind::Punctuation,
                    (false, _) => Kind::CloseQuote,
                };
                folded.push(if is_single { '\'' } else { '"' });
            }
            _ if typed.starts_with('-') => folded.push('-'),
            _ if typed.bytes().any(|byte| byte <= b' ') => {
                let keeps_hyphen = is_prefix(&typed[..run(typed)]);
                fold(&typed.replace(|c| c <= ' ' || (c == '-' && !keeps_hyphen), ""), &mut folded);
            }
            _ => fold(typed, &mut folded),
        }
        let term = Term::of(&folded[from..]);
        let shape = if kind == Kind::Placeholder { Shape::Capitalised } else { shape(typed) };
        let span = clean.span(start, end);
        let place = (from as u32, folded.len() as u32);
        Entry::prefetch(term);
        tokens.push(Token { span, kind, shape, term, entry: None, spaced, folded: place });
    }
    tokens.iter_mut().for_each(|token| token.entry = Entry::of(token.term));
    (tokens, folded)
}

/// The length and kind of the token at the start.
fn scan(text: &str, spaced: bool) -> (usize, Kind) {
    let bytes = text.as_bytes();
    let length = run(text);
    if length == 0 {
        return symbol(text, spaced);
    }
    let kind = if bytes[0].is_ascii_digit() { Kind::Number } else { Kind::Word };
    if let Some(length) = split_negation(text, length) {
        (length, Kind::Word)
    } else if matches!(bytes.get(length), None | Some(b' ')) {
        (length, kind)
    } else if let Some(length) = address(text, length) {
        (length, Kind::Address)
    } else if kind == Kind::Number {
        (number(text, length), kind)
    } else {
        (abbreviation(text, length).unwrap_or_else(|| word(text, length)), kind)
    }
}

/// The length of the letters and digits at the start.
#[inline]
fn run(text: &str) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii_alphanumeric()).unwrap_or(text.len());
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    let ends = |&(at, c): &(usize, char)| !(c.is_alphanumeric() || at > 0 && is_combining_mark(c));
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}

fn symbol(text: &str, spaced: bool) -> (usize, Kind) {
    let first = text.chars().next().expect("a token is not empty");
    let rest = &text[first.len_utf8()..];
    let next_word = &rest[..run(rest)];
    let repeats = |same: &dyn Fn(char) -> bool| text.find(|c| !same(c)).unwrap_or(text.len());
    match first {
        '@' if is_placeholder(next_word) => (1 + next_word.len(), Kind::Placeholder),
        '\'' if rest.starts_with('\'') => (2, Kind::Punctuation),
        '\'' if matches!(next_word, "s" | "re" | "ve" | "ll" | "d" | "m") || (!spaced && next_word == "S") => {
            (1 + next_word.len(), Kind::Word)
        }
        '.' if rest.starts_with(" . .") => (5, Kind::Punctuation),
        '.' | '!' | '?' => (repeats(&|c| matches!(c, '.' | '!' | '?')), Kind::Punctuation),
        '"' | '\'' | '(' | ')' | '[' | ']' => (1, Kind::Punctuation),
        ':' | ';' if spaced && rest.starts_with([')', '(']) => (2, Kind::Punctuation),
        _ => (repeats(&|c| c == first), Kind::Punctuation),
    }
}

fn is_placeholder(word: &str) -> bool {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
    name.len() > 2 && name.len() < word.len() && name.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Where marks cannot simply alternate, spacing tells an opening one from a closing one.
fn opens_quotation(is_open: bool, spaced: bool, after: &str) -> bool {
    match (spaced, after.is_empty() || after.starts_with([' ', '\n'])) {
        (true, false) if after.starts_with(char::is_alphanumeric) => true,
        (false, true) => false,
        _ => !is_open,
    }
}

/// `don' t` and `don 't`, whose negation would otherwise be lost.
fn split_negation(text: &str, first: usize) -> Option<usize> {
    let rest = text[first..].strip_prefix("' ").or_else(|| text[first..].strip_prefix(" '"))?;
    (text[..first].ends_with(['n', 'N']) && rest[..run(rest)].eq_ignore_ascii_case("t")).then_some(first + 3)
}

fn address(text: &str, first: usize) -> Option<usize> {
    let (head, rest) = text.split_at(first);
    let in_mailbox = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-+".contains(byte);
    let mailbox = text.bytes().take(LONGEST_MAILBOX).take_while(in_mailbox).count();
    let is_mail =
        text[mailbox..].strip_prefix('@').is_some_and(|host| run(host) > 0 && !is_placeholder(&host[..run(host)]));
    let is_site = rest.strip_prefix('.').is_some_and(|suffix| {
        head.eq_ignore_ascii_case("www") || matches!(&suffix[..run(suffix)], "com" | "org" | "net" | "edu" | "gov")
    });
    (is_mail || is_site || rest.starts_with("://")).then(|| {
        let end = text.find([' ', '\n', '"', '<', '>', ',', ')', ']', '\'']).unwrap_or(text.len());
        text[..end].trim_end_matches(['.', '!', '?', ';', ':']).len()
    })
}

fn number(text: &str, mut length: usize) -> usize {
    while let Some(rest) = text[length..].strip_prefix(['.', ',', ':', '/']) {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        if digits == 0 || (text.as_bytes()[length] == b',' && digits != 3) {
            break;
        }
        length += 1 + run(rest);
    }
    length
}

/// `e.g.`, `U.S`, an initial or a title, with its full stop.
fn abbreviation(text: &str, first: usize) -> Option<usize> {
    const SHORTENED: [&str; 19] = [
        "mr", "mrs", "ms", "dr", "prof", "st", "vs", "etc", "jr", "sr", "inc", "corp", "ltd", "gov", "sen", "mt",
        "approx", "al", "cf",
    ];
    let bytes = text.as_bytes();
    if bytes[first] != b'.' || text[first..].starts_with("..") {
        return None;
    }
    if first > 1 {
        return SHORTENED.iter().any(|known| known.eq_ignore_ascii_case(&text[..first])).then_some(first + 1);
    }
    let mut length = 1;
    while bytes.get(length) == Some(&b'.') && run(&text[length + 1..]) == 1 && bytes[length + 1].is_ascii_alphabetic() {
        length += 2;
    }
    let is_initial = bytes[0].is_ascii_uppercase() && bytes[0] != b'I';
    (length > 1 || is_initial).then(|| length + usize::from(bytes.get(length) == Some(&b'.')))
}

fn word(text: &str, mut length: usize) -> usize {
    if let Some(after_hyphen) = text[length..].strip_prefix('-') {
        let next = after_hyphen.trim_start_matches([' ', '\n']);
        let head = &text[..length];
        let tail = &next[..run(next)];
        let is_broken = next.len() < after_hyphen.len();
        let is_suspended = is_broken && matches!(tail, "and" | "or");
        if !tail.is_empty() && !is_suspended && (is_prefix(head) || is_broken && is_one_word(head, tail)) {
            length = text.len() - next.len() + tail.len();
        }
    }
    while let Some(rest) = text[length..].strip_prefix('\'').filter(|rest| rest.starts_with(char::is_alphabetic)) {
        length += 1 + run(rest);
    }
    length
}

/// The treebanks keep these prefixes on their word, and split at every other hyphen.
fn is_prefix(word: &str) -> bool {
    const PREFIXES: [&str; 14] =
        ["e", "non", "co", "re", "pre", "anti", "semi", "mid", "ex", "multi", "sub", "inter", "un", "vice"];
    PREFIXES.iter().any(|prefix| prefix.eq_ignore_ascii_case(word))
}

/// Whether a hyphen at a line's end, between these two, only breaks a word.
pub fn is_one_word(head: &str, tail: &str) -> bool {
    let find = |word: &str| Entry::find(&word.to_lowercase()).filter(|entry| entry.is_spelled_right());
    let stands_alone = |word| find(word).is_some_and(|entry| entry.rank() < FRAGMENT_RANK);
    find(&format!("{head}{tail}"))
        .is_some_and(|whole| whole.rank() < FRAGMENT_RANK || !(stands_alone(head) && stands_alone(tail)))
}

fn shape(typed: &str) -> Shape {
    let mut letters = typed.chars().filter(|c| c.is_alphabetic());
    match letters.next() {
        None if typed.contains(char::is_numeric) => Shape::Numeric,
        None => Shape::Other,
        Some(first) if !first.is_uppercase() => Shape::Lower,
        Some(_) if letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_uppercase) => Shape::Upper,
        Some(_) => Shape::Capitalised,
    }
}
