//! A map for tables that outgrow the processor's cache, where waiting for memory is most of a look-up.

use std::hash::BuildHasher;

use crate::Term;
use crate::kernels::prefetch;

/// How many look-ups are under way at once.
const AHEAD: usize = 24;
const SLOTS: usize = 4;
/// No value is ever found under this key.
const EMPTY: Term = Term(0);

/// A look-up nearly always reads one line of memory, which can be asked for in advance.
#[derive(Clone)]
pub struct TermTable<V> {
    buckets: Vec<Bucket<V>>,
    hasher: foldhash::fast::RandomState,
}

/// Filled from the front. When it is full, later keys go to the next.
#[derive(Clone, Default)]
#[repr(align(64))]
struct Bucket<V> {
    terms: [Term; SLOTS],
    values: [V; SLOTS],
}

impl<V: Copy + Default> TermTable<V> {
    /// Earlier entries are quicker to find. Of two with one key, the last counts.
    pub fn new(entries: impl ExactSizeIterator<Item = (Term, V)>) -> Self {
        let mut table =
            Self { buckets: vec![Bucket::default(); 2 * entries.len() / SLOTS + 1], hasher: Default::default() };
        for (term, value) in entries {
            let at = table.find(term).0;
            let Bucket { terms, values } = &mut table.buckets[at];
            let slot =
                terms.iter().position(|known| [term, EMPTY].contains(known)).expect("the bucket has it, or room");
            (terms[slot], values[slot]) = (term, value);
        }
        table
    }

    #[inline]
    pub fn get(&self, term: Term) -> Option<V> {
        let (value, is_found) = self.look_up(term);
        is_found.then_some(value)
    }

    #[inline]
    pub fn prefetch(&self, term: Term) {
        prefetch(&self.buckets[self.home(term)]);
    }

    /// The value of each term that has one, with what came beside it.
    pub fn get_all<K: Copy + Into<Term>, T: Copy + Default>(&self, items: &[(K, T)]) -> Vec<(V, T)> {
        let mut found = vec![Default::default(); items.len()];
        let mut count = 0;
        for (at, &(term, beside)) in items.iter().enumerate() {
            items.get(at + AHEAD).inspect(|later| self.prefetch(later.0.into()));
            // A miss is written too, and then written over: a branch would often be mispredicted.
            let (value, is_found) = self.look_up(term.into());
            found[count] = (value, beside);
            count += usize::from(is_found);
        }
        found.truncate(count);
        found
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.buckets[..])
    }

    /// Any value, if none is found.
    #[inline]
    fn look_up(&self, term: Term) -> (V, bool) {
        let (at, slots) = self.find(term);
        (self.buckets[at].values[slots.trailing_zeros() as usize % SLOTS], (slots != 0) & (term != EMPTY))
    }

    /// The bucket that has `term` or room for it, and a bit for each slot that has it.
    #[inline]
    fn find(&self, term: Term) -> (usize, u32) {
        let mut at = self.home(term);
        loop {
            let terms = &self.buckets[at].terms;
            let slots = (0..SLOTS).fold(0, |slots, slot| slots | u32::from(terms[slot] == term) << slot);
            if slots + u32::from(terms[SLOTS - 1] == EMPTY) > 0 {
                return (at, slots);
            }
            at = if at + 1 == self.buckets.len() { 0 } else { at + 1 };
        }
    }

    #[inline]
    fn home(&self, term: Term) -> usize {
        ((u128::from(self.hasher.hash_one(term)) * self.buckets.len() as u128) >> 64) as usize
    }
}

impl TermTable<(u32, u32)> {
    /// Where each term's run starts and ends in a list that is sorted by term.
    pub fn of_runs<T>(sorted: &[T], term: impl Fn(&T) -> Term) -> Self {
        let mut end = 0;
        let runs = sorted.chunk_by(|a, b| term(a) == term(b)).map(|run| {
            end += run.len() as u32;
            (term(&run[0]), (end - run.len() as u32, end))
        });
        Self::new(runs.collect::<Vec<_>>().into_iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_it_holds_and_nothing_else() {
        let asked: Vec<_> = (0..3000).map(|key| (Term(key), key)).collect();
        for size in (0..10).chain([1000]) {
            let held = || (0..size).map(|value: u32| (value, 2 * u64::from(value) + 1));
            let table = TermTable::new(held().map(|(value, key)| (Term(key), value)));
            assert_eq!(table.get_all(&asked), held().collect::<Vec<_>>());
        }
    }
}
