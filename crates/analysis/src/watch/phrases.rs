//! Finds listed phrases through inflection, slips of spelling, and words that are split or run together.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::words::{Word, words_of};
use learn::Term;
use text::lexicon::{CANDIDATES, SlipFilter, commonest, correct};
use text::{Document, Entry, Format, Part};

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

/// What the word may be an inflection of. Two words match if they, or any of these, are the same.
fn lemmas(entry: Option<Entry>) -> impl Iterator<Item = Entry> {
    PARTS.into_iter().filter_map(move |part| entry?.lemma(part).filter(|lemma| Some(*lemma) != entry))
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
pub struct Phrases {
    vocabulary: Vec<String>,
    /// By each word's own form, and by its lemmas.
    by_form: HashMap<Term, Vec<WordId>>,
    /// The beginnings of those forms, which a word must be to be the first half of one.
    beginnings: HashSet<Term>,
    /// For each of the confused words, what its whole group may be read as.
    by_confusion: HashMap<Term, Vec<WordId>>,
    /// What a writer may have tried to spell: each word and its inflections, by their first letter.
    spellings: HashMap<Option<char>, Vec<Spelling>>,
    /// For each of the commonest words, whether any of those tables may hold something for it. Most need no more.
    is_of_interest: Vec<bool>,
    slips: SlipFilter,
    /// Each phrase's number and its words, in each way of writing it.
    by_first_word: HashMap<WordId, Vec<(usize, Vec<WordId>)>>,
}

struct Spelling {
    text: String,
    letters: u64,
    word: WordId,
}

pub struct Hit {
    pub phrase: usize,
    pub words: Range<usize>,
}

/// One way to read some of the text's words.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    start: usize,
    word: WordId,
    end: usize,
}

impl Phrases {
    pub fn new(listed: &[String]) -> Self {
        let mut phrases = Self::default();
        for (number, phrase) in listed.iter().enumerate() {
            let document = Document::new(phrase, Format::Text);
            let words = words_of(&document);
            let ids: Vec<_> = words.iter().map(|word| phrases.id_of(&word.text, word.entry)).collect();
            // Writers run words together, as in "selfharm".
            for (at, pair) in words.windows(2).enumerate() {
                let joined = phrases.id_of(&format!("{}{}", pair[0].text, pair[1].text), None);
                phrases.add(number, [&ids[..at], &[joined], &ids[at + 2..]].concat());
            }
            phrases.add(number, ids);
        }
        for group in CONFUSED {
            let ids: Vec<_> = group.iter().flat_map(|word| phrases.having(Term::of(word))).collect();
            phrases.by_confusion.extend(group.iter().map(|word| (Term::of(word), ids.clone())));
        }
        phrases.note_common_words();
        phrases
    }

    fn note_common_words(&mut self) {
        let forms: HashSet<_> = self.by_form.keys().copied().filter_map(Entry::of).collect();
        let is_read = |entry: &Entry| lemmas(Some(*entry)).chain([*entry]).any(|form| forms.contains(&form));
        let read: Vec<_> = commonest(CANDIDATES).filter(is_read).collect();
        let others = self.beginnings.iter().chain(self.by_confusion.keys()).copied().filter_map(Entry::of);
        self.is_of_interest = vec![false; COMMON_WORDS];
        for entry in others.chain(read.iter().copied()).filter(|entry| entry.rank() < COMMON_WORDS) {
            self.is_of_interest[entry.rank()] = true;
        }
        self.slips = SlipFilter::new(read.into_iter());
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
        for form in std::iter::once(text).chain(lemmas(entry).map(|lemma| lemma.text())) {
            self.by_form.entry(Term::of(form)).or_default().push(id);
            self.beginnings.extend((0..=form.len()).map(|end| Term::of_bytes(&form.as_bytes()[..end])));
        }
        for text in entry.into_iter().flat_map(inflections).chain([text.to_owned()]) {
            let own = self.spellings.entry(text.chars().next()).or_default();
            own.push(Spelling { letters: letters(&text), text, word: id });
        }
        id
    }

