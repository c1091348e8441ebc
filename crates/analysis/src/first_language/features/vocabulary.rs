//! What a model's training texts were about: their less common words, and the subjects that those fall into.

use std::sync::OnceLock;

use ndarray::{Array2, Axis};
use serde::{Deserialize, Serialize};

use crate::subject::{Extract, FeatureSet};
use learn::learners::{Packed, argmax, shuffled};
use learn::{Term, TermTable};
use text::{Document, Entry};

pub static VOCABULARY: FeatureSet =
    FeatureSet { name: "training_vocabulary", version: 1, extract: Extract::ByTheModel };

/// Commoner words are the register's, and rarer ones mostly names.
const RANKS: std::ops::Range<usize> = 300..30_000;
const FEWEST_TEXTS: u32 = 3;
/// The share of general English that is mixed into the training text. It sets what an unseen word costs.
const GENERAL_SHARE: f32 = 0.2;
/// No single word may vouch for a text.
const GREATEST_RATIO: f32 = 3.0;
const TEXTS_PER_SUBJECT: usize = 250;
const MOST_SUBJECTS: usize = 8;
const ROUNDS: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Vocabulary {
    /// How much likelier each is in the training text than in English at large, as a logarithm.
    words: Vec<(Term, f32)>,
    /// What each word says for each subject.
    subjects: Packed,
    subject_count: usize,
    #[serde(skip)]
    rows: OnceLock<TermTable<u32>>,
}

/// How a text stands to the training texts.
#[derive(Clone, Copy)]
pub struct Likeness {
    /// The mean of its words' ratios: above 0, it is more like them than like English at large.
    pub familiarity: f32,
    pub subject: usize,
}

/// A text's less common words, each with its count.
pub struct ContentWords {
    counts: Vec<(Entry, u32)>,
    all_words: usize,
}

impl ContentWords {
    pub fn of(document: &Document) -> Self {
        let mut entries: Vec<_> =
            document.words().filter_map(|word| word.entry).filter(|entry| RANKS.contains(&entry.rank())).collect();
        entries.sort_unstable();
        let counts = entries.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
        Self { counts, all_words: document.words().count() }
    }

    fn mean(&self, ratio: impl Fn(Entry, u32) -> f32) -> f32 {
        let total: u32 = self.counts.iter().map(|(_, count)| count).sum();
        self.counts.iter().map(|&(entry, count)| count as f32 * ratio(entry, count)).sum::<f32>() / total.max(1) as f32
    }
}

#[derive(Clone, Copy, Default)]
struct Usage {
    texts: u32,
    count: u32,
}

impl Usage {
    fn ratio(self, entry: Entry, all_words: usize) -> f32 {
        let share = if self.texts < FEWEST_TEXTS { 0.0 } else { self.count as f32 / all_words as f32 };
        ((1.0 - GENERAL_SHARE) * share * entry.surprisal().exp() + GENERAL_SHARE).ln().min(GREATEST_RATIO)
    }
}

impl Vocabulary {
    /// It comes with each text's likeness to the others.
    pub fn new(texts: &[&ContentWords], seed: u64) -> (Self, Vec<Likeness>) {
        let mut usages = vec![Usage::default(); RANKS.end];
        let mut known = Vec::new();
        for &(entry, count) in texts.iter().flat_map(|text| &text.counts) {
            let usage = &mut usages[entry.rank()];
            *usage = Usage { texts: usage.texts + 1, count: usage.count + count };
            known.extend((usage.texts == FEWEST_TEXTS).then_some(entry));
        }
        known.sort_unstable();
        let all_words: usize = texts.iter().map(|text| text.all_words).sum();
        let idfs: Vec<_> =
            known.iter().map(|entry| (texts.len() as f32 / usages[entry.rank()].texts as f32).ln() + 1.0).collect();
        let vector = |text: &&ContentWords| {
            let rows = text.counts.iter().filter_map(|(entry, count)| Some((known.binary_search(entry).ok()?, *count)));
            normalised(rows.map(|(row, count)| (row, sublinear(count) * idfs[row])).collect())
        };
        let (mut centres, subjects) = cluster(&texts.iter().map(vector).collect::<Vec<_>>(), known.len(), seed);
        centres.rows_mut().into_iter().zip(&idfs).for_each(|(mut row, idf)| row *= *idf);

        let likeness = |(text, subject): (&&ContentWords, usize)| {
            let among_others = |entry: Entry, count: u32| {
                let usage = usages[entry.rank()];
                Usage { texts: usage.texts - 1, count: usage.count - count }.ratio(entry, all_words - text.all_words)
            };
            Likeness { familiarity: text.mean(among_others), subject }
        };
        let word = |&entry: &Entry| (Term::of(entry.text()), usages[entry.rank()].ratio(entry, all_words));
        let vocabulary = Self {
            words: known.iter().map(word).collect(),
            subjects: Packed::new(centres.view()),
            subject_count: centres.ncols(),
            rows: OnceLock::new(),
        };
        (vocabulary, texts.iter().zip(subjects).map(likeness).collect())
    }

    pub fn subject_count(&self) -> usize {
        self.subject_count
    }

    pub fn is_sound(&self) -> bool {
        self.subject_count > 0 && self.subjects.has_shape(self.words.len(), self.subject_count)
    }

    pub fn likeness(&self, text: &ContentWords) -> Likeness {
        let rows = self
            .rows
            .get_or_init(|| TermTable::new(self.words.iter().enumerate().map(|(row, (term, _))| (*term, row as u32))));
        let row = |entry: Entry| rows.get(Term::of(entry.text()));
        let known: Vec<_> =
            text.counts.iter().filter_map(|&(entry, count)| Some((row(entry)?, sublinear(count)))).collect();
        let mut nearness = vec![0.0; self.subject_count];
        self.subjects.accumulate(&known, &mut nearness);
        let ratio = |entry, _| row(entry).map_or(GENERAL_SHARE.ln(), |row| self.words[row as usize].1);
        Likeness { familiarity: text.mean(ratio), subject: argmax(&nearness) }
    }
}

fn sublinear(count: u32) -> f32 {
    1.0 + (count as f32).ln()
}

fn normalised(mut vector: Vec<(usize, f32)>) -> Vec<(usize, f32)> {
    let length = vector.iter().map(|(_, value)| value * value).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|(_, value)| *value /= length);
    vector
}

/// Spherical k-means: a column for each subject, and each text's subject.
fn cluster(vectors: &[Vec<(usize, f32)>], words: usize, seed: u64) -> (Array2<f32>, Vec<usize>) {
    let count = (vectors.len() / TEXTS_PER_SUBJECT).clamp(1, MOST_SUBJECTS);
    let mut subjects: Vec<_> = shuffled(vectors.len(), seed).into_iter().map(|place| place % count).collect();
    let mut centres = Array2::<f32>::zeros((words, count));
    for _ in 0..if count > 1 { ROUNDS } else { 0 } {
        centres.fill(0.0);
        for (vector, &subject) in vectors.iter().zip(&subjects) {
            vector.iter().for_each(|&(row, value)| centres[[row, subject]] += value);
        }
        let lengths = centres.mapv(|value| value * value).sum_axis(Axis(0)).mapv(|sum| sum.sqrt().max(f32::EPSILON));
        centres /= &lengths;
        for (vector, subject) in vectors.iter().zip(&mut subjects) {
            let nearness = |subject| vector.iter().map(|&(row, value)| value * centres[[row, subject]]).sum::<f32>();
            *subject = argmax(&(0..count).map(nearness).collect::<Vec<_>>());
        }
    }
    (centres, subjects)
}
