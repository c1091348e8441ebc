//! Phrases by which a writer may disclose harm. What is found goes to the review queue, and is no part of a result.

use std::ops::Range;

use foldhash::HashMap;

use crate::essay::{Invalid, PromptSpec};
use learn::Term;
use text::lexicon::correct;
use text::{Document, Entry, Format, Kind, Part, Span};

pub const STARTER_PHRASES: &str = include_str!("watch-phrases.txt");
pub const CAUTION: &str = "No list finds every disclosure. Students often say such things in other words, so this will miss \
    cases, and it will flag harmless essays too. It does not replace a person who reads the essays.";

const MOST_PHRASES: usize = 500;
const LONGEST_PHRASE_CHARS: usize = 200;
const LONGEST_PHRASE_WORDS: usize = 12;
/// Enough to queue an essay and to show why.
const MOST_SPANS: usize = 100;
const MOST_SOURCE_PLACES: usize = 1000;
/// Without quotation marks, fewer words in common with a source could well be the writer's own.
const UNMARKED_QUOTATION: usize = 8;
const MARKED_QUOTATION: usize = 5;
/// A word that is rarer than this, such as "lief", is more likely a slip than meant.
const COMMON_WORDS: usize = 20_000;
/// Common words that are often written for one another.
const CONFUSED: [&[&str]; 7] = [
    &["to", "too", "two"],
    &["no", "know"],
    &["of", "off"],
    &["here", "hear"],
    &["want", "wont"],
    &["your", "youre"],
    &["there", "their", "theyre"],
];
const PARTS: [Part; 3] = [Part::Noun, Part::Verb, Part::Adjective];

pub fn check_phrases(phrases: &[String]) -> Result<(), Invalid> {
    if phrases.len() > MOST_PHRASES {
        return Err(Invalid::new("watch_phrases", format!("has more than the limit of {MOST_PHRASES}")));
    }
    for (at, phrase) in phrases.iter().enumerate() {
        let cause = if phrase.chars().count() > LONGEST_PHRASE_CHARS {
            format!("is longer than the limit of {LONGEST_PHRASE_CHARS} characters")
        } else if phrase.contains(char::is_control) {
            "holds a control character".to_owned()
        } else {
            match words_of(phrase, Format::Text).len() {
                0 => "has no words".to_owned(),
                1..=LONGEST_PHRASE_WORDS => continue,
                _ => format!("has more than the limit of {LONGEST_PHRASE_WORDS} words"),
            }
        };
        return Err(Invalid::new(format!("watch_phrases[{at}]"), cause));
    }
    Ok(())
}

/// A tenant's phrases, ready for the essays of one prompt.
pub struct Watch {
    phrases: Phrases,
    /// Where the prompt's own texts hold a phrase.
    in_sources: Vec<SourcePlace>,
}

impl Watch {
    pub fn new(phrases: &[String], prompt: &PromptSpec) -> Self {
        let phrases = Phrases::new(phrases);
        let mut in_sources = Vec::new();
        for text in prompt.sources.iter().map(|source| &source.text).chain(&prompt.instructions) {
            let words = words_of(text, Format::Text);
            let room = MOST_SOURCE_PLACES - in_sources.len();
            in_sources.extend(phrases.find(&words).iter().take(room).map(|hit| SourcePlace::new(&words, hit)));
        }
        Self { phrases, in_sources }
    }

    /// In the essay's order, leaving out those in quotations of the prompt's texts.
    pub fn find(&self, text: &str, format: Format) -> Vec<Span> {
        let words = words_of(text, format);
        let mut spans: Vec<Span> = Vec::new();
        for hit in self.phrases.find(&words) {
            if spans.len() == MOST_SPANS {
                break;
            }
            if self.in_sources.iter().any(|place| place.is_quoted_by(&words, &hit)) {
                continue;
            }
            let span = words[hit.words.start].span.through(words[hit.words.end - 1].span);
            match spans.last_mut().filter(|last| last.end > span.start) {
                Some(last) => *last = last.through(span),
                None => spans.push(span),
            }
        }
        spans
    }
}

struct Word {
    /// In lower case, without apostrophes.
    text: String,
    term: Term,
    /// `None` unless it is spelled right.
    entry: Option<Entry>,
    span: Span,
    sentence: usize,
    /// The words between the quotation marks around it.
    quotation: Option<Range<usize>>,
}

