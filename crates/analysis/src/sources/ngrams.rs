//! The measures that read words alone: CVA, BLEU and n-gram overlap.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};

use super::unit;
use learn::{Term, TermTable};
use text::{Document, idf};

const ORDERS: usize = 4;

#[derive(Default)]
pub struct Lexical {
    pub cva: Option<f64>,
    pub bleu: Option<f64>,
    pub brevity_penalty: Option<f64>,
    pub overlap: [Option<f64>; ORDERS],
}

/// The sources' n-grams. None spans two sources.
pub struct SourceNgrams {
    rows: TermTable<Row>,
    /// For each n-gram, the sources that have it, and how often.
    counts: Vec<(u32, u32)>,
    /// Of each source; the last is that of all together.
    sizes: Vec<Size>,
}

/// Where an n-gram's counts start and end.
type Row = (u32, u32);

/// A text's length in words, and the squared length of its tf-idf vector.
struct Size {
    words: u32,
    squared_norm: f64,
}

impl SourceNgrams {
    pub fn new(documents: &[Document]) -> Self {
        let mut all = Vec::new();
        let mut sizes = Vec::new();
        let none = TermTable::new(std::iter::empty());
        for (text, source) in documents.chunks(1).zip(0..) {
            let ngrams = Ngrams::new(text, &none);
            all.extend(ngrams.distinct.iter().flatten().map(|gram| (gram.term, source, gram.count)));
            sizes.push(ngrams.size());
        }
        sizes.extend((documents.len() > 1).then(|| Ngrams::new(documents, &none).size()));
        all.sort_unstable();
        let rows = TermTable::of_runs(&all, |gram| gram.0);
        Self { rows, counts: all.iter().map(|&(_, source, count)| (source, count)).collect(), sizes }
    }

    pub fn find_in(&self, essay: &Document) -> Ngrams {
        Ngrams::new(std::slice::from_ref(essay), &self.rows)
    }

    /// Against one source, or all.
    pub fn compare(&self, essay: &Ngrams, source: Option<usize>) -> Lexical {
        let ours = essay.size();
        let theirs = &self.sizes[source.unwrap_or(self.sizes.len() - 1)];
        if ours.words == 0 || theirs.words == 0 {
            return Lexical::default();
        }
        let in_source = |gram: &Gram| {
            let (start, end) = gram.row.unwrap_or_default();
            let wanted = |&(holder, count): &(u32, u32)| {
                count * u32::from(source.is_none_or(|source| source == holder as usize))
            };
            self.counts[start as usize..end as usize].iter().map(wanted).sum::<u32>()
        };
        let mut clipped = [0; ORDERS];
        let mut shared = [0; ORDERS];
        for &(order, at) in &essay.found {
            let gram = &essay.distinct[order][at];
            let count = gram.count.min(in_source(gram));
            clipped[order] += count;
            shared[order] += count.min(1);
        }
        let product = |(word, weight): (&Gram, &f64)| weight * f64::from(word.count) * f64::from(in_source(word));
        let product: f64 = essay.distinct[0].iter().zip(&essay.squared_idfs).map(product).sum();
        let penalty = brevity_penalty(ours.words, theirs.words);
        Lexical {
            cva: Some(unit(product / (ours.squared_norm * theirs.squared_norm).sqrt())),
            bleu: Some(penalty * smoothed_precision(clipped, essay.totals)),
            brevity_penalty: Some(penalty),
            overlap: std::array::from_fn(|order| {
                (essay.totals[order] > 0).then(|| f64::from(shared[order]) / essay.distinct[order].len() as f64)
            }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + size_of_val(&self.counts[..])
    }
}

/// The n-grams of one or several texts.
pub struct Ngrams {
    /// In order of appearance, so that sums come out the same on every run.
    distinct: [Vec<Gram>; ORDERS],
    /// For each distinct word.
    squared_idfs: Vec<f64>,
    totals: [u32; ORDERS],
    /// The order and place of each distinct n-gram that a source has.
    found: Vec<(usize, usize)>,
    /// For each word, how many of the n-grams that end with it a source has.
    pub shared_lengths: Vec<u8>,
}

struct Gram {
    term: Term,
    count: u32,
    /// Its row among the sources', if they have it.
    row: Option<Row>,
}

impl Ngrams {
    fn new(documents: &[Document], source_rows: &TermTable<Row>) -> Self {
        let tokens = documents.iter().map(|document| document.tokens.len()).sum();
        let mut ngrams = Self {
            distinct: [(); ORDERS].map(|()| Vec::with_capacity(tokens)),
            squared_idfs: Vec::with_capacity(tokens),
            totals: [0; ORDERS],
            found: Vec::with_capacity(2 * tokens),
            shared_lengths: Vec::with_capacity(tokens),
        };
        let mut places = [(); ORDERS].map(|()| HashMap::with_capacity(tokens));
        for document in documents {
            let mut ending_here = Vec::<[Term; ORDERS]>::with_capacity(document.tokens.len());
            for word in document.words() {
                let [one, two, three, _] = ending_here.last().copied().unwrap_or_default();
                let terms = [word.term, one.then(word.term), two.then(word.term), three.then(word.term)];
                terms[..ORDERS - 1].iter().for_each(|&term| source_rows.prefetch(term));
                ending_here.push(terms);
            }
            let mut shared_before = 0;
            for (at, (word, terms)) in document.words().zip(ending_here).enumerate() {
                let mut shared = 0;
                for order in 0..ORDERS.min(at + 1) {
                    let term = terms[order];
                    let distinct = &mut ngrams.distinct[order];
                    let place = match places[order].entry(term) {
                        Entry::Occupied(known) => *known.get(),
                        Entry::Vacant(new) => {
                            // A source can have an n-gram only if it has both of its shorter parts.
                            let row = (shared.min(shared_before) == order).then(|| source_rows.get(term)).flatten();
                            ngrams.found.extend(row.map(|_| (order, distinct.len())));
                            ngrams.squared_idfs.extend((order == 0).then(|| idf(word.entry).powi(2)));
                            distinct.push(Gram { term, count: 0, row });
                            *new.insert(distinct.len() - 1)
                        }
                    };
                    distinct[place].count += 1;
                    ngrams.totals[order] += 1;
                    shared += usize::from(distinct[place].row.is_some());
                }
                ngrams.shared_lengths.push(shared as u8);
                shared_before = shared;
            }
        }
        ngrams
    }

    fn size(&self) -> Size {
        let square = |(word, weight): (&Gram, &f64)| weight * f64::from(word.count).powi(2);
        Size { words: self.totals[0], squared_norm: self.distinct[0].iter().zip(&self.squared_idfs).map(square).sum() }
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
