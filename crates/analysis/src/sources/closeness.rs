//! How close one text's words are to another's words and sentences, as tables that fill when first needed.

use super::affinity::{Affinities, Affinity};
use super::content::{Content, Item};
use super::roles;

/// A word less close than this adds to a match, but is no reason to look at a sentence.
const LEADS_TO_SENTENCE: f32 = 0.3;
const MOST_TABLE_BYTES: usize = 8 << 20;
const LANES: usize = 8;

pub struct Closeness<'a> {
    pub own: &'a Content,
    pub other: &'a Content,
    pub affinities: &'a Affinities,
    /// Links beyond those, in the order of the own concepts.
    further: Vec<(u32, Affinity)>,
    /// An own concept's greatest closeness in each of the other's sentences.
    reach: LazyRows<f32>,
    /// An own concept's closeness to each of the other's, as [`roles::steps`] has it.
    steps: LazyRows<i8>,
}

impl<'a> Closeness<'a> {
    pub fn new(own: &'a Content, other: &'a Content, affinities: &'a Affinities) -> Self {
        let reach = LazyRows::new(own.concepts.len(), other.sentences.len().max(1).next_multiple_of(LANES));
        let steps = LazyRows::new(own.concepts.len(), other.concepts.len());
        Self { own, other, affinities, further: Vec::new(), reach, steps }
    }

    /// Adds those of these links that are closer than what is known. They come in the order of the own concepts.
    pub fn widen(&mut self, mut links: Vec<(u32, Affinity)>) {
        links.retain(|(concept, link)| {
            let mut known = self.affinities.of(*concept as usize).iter().filter(|known| known.concept == link.concept);
            known.all(|known| known.closeness() < link.closeness() && !known.is_antonym())
        });
        for (concept, _) in &links {
            self.reach.starts[*concept as usize] = None;
            self.steps.starts[*concept as usize] = None;
        }
        self.further = links;
    }

    /// Where two lead to the same concept, the later is the closer.
    pub fn links(&self, concept: usize) -> impl Iterator<Item = Affinity> {
        links(self.affinities, &self.further, concept)
    }

    /// The other's sentences, rounded up to whole vectors.
    pub fn width(&self) -> usize {
        self.reach.width
    }

    /// Adds `weight` times the concept's greatest closeness in each of the other's sentences.
    #[inline(always)]
    pub fn add_reach(&mut self, concept: usize, weight: f32, by_sentence: &mut [f32]) {
        self.reach.stay_within_bound();
        let start = self
            .reach
            .start(concept, |row| fill_reach(links(self.affinities, &self.further, concept), self.other, row));
        add_scaled(by_sentence, weight, &self.reach.values[start..]);
    }

    /// Where each item's row starts in [`Self::steps`], until this is next called.
    pub fn find_rows(&mut self, items: &[Item], starts: &mut Vec<usize>) {
        self.steps.stay_within_bound();
        starts.clear();
        starts.extend(items.iter().map(|item| {
            self.steps.start(item.concept(), |row| {
                for link in links(self.affinities, &self.further, item.concept()) {
                    row[link.concept as usize] = roles::steps(&link);
                }
            })
        }));
    }

    pub fn steps(&self) -> &[i8] {
        &self.steps.values
    }
}

fn links<'a>(
    affinities: &'a Affinities,
    further: &'a [(u32, Affinity)],
    concept: usize,
) -> impl Iterator<Item = Affinity> + 'a {
    let further = &further[further.partition_point(|(own, _)| (*own as usize) < concept)..];
    let further = further.iter().take_while(move |(own, _)| *own as usize == concept).map(|(_, link)| link);
    affinities.of(concept).iter().chain(further).copied()
}

fn fill_reach(links: impl Iterator<Item = Affinity>, other: &Content, by_sentence: &mut [f32]) {
    for link in links {
        // Floats that are not negative sort as their bits do, and integers are compared without a branch.
        let closeness = link.closeness().to_bits() * u32::from(link.closeness() >= LEADS_TO_SENTENCE);
        for sentences in other.holders.of(link.concept as usize) {
            for &sentence in sentences {
                let known = &mut by_sentence[sentence as usize];
                *known = f32::from_bits(known.to_bits().max(closeness));
            }
        }
    }
}

#[inline(always)]
pub fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sums, values) in sums.as_chunks_mut::<LANES>().0.iter_mut().zip(values.as_chunks::<LANES>().0) {
        *sums = std::array::from_fn(|lane| sums[lane] + factor * values[lane]);
    }
}

/// A table whose rows are filled when first needed, and forgotten when it grows too large.
struct LazyRows<T> {
    width: usize,
    starts: Vec<Option<usize>>,
    values: Vec<T>,
}

impl<T: Copy + Default> LazyRows<T> {
    const MOST_VALUES: usize = MOST_TABLE_BYTES / size_of::<T>();

    fn new(rows: usize, width: usize) -> Self {
        Self { width, starts: vec![None; rows], values: Vec::with_capacity((rows * width).min(Self::MOST_VALUES)) }
    }

    /// Where the row starts in `values`. `fill` is given zeros.
    #[inline(always)]
    fn start(&mut self, row: usize, fill: impl FnOnce(&mut [T])) -> usize {
        *self.starts[row].get_or_insert_with(|| {
            let start = self.values.len();
            self.values.resize(start + self.width, T::default());
            fill(&mut self.values[start..]);
            start
        })
    }

    fn stay_within_bound(&mut self) {
        if self.values.len() > Self::MOST_VALUES {
            self.values.clear();
            self.starts.fill(None);
        }
    }
}
