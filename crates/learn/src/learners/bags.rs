//! Texts as bags of features, read once for all the fits of a training.

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::space::{Feature, IDF_STEPS, Space, Weighting};

#[derive(Clone, Copy)]
struct Cell {
    feature: u32,
    count: u16,
    /// Where it first occurs, so that the start of a text can be read without extracting again.
    first: u16,
}

/// The features that occur in at least two texts, commonest first, and each text's counts of them.
pub struct Bags {
    features: Vec<Feature>,
    rows: Vec<Vec<Cell>>,
}

impl Bags {
    /// `extract` gives a text's features, each with its position, and a by-product of its own.
    pub fn new<T: Send>(texts: usize, extract: impl Fn(usize, &mut Vec<(Feature, u32)>) -> T + Sync) -> (Self, Vec<T>) {
        const CHUNK: usize = 128;
        let mut known = Interned::default();
        let mut rows = Vec::new();
        let mut extras = Vec::new();
        let mut pending = Vec::new();
        for start in (0..texts).step_by(CHUNK).chain([texts]) {
            let tally = |(found, places): &mut (Vec<_>, HashMap<_, _>), text| {
                found.clear();
                let extra = extract(text, found);
                (tally(found, places), extra)
            };
            let next = || {
                (start..texts.min(start + CHUNK))
                    .into_par_iter()
                    .map_init(|| (Vec::new(), HashMap::new()), tally)
                    .collect::<Vec<_>>()
            };
            let intern = || {
                for (cells, extra) in pending {
                    rows.push(known.intern(cells));
                    extras.push(extra);
                }
            };
            pending = rayon::join(intern, next).1;
        }
        let mut order: Vec<_> = (0..known.features.len()).filter(|&id| known.features[id].1 > 1).collect();
        order.sort_by_key(|&id| std::cmp::Reverse(known.features[id].1));
        let mut renumbered = vec![u32::MAX; known.features.len()];
        order.iter().zip(0..).for_each(|(&old, new)| renumbered[old] = new);
        rows.par_iter_mut().for_each(|row: &mut Vec<Cell>| {
            row.iter_mut().for_each(|cell| cell.feature = renumbered[cell.feature as usize]);
            row.retain(|cell| cell.feature != u32::MAX);
            row.sort_unstable_by_key(|cell| cell.feature);
        });
        (Self { features: order.iter().map(|&id| known.features[id].0).collect(), rows }, extras)
    }

    /// The space of the features that `least` texts of one class have, among `texts` with their classes.
    /// It keeps the commonest `most`, and comes with the column of each feature of these bags.
    pub fn space(&self, texts: &[(usize, usize)], least: u32, most: usize, weighting: Weighting) -> (Space, Vec<u32>) {
        let mut by_class = texts.to_vec();
        by_class.sort_by_key(|(_, class)| *class);
        let mut frequencies = vec![0u32; self.features.len()];
        let mut recurs = vec![false; self.features.len()];
        for class in by_class.chunk_by(|a, b| a.1 == b.1) {
            let before = frequencies.clone();
            class
                .iter()
                .flat_map(|(text, _)| &self.rows[*text])
                .for_each(|cell| frequencies[cell.feature as usize] += 1);
            (0..recurs.len()).for_each(|id| recurs[id] |= frequencies[id] - before[id] >= least);
        }
        let kept: Vec<_> = (0..recurs.len()).filter(|&id| recurs[id]).take(most).collect();
        let mut columns = vec![u32::MAX; recurs.len()];
        kept.iter().zip(0..).for_each(|(&id, column)| columns[id] = column);
        let idf = |id: usize| (IDF_STEPS * ((texts.len() as f32 / frequencies[id] as f32).ln() + 1.0)).round() as u8;
        let (features, idfs) = kept.iter().map(|&id| (self.features[id], idf(id))).unzip();
        (Space::new(features, idfs, weighting), columns)
    }

