//! The words that honest answers to one prompt use.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::score::features::meaning::{self, Direction};
use crate::sources::stem;
use crate::subject::Prompt;
use learn::{Term, TermTable};
use text::{DIMENSIONS, Document, Entry, Thesaurus, Token, dot};

/// A commoner word says little of the subject.
const TELLING_SURPRISAL: f32 = 7.5;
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
    /// How alike its essays are. Over their telling words: the mean lift, and the share that no other essay has.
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
        let of_essays = direction_of(words().filter_map(|word| word.entry), thesaurus);
        let [of_sources, of_question] = [&prompt.source_wording, &prompt.question_wording]
            .map(|given| direction_of(given.entries.iter().copied(), thesaurus));
        let sum = std::array::from_fn(|at| 2.0 * of_essays[at] + of_sources[at] + 0.5 * of_question[at]);
        let topic = Self {
            essays: essays.len(),
            mean_words: words().count() as f32 / essays.len().max(1) as f32,
            counts: counts.into_iter().collect(),
            direction: meaning::normalised(sum).to_vec(),
            usual: [0.0; 2],
            by_term: OnceLock::new(),
        };
        let (peers, telling) = (topic.peers(true), || words().filter(|word| is_telling(word)));
        let lift: f32 = telling().map(|word| peers.lift(word, word.term)).sum();
        let unseen = telling().filter(|word| peers.count(word.term) == 0.0).count() as f32;
        Self { usual: [lift, unseen].map(|sum| sum / telling().count().max(1) as f32), ..topic }
    }

    /// `is_known` says whether it was learned from the essay in hand too.
    pub fn peers(&self, is_known: bool) -> Peers<'_> {
        Peers { topic: self, is_known }
    }

    /// The cosine of some words' meaning to the topic's.
    pub fn nearness(&self, entries: impl Iterator<Item = Entry>, thesaurus: &Thesaurus) -> f32 {
        dot(&direction_of(entries, thesaurus), self.direction.first_chunk().expect("checked when the file was opened"))
    }

    pub fn is_sound(&self) -> bool {
        self.direction.len() == DIMENSIONS
    }
}

/// A topic's essays, without the one in hand.
#[derive(Clone, Copy)]
pub struct Peers<'a> {
    pub topic: &'a Topic,
    is_known: bool,
}

impl Peers<'_> {
    pub fn count(self, term: Term) -> f32 {
        let table = self.topic.by_term.get_or_init(|| TermTable::new(self.topic.counts.iter().copied()));
        table.get(term).unwrap_or(0).saturating_sub(self.is_known.into()).into()
    }

    /// The logarithm of how many more of them have a word, or its stem, than texts of their length on any subject would.
    pub fn lift(self, word: &Token, term: Term) -> f32 {
        let others = self.topic.essays.saturating_sub(self.is_known.into()) as f32;
        let uses = self.topic.mean_words * (-surprisal(word)).exp();
        ((self.count(term) + 0.5) / (others * uses / (1.0 + uses) + 0.5)).ln()
    }

    /// How much an essay says of what the others say: its distinct telling words, each by how many of them have it.
    pub fn shared_content(self, essay: &Document) -> f32 {
        let worth = |stem| {
            let count = self.count(stem);
            // A known essay has one peer fewer, so a new one gets the mean over leaving each out.
            let lost = if self.is_known { 0.0 } else { count / self.topic.essays.max(1) as f32 };
            (1.0 - lost) * count.sqrt() + lost * (count - 1.0).max(0.0).sqrt()
        };
        let stems: BTreeSet<_> = essay.words().filter(|word| is_telling(word)).map(|word| stem(essay, word)).collect();
        stems.into_iter().map(worth).sum::<f32>().sqrt()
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
    BTreeSet::from_iter(terms).into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
}

fn direction_of(entries: impl Iterator<Item = Entry>, thesaurus: &Thesaurus) -> Direction {
    meaning::direction_of(entries.filter(|entry| entry.surprisal() > TELLING_SURPRISAL), thesaurus)
}