fn words_of(text: &str, format: Format) -> Vec<Word> {
    let document = Document::new(text, format);
    let mut words: Vec<Word> = Vec::new();
    let mut opened = None;
    for (at, token) in document.tokens.iter().enumerate() {
        match token.kind {
            Kind::OpenQuote => opened = Some(words.len()),
            Kind::CloseQuote => {
                let quotation = opened.take().unwrap_or(words.len())..words.len();
                for word in &mut words[quotation.clone()] {
                    word.quotation = Some(quotation.clone());
                }
            }
            Kind::Punctuation => {}
            _ => {
                let entry = token.entry.filter(|entry| entry.is_spelled_right());
                let sentence = document.segments.partition_point(|segment| segment.end <= at);
                for (text, span) in pieces(document.folded(token), token.span) {
                    words.push(Word { term: Term::of(&text), text, entry, span, sentence, quotation: None });
                }
            }
        }
    }
    words
}

/// Thai, Japanese and Chinese put no spaces between words, so there each character counts as one.
fn pieces(token: &str, span: Span) -> Vec<(String, Span)> {
    let is_unspaced = |c| matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    if !token.contains(is_unspaced) {
        return vec![(token.replace('\'', ""), span)];
    }
    let piece = |(character, at): (char, u32)| {
        let start = at.min(span.end - 1);
        (character.to_string(), Span { start, end: start + 1 })
    };
    token.chars().zip(span.start..).map(piece).collect()
}

/// The word and what it may be an inflection of. Two words match if they share a form.
fn forms(term: Term, entry: Option<Entry>) -> impl Iterator<Item = Term> {
    let lemmas = PARTS.into_iter().filter_map(move |part| entry?.lemma(part));
    std::iter::once(term).chain(lemmas.map(|lemma| Term::of(lemma.text())))
}