    /// Makes a feature count for less, the more its use differs between groups of texts beyond what chance explains.
    /// Each text comes with its group.
    pub fn discount_unsteady(
        &self,
        (space, columns): &mut (Space, Vec<u32>),
        texts: impl Iterator<Item = (usize, usize)>,
    ) {
        /// The excess of chi-squared that halves a feature's squared weight.
        const HALVING: f32 = 10.0;
        let mut texts: Vec<_> = texts.collect();
        texts.sort_by_key(|(_, group)| *group);
        let groups: Vec<_> = texts.chunk_by(|a, b| a.1 == b.1).collect();
        if groups.len() < 2 {
            return;
        }
        // For each feature: the texts that have it, in the group at hand and in all, and the sum of count² / size.
        let mut tallies = vec![(0.0f32, 0.0f32, 0.0f32); self.features.len()];
        for group in &groups {
            let features = || group.iter().flat_map(|(text, _)| &self.rows[*text]).map(|cell| cell.feature as usize);
            features().for_each(|feature| tallies[feature].0 += 1.0);
            for feature in features() {
                let (count, all, squares) = tallies[feature];
                tallies[feature] = (0.0, all + count, squares + count * count / group.len() as f32);
            }
        }
        for (&(_, all, squares), &column) in tallies.iter().zip(&*columns).filter(|(_, column)| **column != u32::MAX) {
            let share = all / texts.len() as f32;
            let chi_squared = (squares - all * share) / (share * (1.0 - share)).max(1e-3);
            let excess = (chi_squared - (groups.len() - 1) as f32).max(0.0);
            space.discount(column, (1.0 + excess / HALVING).sqrt().recip());
        }
    }

    /// A text in a space of these bags; with `start`, only up to that position, which is that share of the text.
    pub fn vector(
        &self,
        text: usize,
        (space, columns): &(Space, Vec<u32>),
        start: Option<(u16, f32)>,
    ) -> Vec<(u32, f32)> {
        let (end, share) = start.unwrap_or((u16::MAX, 1.0));
        let cells =
            self.rows[text].iter().filter(|cell| cell.first <= end && columns[cell.feature as usize] != u32::MAX);
        let counted =
            |cell: &Cell| (space.column(columns[cell.feature as usize]), (f32::from(cell.count) * share) as u8);
        let mut counts = Vec::with_capacity(self.rows[text].len());
        counts.extend(cells.map(counted));
        space.weigh(counts.iter().copied())
    }

    /// For each of some columns of a space, which of `texts` have its feature.
    pub fn texts_with(&self, columns: &[u32], wanted: &[u32], texts: &[usize]) -> Vec<Vec<usize>> {
        let ids: Vec<u32> = (0..columns.len() as u32).filter(|&id| columns[id as usize] != u32::MAX).collect();
        let has = |text: usize, id: u32| self.rows[text].binary_search_by_key(&id, |cell| cell.feature).is_ok();
        let mut found = vec![Vec::new(); wanted.len()];
        for &text in texts {
            wanted
                .iter()
                .zip(&mut found)
                .filter(|(column, _)| has(text, ids[**column as usize]))
                .for_each(|(_, texts)| texts.push(text));
        }
        found
    }
}

fn tally(found: &[(Feature, u32)], places: &mut HashMap<Feature, u32>) -> Vec<(Feature, u16, u16)> {
    let mut cells = Vec::<(Feature, u16, u16)>::with_capacity(found.len());
    places.clear();
    for &(feature, position) in found {
        let place = *places.entry(feature).or_insert(cells.len() as u32);
        match cells.get_mut(place as usize) {
            Some(cell) => cell.1 = cell.1.saturating_add(1),
            None => cells.push((feature, 1, position.try_into().unwrap_or(u16::MAX))),
        }
    }
    cells
}

#[derive(Default)]
struct Interned {
    ids: HashMap<Feature, u32>,
    /// With the number of texts that have each.
    features: Vec<(Feature, u32)>,
}

impl Interned {
    fn intern(&mut self, cells: Vec<(Feature, u16, u16)>) -> Vec<Cell> {
        let cell = |&(feature, count, first): &(Feature, u16, u16)| {
            let id = *self.ids.entry(feature).or_insert(self.features.len() as u32);
            match self.features.get_mut(id as usize) {
                Some(known) => known.1 += 1,
                None => self.features.push((feature, 1)),
            }
            Cell { feature: id, count, first }
        };
        cells.iter().map(cell).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Term;

    #[test]
    fn a_feature_of_one_group_counts_for_less_than_one_as_common_in_both() {
        let [steady, topical] = ["steady", "topical"].map(|name| Feature::new(0, Term::of(name)));
        let (bags, _) = Bags::new(80, |text, found| {
            found.extend(
                [(steady, text % 2 == 0), (topical, text < 40)].iter().filter(|own| own.1).map(|own| (own.0, 0)),
            );
        });
        let mut space = bags.space(&Vec::from_iter((0..80).map(|text| (text, 0))), 2, 2, Weighting::TfIdf([1.0; 8]));
        let ratio = |space: &(Space, Vec<u32>)| {
            let (vector, _) = space.0.vector(&[(steady, 0), (topical, 0)]);
            vector[0].1 / vector[1].1
        };
        assert_eq!(ratio(&space), 1.0);
        bags.discount_unsteady(&mut space, (0..80).map(|text| (text, text / 40)));
        assert!((ratio(&space) - 3.0).abs() < 1e-5, "{}", ratio(&space));
    }
}
