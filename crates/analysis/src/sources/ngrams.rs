//! The measures that read words alone: CVA, BLEU and n-gram overlap.

use foldhash::{HashMap, HashMapExt};

use super::unit;
use learn::{Term, TermTable};
use text::{Document, Token, idf};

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
        for (text, source) in documents.chunks(1).zip(0..) {
            let ngrams = Ngrams::new(text, None);
            all.extend(ngrams.distinct.iter().flatten().map(|gram| (gram.term, source, gram.count)));
            sizes.push(ngrams.size());
        }
        sizes.extend((documents.len() > 1).then(|| Ngrams::new(documents, None).size()));
        all.sort_unstable();
        let rows = TermTable::of_runs(&all, |gram| gram.0);
        Self { rows, counts: all.iter().map(|&(_, source, count)| (source, count)).collect(), sizes }
    }

    pub fn find_in(&self, essay: &Document) -> Ngrams {
        Ngrams::new(std::slice::from_ref(essay), Some(&self.rows))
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
        for (order, grams) in essay.distinct.iter().enumerate() {
            for gram in grams.iter().filter(|gram| gram.row.is_some()) {
                let count = gram.count.min(in_source(gram));
                clipped[order] += count;
                shared[order] += count.min(1);
            }
        }
        let product = |(word, weight): (&Gram, &f64)| weight * f64::from(word.count) * f64::from(in_source(word));
        let product: f64 = essay.distinct[0].iter().zip(&essay.squared_idfs).map(product).sum();
        let penalty = brevity_penalty(ours.words, theirs.words);
        Lexical {
            cva: Some(unit(product / (ours.squared_norm * theirs.squared_norm).sqrt())),
            bleu: Some(penalty * smoothed_precision(clipped, essay.totals)),
            brevity_penalty: Some(penalty),
            overlap: std::array::from_fn(|order| {
                let distinct = essay.distinct[order].len() + essay.lone[order];
                (distinct > 0).then(|| f64::from(shared[order]) / distinct as f64)
            }),
        }
    }

    pub fn bytes(&self) -> usize {
        self.rows.bytes() + size_of_val(&self.counts[..])
    }
}

/// The n-grams of one or several texts.
pub struct Ngrams {
    /// In order of appearance, so that sums come out the same on every run. Of an essay's longer ones, those that can
    /// neither recur nor be a source's are only counted, in `lone`.
    distinct: [Vec<Gram>; ORDERS],
    lone: [usize; ORDERS],
    /// For each distinct word.
    squared_idfs: Vec<f64>,
    totals: [u32; ORDERS],
    /// For each word, how many of the n-grams that end with it a source has.
    pub shared_lengths: Vec<u8>,
}

struct Gram {
    term: Term,
    count: u32,
    /// Its row among the sources', if they have it.
    row: Option<Row>,
}

/// The n-gram of the order in hand that ends with a word.
#[derive(Clone, Copy)]
struct Occurrence {
    term: Term,
    /// Among the distinct ones, unless it is lone.
    place: Option<u32>,
}

impl Ngrams {
    /// Without `source_rows`, the texts are the sources, and every n-gram is listed.
    fn new(documents: &[Document], source_rows: Option<&TermTable<Row>>) -> Self {
        // Each with the number of words before it in its text.
        let mut words = Vec::with_capacity(documents.iter().map(|document| document.tokens.len()).sum());
        documents.iter().for_each(|document| words.extend(document.words().enumerate()));
        let mut ngrams = Self {
            distinct: [(); ORDERS].map(|()| Vec::with_capacity(words.len())),
            lone: [0; ORDERS],
            squared_idfs: Vec::with_capacity(words.len()),
            totals: [0; ORDERS],
            shared_lengths: vec![0; words.len()],
        };
        let mut places = HashMap::with_capacity(words.len());
        let mut occurrences: Vec<_> =
            words.iter().map(|(_, word)| Occurrence { term: word.term, place: None }).collect();
        let mut wanted: Vec<_> = (0..words.len()).map(|at| (at, true)).collect();
        for order in 0..ORDERS {
            ngrams.totals[order] = words.iter().filter(|(before, _)| *before >= order).count() as u32;
            if order > 0 {
                wanted = lengthen(&mut occurrences, &words, &ngrams.distinct[order - 1], order, source_rows.is_none());
            }
            ngrams.lone[order] = ngrams.totals[order] as usize - wanted.len();
            if let Some(rows) = source_rows {
                wanted.iter().for_each(|(at, _)| rows.prefetch(occurrences[*at].term));
            }
            places.clear();
            let distinct = &mut ngrams.distinct[order];
            for &(at, may_be_shared) in &wanted {
                let term = occurrences[at].term;
                let place = *places.entry(term).or_insert_with(|| {
                    let row = source_rows.filter(|_| may_be_shared).and_then(|rows| rows.get(term));
                    ngrams.squared_idfs.extend((order == 0).then(|| idf(words[at].1.entry).powi(2)));
                    distinct.push(Gram { term, count: 0, row });
                    distinct.len() as u32 - 1
                });
                occurrences[at].place = Some(place);
                distinct[place as usize].count += 1;
                ngrams.shared_lengths[at] += u8::from(distinct[place as usize].row.is_some());
            }
        }
        ngrams
    }

    fn size(&self) -> Size {
        let square = |(word, weight): (&Gram, &f64)| weight * f64::from(word.count).powi(2);
        Size { words: self.totals[0], squared_norm: self.distinct[0].iter().zip(&self.squared_idfs).map(square).sum() }
    }
}

/// Makes each occurrence a word longer, and lists those that are not lone, with whether a source may have them.
/// An n-gram recurs, or is a source's, only if both of its shorter parts do or are.
fn lengthen(
    occurrences: &mut [Occurrence],
    words: &[(usize, &Token)],
    shorter: &[Gram],
    order: usize,
    lists_all: bool,
) -> Vec<(usize, bool)> {
    let mut wanted = vec![(0, false); words.len()];
    let mut count = 0;
    let mut before = (Term::default(), false, false);
    for (at, (occurrence, (words_before, word))) in occurrences.iter_mut().zip(words).enumerate() {
        let gram = occurrence.place.take().map(|place| &shorter[place as usize]);
        let (recurs, is_shared) = gram.map_or((false, false), |gram| (gram.count > 1, gram.row.is_some()));
        let (start, start_recurs, start_is_shared) =
            std::mem::replace(&mut before, (occurrence.term, recurs, is_shared));
        occurrence.term = start.then(word.term);
        // Written in any case, since a branch here would often be mispredicted.
        wanted[count] = (at, is_shared & start_is_shared);
        count += usize::from((*words_before >= order) & (lists_all | wanted[count].1 | (recurs & start_recurs)));
    }
    wanted.truncate(count);
    wanted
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
