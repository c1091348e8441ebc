//! The measures that read words alone: CVA, BLEU and n-gram overlap.

use foldhash::{HashMap, HashMapExt};

use super::unit;
use crate::lexicon::{Term, idf};
use crate::text::Document;

const ORDERS: usize = 4;

/// The n-gram counts of one or several texts. No n-gram spans two of them.
pub struct Ngrams {
    counts: [HashMap<Term, u32>; ORDERS],
    totals: [u32; ORDERS],
    /// Each word with its squared idf and count, in order of appearance, so that sums come out the same on every run.
    words: Vec<(Term, f64, u32)>,
    squared_norm: f64,
}

#[derive(Default)]
pub struct Lexical {
    pub cva: Option<f64>,
    pub bleu: Option<f64>,
    pub brevity_penalty: Option<f64>,
    pub overlap: [Option<f64>; ORDERS],
}

impl Ngrams {
    pub fn new<'a>(documents: impl IntoIterator<Item = &'a Document>) -> Self {
        let (mut counts, mut totals, mut words) = ([(); ORDERS].map(|()| HashMap::new()), [0; ORDERS], Vec::new());
        for document in documents {
            counts.iter_mut().for_each(|counts| counts.reserve(document.tokens.len()));
            let mut ending_here = [Term::default(); ORDERS];
            for (at, word) in document.words().enumerate() {
                for order in (0..ORDERS.min(at + 1)).rev() {
                    ending_here[order] = if order == 0 { word.term } else { ending_here[order - 1].then(word.term) };
                    let count = counts[order].entry(ending_here[order]).or_insert(0);
                    *count += 1;
                    totals[order] += 1;
                    if order == 0 && *count == 1 {
                        words.push((word.term, idf(word.entry).powi(2), 0));
                    }
                }
            }
        }
        words.iter_mut().for_each(|word| word.2 = counts[0][&word.0]);
        let squared_norm = words.iter().map(|&(_, weight, count)| weight * f64::from(count).powi(2)).sum();
        Self { counts, totals, words, squared_norm }
    }

    /// This as the essay, against `source`.
    pub fn compare(&self, source: &Self) -> Lexical {
        if self.totals[0] == 0 || source.totals[0] == 0 {
            return Lexical::default();
        }
        let (mut clipped, mut shared) = ([0; ORDERS], [0; ORDERS]);
        for order in 0..ORDERS {
            for (ngram, &count) in &self.counts[order] {
                if let Some(&theirs) = source.counts[order].get(ngram) {
                    clipped[order] += count.min(theirs);
                    shared[order] += 1;
                }
            }
        }
        let product = |&(term, weight, count): &(Term, f64, u32)| {
            source.counts[0].get(&term).map_or(0.0, |&theirs| weight * f64::from(count) * f64::from(theirs))
        };
        let penalty = brevity_penalty(self.totals[0], source.totals[0]);
        Lexical {
            cva: Some(unit(
                self.words.iter().map(product).sum::<f64>() / (self.squared_norm * source.squared_norm).sqrt(),
            )),
            bleu: Some(penalty * smoothed_precision(clipped, self.totals)),
            brevity_penalty: Some(penalty),
            overlap: std::array::from_fn(|order| {
                (self.totals[order] > 0).then(|| f64::from(shared[order]) / self.counts[order].len() as f64)
            }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.counts.iter().map(|counts| counts.capacity() * 20).sum::<usize>() + size_of_val(&self.words[..])
    }
}

fn brevity_penalty(essay_words: u32, source_words: u32) -> f64 {
    (1.0 - f64::from(source_words) / f64::from(essay_words)).min(0.0).exp()
}

/// The geometric mean of the precisions, with sacreBLEU's `exp` smoothing and effective order.
fn smoothed_precision(matches: [u32; ORDERS], totals: [u32; ORDERS]) -> f64 {
    if matches[0] == 0 {
        return 0.0;
    }
    let orders = totals.iter().take_while(|&&total| total > 0).count();
    let mut credit = 1.0;
    let logs = (0..orders).map(|order| {
        credit /= if matches[order] == 0 { 2.0 } else { 1.0 };
        (f64::from(matches[order]).max(credit) / f64::from(totals[order])).ln()
    });
    (logs.sum::<f64>() / orders as f64).exp()
}