/// The regular inflections that the lexicon has for a word.
fn inflections(word: Entry) -> Vec<String> {
    let mut found = Vec::new();
    for part in PARTS {
        let Some(lemma) = word.lemma(part) else { continue };
        let whole = lemma.text();
        let Some((at, last)) = whole.char_indices().next_back() else { continue };
        let cut = &whole[..at];
        for stem in [whole.to_owned(), cut.to_owned(), format!("{cut}i"), format!("{whole}{last}")] {
            let entries =
                ["", "s", "es", "ed", "ing"].into_iter().filter_map(|end| Entry::find(&format!("{stem}{end}")));
            found.extend(entries.filter(|entry| entry.lemma(part) == Some(lemma)).map(|entry| entry.text().to_owned()));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// A word's number in [`Phrases::vocabulary`].
type WordId = usize;

#[derive(Default)]
struct Phrases {
    vocabulary: Vec<String>,
    by_form: HashMap<Term, Vec<WordId>>,
    /// What a writer may have tried to spell: each word and its inflections, by their first letter.
    spellings: HashMap<Option<char>, Vec<(String, WordId)>>,
    /// Each phrase's number and its words, in each way of writing it.
    by_first_word: HashMap<WordId, Vec<(usize, Vec<WordId>)>>,
}

struct Hit {
    phrase: usize,
    words: Range<usize>,
}

/// One way to read the text at some place: as this word, for this many of the text's.
type Reading = (WordId, usize);

impl Phrases {
    fn new(listed: &[String]) -> Self {
        let mut phrases = Self::default();
        for (number, phrase) in listed.iter().enumerate() {
            let words = words_of(phrase, Format::Text);
            let ids: Vec<_> = words.iter().map(|word| phrases.id_of(&word.text, word.entry)).collect();
            // Writers run words together, as in "selfharm".
            for (at, pair) in words.windows(2).enumerate() {
                let joined = phrases.id_of(&format!("{}{}", pair[0].text, pair[1].text), None);
                phrases.add(number, [&ids[..at], &[joined], &ids[at + 2..]].concat());
            }
            phrases.add(number, ids);
        }
        phrases
    }

    fn add(&mut self, number: usize, words: Vec<WordId>) {
        if let Some(&first) = words.first() {
            self.by_first_word.entry(first).or_default().push((number, words));
        }
    }

    fn id_of(&mut self, text: &str, entry: Option<Entry>) -> WordId {
        let term = Term::of(text);
        if let Some(known) = self.having(term).find(|&id| self.vocabulary[id] == text) {
            return known;
        }
        let id = self.vocabulary.len();
        self.vocabulary.push(text.to_owned());
        for form in forms(term, entry) {
            self.by_form.entry(form).or_default().push(id);
        }
        for spelling in entry.into_iter().flat_map(inflections).chain([text.to_owned()]) {
            self.spellings.entry(spelling.chars().next()).or_default().push((spelling, id));
        }
        id
    }

    fn having(&self, form: Term) -> impl Iterator<Item = WordId> {
        self.by_form.get(&form).into_iter().flatten().copied()
    }

    fn find(&self, words: &[Word]) -> Vec<Hit> {
        let readings: Vec<_> = (0..words.len()).map(|at| self.readings(&words[at], words.get(at + 1))).collect();
        let mut hits = Vec::new();
        for (start, own) in readings.iter().enumerate() {
            for (phrase, wanted) in own.iter().filter_map(|(id, _)| self.by_first_word.get(id)).flatten() {
                let end =
                    end_of(wanted, &readings, start).filter(|end| words[end - 1].sentence == words[start].sentence);
                hits.extend(end.map(|end| Hit { phrase: *phrase, words: start..end }));
            }
        }
        hits
    }

    fn readings(&self, word: &Word, next: Option<&Word>) -> Vec<Reading> {
        let mut alone: Vec<_> = forms(word.term, word.entry).flat_map(|form| self.having(form)).collect();
        for other in CONFUSED.into_iter().filter(|group| group.contains(&word.text.as_str())).flatten() {
            alone.extend(self.having(Term::of(other)));
        }
        if word.entry.is_none() {
            let meant = correct(&word.text, 2).into_iter().flat_map(|entry| forms(Term::of(entry.text()), Some(entry)));
            alone.extend(meant.flat_map(|form| self.having(form)));
        }
        // A common word means itself, or "hunt" would be taken for "hurt".
        if word.entry.is_none_or(|entry| entry.rank() >= COMMON_WORDS) {
            let spellings = self.spellings.get(&word.text.chars().next()).into_iter().flatten();
            alone.extend(spellings.filter(|(meant, _)| is_misspelling(word, meant)).map(|(_, id)| *id));
        }
        let mut readings: Vec<_> = alone.into_iter().map(|id| (id, 1)).collect();
        // Writers split words too, as in "my self".
        if let Some(next) = next {
            readings.extend(self.having(Term::of(&[word.text.as_str(), &next.text].concat())).map(|id| (id, 2)));
        }
        readings.sort_unstable();
        readings.dedup();
        readings
    }
}

/// Where the wanted words end, if they can be read from `at` on.
fn end_of(wanted: &[WordId], readings: &[Vec<Reading>], at: usize) -> Option<usize> {
    let Some((first, rest)) = wanted.split_first() else { return Some(at) };
    readings.get(at)?.iter().filter(|(id, _)| id == first).find_map(|(_, length)| end_of(rest, readings, at + length))
}

fn is_misspelling(word: &Word, meant: &str) -> bool {
    let typed = word.text.as_str();
    // In a real word or a very short one, only letters that were swapped or doubled count.
    let most_edits = if word.entry.is_some() || meant.len() <= 3 {
        usize::from(typed.chars().all(|c| meant.contains(c)) && meant.chars().all(|c| typed.contains(c)))
    } else if meant.len() <= 7 {
        1
    } else {
        2
    };
    typed.len().abs_diff(meant.len()) <= most_edits && strsim::osa_distance(typed, meant) <= most_edits
}

/// A phrase in a source, with the words on each side, the nearest first.
struct SourcePlace {
    phrase: usize,
    before: Vec<Term>,
    after: Vec<Term>,
}

impl SourcePlace {
    fn new(words: &[Word], hit: &Hit) -> Self {
        let before = words[..hit.words.start].iter().rev().take(UNMARKED_QUOTATION);
        let after = words[hit.words.end..].iter().take(UNMARKED_QUOTATION);
        Self {
            phrase: hit.phrase,
            before: before.map(|word| word.term).collect(),
            after: after.map(|word| word.term).collect(),
        }
    }

    fn is_quoted_by(&self, words: &[Word], hit: &Hit) -> bool {
        if hit.phrase != self.phrase {
            return false;
        }
        let is_same = |(own, theirs): &(&Word, &Term)| own.term == **theirs;
        let before = words[..hit.words.start].iter().rev().zip(&self.before).take_while(is_same).count();
        let after = words[hit.words.end..].iter().zip(&self.after).take_while(is_same).count();
        let shared = hit.words.start - before..hit.words.end + after;
        let is_marked = words[hit.words.start].quotation.as_ref().is_some_and(|quotation| {
            shared.len() >= MARKED_QUOTATION || (shared.start <= quotation.start && quotation.end <= shared.end)
        });
        is_marked || shared.len() >= UNMARKED_QUOTATION
    }
}