    fn having(&self, form: Term) -> impl Iterator<Item = WordId> {
        self.by_form.get(&form).into_iter().flatten().copied()
    }

    pub fn find(&self, words: &[Word]) -> Vec<Hit> {
        let readings = self.readings(words);
        let mut hits = Vec::new();
        for &Reading { start, word, .. } in &readings {
            for (phrase, wanted) in self.by_first_word.get(&word).into_iter().flatten() {
                let end =
                    end_of(wanted, &readings, start).filter(|end| words[end - 1].sentence == words[start].sentence);
                hits.extend(end.map(|end| Hit { phrase: *phrase, words: start..end }));
            }
        }
        hits
    }

    /// In order.
    fn readings(&self, words: &[Word]) -> Vec<Reading> {
        let mut readings = Vec::with_capacity(words.len());
        let mut joined = String::new();
        for (start, own) in words.iter().enumerate() {
            let is_dull = own.entry.is_some_and(|entry| self.is_of_interest.get(entry.rank()) == Some(&false));
            if is_dull && matches!(own.text, Cow::Borrowed(_)) {
                continue;
            }
            self.read_alone(own, |word| readings.push(Reading { start, word, end: start + 1 }));
            // Writers split words too, as in "my self".
            if let Some(next) = words.get(start + 1).filter(|_| self.beginnings.contains(&own.term)) {
                joined.clear();
                joined.extend([&*own.text, &*next.text]);
                readings.extend(self.having(Term::of(&joined)).map(|word| Reading { start, word, end: start + 2 }));
            }
        }
        readings.chunk_by_mut(|one, next| one.start == next.start).for_each(<[_]>::sort_unstable);
        readings.dedup();
        readings
    }

    fn read_alone(&self, word: &Word, mut read: impl FnMut(WordId)) {
        self.having(word.term).for_each(&mut read);
        self.by_confusion.get(&word.term).into_iter().flatten().copied().for_each(&mut read);
        let meant =
            (word.entry.is_none() && self.slips.may_mean_one(&word.text)).then(|| correct(&word.text, 2)).flatten();
        for form in lemmas(word.entry.or(meant)).chain(meant) {
            self.having(Term::of(form.text())).for_each(&mut read);
        }
        // A common word means itself, or "hunt" would be taken for "hurt".
        if word.entry.is_none_or(|entry| entry.rank() >= COMMON_WORDS) {
            let spellings = self.spellings.get(&word.text.chars().next()).into_iter().flatten();
            let typed = letters(&word.text);
            spellings.filter(|meant| is_misspelling(word, typed, meant)).for_each(|meant| read(meant.word));
        }
    }
}

/// Where the wanted words end, if they can be read from `at` on.
fn end_of(wanted: &[WordId], readings: &[Reading], at: usize) -> Option<usize> {
    let Some((first, rest)) = wanted.split_first() else { return Some(at) };
    let readings = &readings[readings.partition_point(|reading| (reading.start, reading.word) < (at, *first))..];
    let mut fitting = readings.iter().take_while(|reading| (reading.start, reading.word) == (at, *first));
    fitting.find_map(|reading| end_of(rest, readings, reading.end))
}

/// A bit for each letter that the word has. One edit changes at most two.
fn letters(word: &str) -> u64 {
    word.chars().fold(0, |letters, letter| letters | 1 << (u32::from(letter) % u64::BITS))
}

fn is_misspelling(word: &Word, typed_letters: u64, meant: &Spelling) -> bool {
    let differing = (typed_letters ^ meant.letters).count_ones() as usize;
    let (typed, meant) = (&*word.text, meant.text.as_str());
    // In a real word or a very short one, only letters that were swapped or doubled count.
    let most_edits = if word.entry.is_some() || meant.len() <= 3 {
        usize::from(
            differing == 0 && typed.chars().all(|c| meant.contains(c)) && meant.chars().all(|c| typed.contains(c)),
        )
    } else if meant.len() <= 7 {
        1
    } else {
        2
    };
    differing <= 2 * most_edits
        && typed.len().abs_diff(meant.len()) <= most_edits
        && strsim::osa_distance(typed, meant) <= most_edits
}
