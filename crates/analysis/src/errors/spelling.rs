//! What a list of words can tell: spelling, capitals, apostrophes, and "a" or "an".

use foldhash::HashSet;
use learn::Term;
use text::{Document, Entry, Kind, Shape, Upos};

use super::speller::{self, Context};
use super::words::{MODEL, indefinite_article};
use super::{ErrorKind, Finding, Sentence, capitalised};

/// A word that is commoner than this is surely in the lists.
const SURELY_A_WORD: usize = 300;
/// A rarer name in lower case is more likely a misspelling of something else.
pub const COMMON_NAMES: usize = 16_000;
/// Each half of two words that were run together is commoner than this.
const COMMON_HALVES: usize = 400;
/// What leaving out a space costs, as the speller counts.
const RUN_TOGETHER: f32 = 13.0;
const PREFIXES: [&str; 14] =
    ["non", "pre", "post", "anti", "multi", "inter", "intra", "sub", "micro", "meta", "semi", "over", "under", "hyper"];

/// The words of one essay.
pub struct Vocabulary {
    all: HashSet<Entry>,
    /// Those that have a capital in mid-sentence.
    names: HashSet<Term>,
}

impl Vocabulary {
    pub fn of(document: &Document) -> Self {
        let inner = document.segments.iter().flat_map(|segment| &document.tokens[segment.start + 1..segment.end]);
        Self {
            all: document.tokens.iter().filter_map(|token| token.entry).collect(),
            names: inner.filter(|token| token.shape == Shape::Capitalised).map(|token| token.term).collect(),
        }
    }
}

type Correction = (ErrorKind, String, String);

pub fn find(sentence: &Sentence, vocabulary: &Vocabulary) -> Vec<Finding> {
    let tokens =
        (0..sentence.words.len()).filter(|at| sentence.starts_token(*at) && sentence.token(*at).kind == Kind::Word);
    let finding = |at: usize| {
        let is_contraction = at + 1 < sentence.words.len() && !sentence.starts_token(at + 1);
        let spelling = if is_contraction { contraction(sentence, at) } else { misspelling(sentence, at, vocabulary) };
        let (kind, fix, why) = spelling
            .or_else(|| capital(sentence, at))
            .or_else(|| article(sentence, at))
            .or_else(|| of_for_have(sentence, at))?;
        Some(Finding::new(at..at + 1 + usize::from(is_contraction), sentence.token(at).span, kind, fix, why))
    };
    tokens.filter_map(finding).collect()
}

/// The parser reads "dont" and "alot" as two words.
fn contraction(sentence: &Sentence, at: usize) -> Option<Correction> {
    let typed = sentence.typed(at);
    let [first, second] = [at, at + 1].map(|at| sentence.words[at].form.as_str());
    let first = if first == "i" { "I" } else { first };
    if second == "n't" && matches!(first, "dose" | "doese") {
        let why = format!("The spelling is “doesn't”, not “{typed}”.");
        return Some((ErrorKind::Spelling, sentence.cased(at, "doesn't"), why));
    }
    if sentence.words[at + 1].misspelled {
        let fix = sentence.cased(at, &format!("{first}{second}"));
        let why = format!("“{fix}” is two words made short, so it needs an apostrophe.");
        return Some((ErrorKind::Punctuation, fix, why));
    }
    let is_run_together = !typed.contains('\'') && !MODEL.words.has(typed);
    is_run_together.then(|| two_words(sentence, at, first, second))
}

fn two_words(sentence: &Sentence, at: usize, first: &str, second: &str) -> Correction {
    let why = format!("“{first} {second}” is written as two words.");
    (ErrorKind::Spelling, sentence.cased(at, &format!("{first} {second}")), why)
}

fn misspelling(sentence: &Sentence, at: usize, vocabulary: &Vocabulary) -> Option<Correction> {
    let (token, typed, word) = (sentence.token(at), sentence.typed(at), &sentence.words[at]);
    let rank = token.entry.map_or(usize::MAX, Entry::rank);
    if rank < SURELY_A_WORD || !typed.bytes().all(|byte| byte.is_ascii_lowercase()) || is_a_word(typed) {
        return None;
    }
    let is_name = match word.shape() {
        Shape::Lower => rank < COMMON_NAMES && MODEL.names.has(typed),
        _ => at > 0 || !word.misspelled || MODEL.names.has(typed) || sentence.words.len() < 4,
    };
    let is_given = sentence.prompt.is_some_and(|prompt| prompt.has_word(token.term));
    let is_in_compound = |other: usize| sentence.words.get(other).is_some_and(|word| word.form.as_str() == "-");
    if is_name
        || is_given
        || vocabulary.names.contains(&token.term)
        || is_in_compound(at + 1)
        || is_in_compound(at.wrapping_sub(1))
    {
        return None;
    }
    if let Some(irregular) = irregular(sentence, at) {
        return Some(irregular);
    }
    let entry_at = |at: usize| sentence.words.get(at)?.form.entry;
    let is_used = |entry: Entry| {
        vocabulary.all.contains(&entry) || sentence.prompt.is_some_and(|prompt| prompt.has_word(Term::of(entry.text())))
    };
    let context = Context {
        before: entry_at(at.wrapping_sub(1)),
        after: entry_at(at + 1),
        fluency: sentence.fluency,
        is_used: &is_used,
    };
    let meant = speller::meant(typed, &context);
    if let Some((first, second)) =
        halves(typed).filter(|_| typed.len() > 4 && meant.is_none_or(|(_, cost)| cost > RUN_TOGETHER))
    {
        return Some(two_words(sentence, at, first, second));
    }
    let meant = meant?.0.text();
    let meant = if is_only_a_name(meant) { capitalised(meant) } else { meant.to_owned() };
    let why = format!("The spelling is “{meant}”, not “{typed}”.");
    Some((ErrorKind::Spelling, sentence.cased(at, &meant), why))
}

