//! Turns tokens into the words that the parser reads: contractions split, spelling and capitals repaired.

use std::ops::Range;

use super::{Lexeme, Relation, Tag, Upos, Word};
use crate::{Document, Entry, Kind, Part, Shape, Span, Token, lexicon};

pub fn append(document: &Document, segment: Range<usize>, words: &mut Vec<Word>) {
    let shouted = is_shouted(&document.tokens[segment.clone()]);
    for at in segment.clone() {
        let token = &document.tokens[at];
        let folded = document.folded(token);
        let is_first = at == segment.start;
        let shape = if shouted && token.kind == Kind::Word { calm_shape(token, folded, is_first) } else { token.shape };
        let word = |form: Lexeme, span, shape| Word {
            span,
            token: at as u32,
            key: network_key(token.kind, form.as_str()).map(Box::new),
            form,
            lemma: Lexeme::default(),
            tag: Tag { upos: Upos::Other, penn: "" },
            head: 0,
            relation: Relation::Dep,
            antecedent: None,
            misspelled: false,
            shape,
        };
        let next = document.tokens.get(at + 1);
        let halves = (token.kind == Kind::Word).then(|| contraction(folded, next)).flatten();
        match halves.and_then(|(host, clitic, typed)| Some((host, clitic, cut(token.span, typed)?))) {
            Some((host, clitic, (first, second))) => {
                let host_shape = if host == "i" && shape == Shape::Upper { Shape::Capitalised } else { shape };
                words.push(respell(word(Lexeme::new(host), first, host_shape), is_first));
                let misspelled = clitic.contains('\'') && !folded.contains('\'');
                words.push(Word { misspelled, ..word(Lexeme::new(clitic), second, Shape::Lower) });
            }
            None => {
                let whole =
                    word(Lexeme { text: folded.into(), term: token.term, entry: token.entry }, token.span, shape);
                words.push(if token.kind == Kind::Word { respell(whole, is_first) } else { whole });
            }
        }
    }
}

fn is_shouted(tokens: &[Token]) -> bool {
    let count = |shape| tokens.iter().filter(|token| token.shape == shape).count();
    count(Shape::Upper) >= 2 && count(Shape::Upper) > 3 * count(Shape::Lower)
}

/// The case that the word would have had without the caps lock.
fn calm_shape(token: &Token, folded: &str, is_first: bool) -> Shape {
    let is_name = token.entry.is_some_and(Entry::is_proper_name) || folded == "i" || folded.starts_with("i'");
    if is_first || is_name { Shape::Capitalised } else { Shape::Lower }
}

/// The two words of a contraction, and how many characters the second was typed with.
/// Forms that are words in their own right (`were`, `ill`, `shed`, `well`) are left alone.
fn contraction<'a>(word: &'a str, next: Option<&Token>) -> Option<(&'a str, &'static str, u32)> {
    let drop = |typed: u32, clitic| Some((&word[..word.len() - typed as usize], clitic, typed));
    if word.bytes().any(|byte| byte == b'\'') {
        let clitics = ["n't", "'s", "'re", "'ve", "'ll", "'d", "'m"];
        let clitic = clitics.into_iter().find(|clitic| word.len() > clitic.len() && word.ends_with(clitic))?;
        return drop(clitic.len() as u32, clitic);
    }
    match word {
        "dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "werent" | "hasnt" | "havent" | "hadnt" | "cant"
        | "wont" | "couldnt" | "wouldnt" | "shouldnt" | "aint" | "dosent" | "doesent" => drop(2, "n't"),
        "thats" | "whats" | "theres" | "hes" | "shes" | "heres" | "whos" => drop(1, "'s"),
        "its" if next.and_then(|next| next.entry).is_some_and(follows_it_is) => drop(1, "'s"),
        "im" => drop(1, "'m"),
        "ive" | "youve" | "weve" | "theyve" => drop(2, "'ve"),
        "youre" | "theyre" => drop(2, "'re"),
        "youll" | "theyll" => drop(2, "'ll"),
        "cannot" => drop(3, "not"),
        "gonna" | "wanna" => drop(2, "na"),
        "gotta" => drop(2, "ta"),
        "alot" => drop(3, "lot"),
        "infact" => drop(4, "fact"),
        "aswell" => drop(4, "well"),
        "eachother" => drop(5, "other"),
        "atleast" => drop(5, "least"),
        _ => None,
    }
}

fn follows_it_is(next: Entry) -> bool {
    matches!(
        next.text(),
        "a" | "an" | "the" | "not" | "just" | "so" | "too" | "all" | "like" | "because" | "been" | "going" | "really"
    )
}

fn cut(span: Span, tail: u32) -> Option<(Span, Span)> {
    let middle = span.end.checked_sub(tail).filter(|&middle| middle > span.start)?;
    Some((Span { end: middle, ..span }, Span { start: middle, ..span }))
}

fn respell(mut word: Word, is_first: bool) -> Word {
    if word.form.entry.is_some_and(Entry::is_spelled_right) {
        return word;
    }
    let typed = word.form.as_str();
    // A capital usually marks a name, which a list of words has no business correcting.
    let most_edits = match word.shape {
        Shape::Lower => 3,
        Shape::Capitalised if typed.len() >= 8 || (is_first && typed.len() >= 5) => 1,
        _ => return word,
    };
    if let Some(meant) = lexicon::correct(typed, most_edits).filter(|meant| !is_derived(typed, *meant)) {
        word.form = meant.into();
        word.misspelled = true;
    }
    word
}

/// A regular formation that the lexicon happens to lack, such as `driverless`, is no misspelling of a distant word.
fn is_derived(typed: &str, nearest: Entry) -> bool {
    let is_base =
        |stem: &str| Entry::find(stem).is_some_and(|entry| stem.len() > 3 && entry.lemma(Part::Noun).is_some());
    let has_affix = ["less", "like", "ish"].iter().any(|suffix| typed.strip_suffix(suffix).is_some_and(is_base));
    has_affix && strsim::osa_distance(typed, nearest.text()) > 1
}

/// Mirrors `key` in `training/treebank.py`.
fn network_key(kind: Kind, form: &str) -> Option<Lexeme> {
    let key = match kind {
        Kind::Address => "<address>",
        Kind::Placeholder => "john",
        Kind::Punctuation if form.len() > 1 && form.starts_with(['.', '!', '?']) => {
            ["?", "!"].into_iter().find(|mark| form.contains(mark)).unwrap_or("...")
        }
        Kind::Punctuation if form.len() > 1 && !matches!(form, ":)" | ":(" | ";)" | ";(") => {
            &form[..form.ceil_char_boundary(1)]
        }
        Kind::Word | Kind::Number if form.bytes().any(|byte| byte.is_ascii_digit()) && !matches!(form, "1" | "2") => {
            &form.replace(|c: char| c.is_ascii_digit(), "0")
        }
        _ => return None,
    };
    Some(Lexeme::new(key))
}
