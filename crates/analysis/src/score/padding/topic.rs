//! The words that honest answers to one prompt use.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::score::features::meaning::{self, Direction};
use crate::sources::stem;
use crate::subject::Prompt;
use learn::{Term, TermTable};
use text::{DIMENSIONS, Document, Entry, Thesaurus, Token, as_floats, dot};

/// A commoner word says little of the subject.
pub const TELLING_SURPRISAL: f32 = 7.5;
const UNKNOWN_SURPRISAL: f32 = 15.0;

/// Format 2 stored it, so its fields are fixed.
#[derive(Serialize, Deserialize)]
pub struct Topic {
    pub essays: usize,
    mean_words: f32,
    /// The essays that have each word, stem and pair of words.
    counts: Vec<(Term, u16)>,
    /// The mean meaning of the prompt's and the essays' words, of length 1.
    direction: Vec<f32>,
    /// Over the essays' telling words, each essay against the others: the mean lift, and the share that none has.
    pub usual: [f32; 2],
    #[serde(skip)]
    by_term: OnceLock<TermTable<u16>>,
}

impl Topic {
    /// More essays add little but size.
    pub const MOST_ESSAYS: usize = 400;

    pub fn new(essays: &[&Document], prompt: &Prompt, thesaurus: &Thesaurus) -> Self {
        let mut counts = BTreeMap::<Term, u16>::new();
        let mut pair_counts = BTreeMap::<Term, u16>::new();
        for essay in essays {
            let words: Vec<_> = essay.words().collect();
            count_once(&mut counts, words.iter().flat_map(|word| [word.term, stem(essay, word)]));
            count_once(&mut pair_counts, words.windows(2).map(|pair| pair[0].term.then(pair[1].term)));
        }
        counts.extend(pair_counts.into_iter().filter(|(_, count)| *count > 1));
        let words = || essays.iter().flat_map(|essay| essay.words());
        let directions = [
            direction_of(words().filter_map(|word| word.entry), thesaurus),
            direction_of(prompt.source_wording.entries.iter().copied(), thesaurus),
            direction_of(prompt.question_wording.entries.iter().copied(), thesaurus),
        ];
        let [of_essays, of_sources, of_question] = directions;
        let sum = std::array::from_fn(|at| 2.0 * of_essays[at] + of_sources[at] + 0.5 * of_question[at]);
        let mut topic = Self {
            essays: essays.len(),
            mean_words: words().count() as f32 / essays.len().max(1) as f32,
            counts: counts.into_iter().collect(),
            direction: meaning::normalised(sum).to_vec(),
            usual: [0.0; 2],
            by_term: OnceLock::new(),
        };
        let mut sums = [0.0; 2];
        let mut telling = 0.0f32;
        for word in words().filter(|word| is_telling(word)) {
            let others = topic.count(word.term, true);
            sums = [sums[0] + topic.lift(word, others, true), sums[1] + f32::from(others == 0.0)];
            telling += 1.0;
        }
        topic.usual = sums.map(|sum| sum / telling.max(1.0));
        topic
    }

    /// The essays that have it, without the one in hand if it `is_known`.
    pub fn count(&self, term: Term, is_known: bool) -> f32 {
        self.table().get(term).unwrap_or(0).saturating_sub(is_known.into()).into()
    }

    /// Asks for a term's count ahead of time, as the table is seldom in the processor's cache.
    pub fn prefetch(&self, term: Term) {
        self.table().prefetch(term);
    }

    fn table(&self) -> &TermTable<u16> {
        self.by_term.get_or_init(|| TermTable::new(self.counts.iter().copied()))
    }

    /// The logarithm of how many more essays have a word than texts of their length on any subject would.
    pub fn lift(&self, word: &Token, count: f32, is_known: bool) -> f32 {
        let others = self.essays.saturating_sub(is_known.into()) as f32;
        let uses = self.mean_words * (-surprisal(word)).exp();
        ((count + 0.5) / (others * uses / (1.0 + uses) + 0.5)).ln()
    }

    /// The cosine of a word's meaning to the topic's.
    pub fn nearness(&self, word: &Token, thesaurus: &Thesaurus) -> f32 {
        let Some(vector) = word.entry.and_then(|entry| thesaurus.vector(entry)) else { return 0.0 };
        let vector = as_floats(vector);
        let direction = self.direction.first_chunk().expect("checked when the file was opened");
        dot(&vector, direction) / dot(&vector, &vector).max(1.0).sqrt()
    }

    pub fn is_sound(&self) -> bool {
        self.direction.len() == DIMENSIONS
    }
}

pub fn surprisal(word: &Token) -> f32 {
    word.entry.map_or(UNKNOWN_SURPRISAL, |entry| entry.surprisal().min(UNKNOWN_SURPRISAL))
}

/// A misspelling is rare on any subject, so it tells nothing.
pub fn is_telling(word: &Token) -> bool {
    word.entry.is_some_and(|entry| entry.is_spelled_right() && entry.surprisal() > TELLING_SURPRISAL)
}

fn count_once(counts: &mut BTreeMap<Term, u16>, terms: impl Iterator<Item = Term>) {
    let mut terms: Vec<_> = terms.collect();
    terms.sort_unstable();
    terms.dedup();
    terms.into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
}

fn direction_of(entries: impl Iterator<Item = Entry>, thesaurus: &Thesaurus) -> Direction {
    meaning::direction_of(entries.filter(|entry| entry.surprisal() > TELLING_SURPRISAL), thesaurus)
}