/// Two words may share a checksum, and the lists have "english" as a spin in billiards.
fn is_only_a_name(word: &str) -> bool {
    (MODEL.names.has(word) && !MODEL.words.has(word)) || matches!(word, "english" | "german")
}

/// Or is regularly formed from one.
fn is_a_word(word: &str) -> bool {
    let is_base = |base: &str| base.len() > 4 && MODEL.words.has(base);
    MODEL.words.has(word)
        || PREFIXES.iter().any(|prefix| word.strip_prefix(prefix).is_some_and(is_base))
        || ["less", "like", "wise"].iter().any(|suffix| word.strip_suffix(suffix).is_some_and(is_base))
}

/// For "buyed", "beginned" and "childs".
fn irregular(sentence: &Sentence, at: usize) -> Option<Correction> {
    let typed = sentence.typed(at);
    let follows_auxiliary = at > 0 && matches!(sentence.words[at - 1].lemma.as_str(), "have" | "be");
    let (kind, plain, form) = match typed {
        _ if typed.ends_with('s') => (ErrorKind::NounNumber, "NN", "NNS"),
        _ if typed.ends_with("ed") => (ErrorKind::VerbForm, "VB", if follows_auxiliary { "VBN" } else { "VBD" }),
        _ => return None,
    };
    let ending = if plain == "NN" { "s" } else { "ed" };
    let stem = typed.strip_suffix(ending)?;
    let undoubled = stem.get(..stem.len().checked_sub(1)?).filter(|short| short.ends_with(&stem[short.len()..]));
    let stems = [Some(&typed[..typed.len() - 1]), Some(stem), undoubled].into_iter().flatten().filter_map(Entry::find);
    let base = stems.filter(|base| base.text().len() > 2 && MODEL.form(*base, plain) == Some(*base)).min()?;
    let right = MODEL.form(base, form)?.text();
    let why = format!("“{}” is irregular: write “{right}”, not “{typed}”.", capitalised(base.text()));
    (!right.ends_with(ending) || right.ends_with("ves")).then(|| (kind, sentence.cased(at, right), why))
}

fn halves(word: &str) -> Option<(&str, &str)> {
    let is_common = |half: &str| Entry::find(half).is_some_and(|entry| entry.rank() < COMMON_HALVES);
    (2..word.len().saturating_sub(1))
        .map(|at| word.split_at(at))
        .find(|(first, second)| is_common(first) && is_common(second))
}

fn capital(sentence: &Sentence, at: usize) -> Option<Correction> {
    let (token, typed) = (sentence.token(at), sentence.typed(at));
    let entry = sentence.words[at].form.entry.filter(|_| token.shape == Shape::Lower && token.spaced)?;
    let is_before_word = sentence.words.get(at + 1).is_some_and(|next| next.shape() == Shape::Lower);
    let fix = capitalised(typed);
    let why = if entry.text() == "i" {
        is_before_word.then(|| "“I” always has a capital.".to_owned())?
    } else if at == 0
        && sentence.follows_full_stop
        && sentence.words.len() > 3
        && sentence.words[1].form.as_str() != ")"
        && !sentence.words[0].tag.penn.starts_with("VB")
    {
        format!("A sentence starts with a capital: “{fix}”.")
    } else {
        let is_name = (SURELY_A_WORD..COMMON_NAMES).contains(&entry.rank()) && typed.len() > 3 && is_only_a_name(typed);
        is_name.then(|| format!("“{fix}” is a name, so it has a capital."))?
    };
    Some((ErrorKind::Punctuation, fix, why))
}

fn article(sentence: &Sentence, at: usize) -> Option<Correction> {
    let typed = Some(sentence.typed(at)).filter(|typed| matches!(*typed, "a" | "an"))?;
    let next = sentence.words.get(at + 1).filter(|next| next.shape() == Shape::Lower && !next.misspelled)?;
    let next_word = next.form.as_str();
    let is_noun_phrase = matches!(next.tag.upos, Upos::Noun | Upos::Adjective | Upos::Adverb);
    let is_letter = at > 0 && sentence.words[at].shape() != Shape::Lower;
    // Writers differ over "an historic" and "a herb".
    let is_open = next_word.len() < 3 || ["histor", "herb"].iter().any(|start| next_word.starts_with(start));
    let right = indefinite_article(next_word);
    let is_uncounted =
        next.tag.upos == Upos::Noun && next.form.entry.is_some_and(|noun| MODEL.form(noun, "NNS").is_none());
    let takes_none = next.tag.penn == "NNS" || is_uncounted;
    if right == typed || !is_noun_phrase || is_letter || is_open || takes_none || !MODEL.words.has(next_word) {
        return None;
    }
    let sound = if right == "an" { "a vowel" } else { "a consonant" };
    let why = format!("“{next_word}” starts with the sound of {sound}, so it takes “{right}”.");
    Some((ErrorKind::Article, sentence.cased(at, right), why))
}

fn of_for_have(sentence: &Sentence, at: usize) -> Option<Correction> {
    let [modal, word, verb] = sentence.words.get(at.checked_sub(1)?..at + 2)? else { return None };
    let is_modal = matches!(modal.form.as_str(), "could" | "should" | "would" | "might" | "must");
    let why = || format!("Write “{} have”, which only sounds like “{0} of”.", modal.form.as_str());
    (is_modal && word.form.as_str() == "of" && matches!(verb.tag.upos, Upos::Verb | Upos::Auxiliary))
        .then(|| (ErrorKind::ConfusedWord, sentence.cased(at, "have"), why()))
}
