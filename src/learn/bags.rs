//! Texts as bags of features, and the vector space that a model reads them in.

use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::lexicon::Term;
use crate::stats;

/// Features of one family are normalised together.
pub const FAMILIES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Feature(#[serde(with = "postcard::fixint::le")] u64);

impl Feature {
    pub fn new(family: usize, term: Term) -> Self {
        Self(term.0 / FAMILIES as u64 * FAMILIES as u64 + family as u64)
    }

    pub fn family(self) -> usize {
        (self.0 % FAMILIES as u64) as usize
    }
}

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
        let (mut known, mut rows, mut extras) = (Interned::default(), Vec::new(), Vec::new());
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
        let (mut frequencies, mut recurs) = (vec![0u32; self.features.len()], vec![false; self.features.len()]);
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
        (Space { features, idfs, weighting, columns: OnceLock::new() }, columns)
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
        let mut vector = Vec::with_capacity(self.rows[text].len() + 64);
        vector.extend(cells.map(|cell| (columns[cell.feature as usize], f32::from(cell.count) * share)));
        space.weigh(&mut vector);
        vector
    }

    /// For each of some columns of a space, the texts that have its feature.
    pub fn texts_with(&self, columns: &[u32], wanted: &[u32]) -> Vec<Vec<usize>> {
        let ids: Vec<u32> = (0..columns.len() as u32).filter(|&id| columns[id as usize] != u32::MAX).collect();
        let has = |text: usize, id: u32| self.rows[text].binary_search_by_key(&id, |cell| cell.feature).is_ok();
        let mut found = vec![Vec::new(); wanted.len()];
        for text in 0..self.rows.len() {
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

const IDF_STEPS: f32 = 16.0;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Weighting {
    Binary,
    /// Sublinear tf-idf, each family scaled to this squared length.
    TfIdf([f32; FAMILIES]),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Space {
    features: Vec<Feature>,
    idfs: Vec<u8>,
    weighting: Weighting,
    #[serde(skip)]
    columns: OnceLock<HashMap<Feature, u32>>,
}

impl Space {
    pub fn len(&self) -> usize {
        self.features.len()
    }

    pub fn is_sound(&self) -> bool {
        let is_weighted = match self.weighting {
            Weighting::Binary => true,
            Weighting::TfIdf(lengths) => lengths.iter().all(|length| (0.0..=1e3).contains(length)),
        };
        is_weighted && self.idfs.len() == self.len() && !self.idfs.contains(&0)
    }

    pub fn feature(&self, column: u32) -> Feature {
        self.features[column as usize]
    }

    /// Replaces each feature by its column, dropping unknown ones.
    pub fn locate<T: Copy>(&self, found: &[(Feature, T)]) -> Vec<(u32, T)> {
        let columns = self.columns.get_or_init(|| self.features.iter().copied().zip(0..).collect());
        let mut located = Vec::with_capacity(found.len());
        located.extend(found.iter().filter_map(|(feature, place)| Some((*columns.get(feature)?, *place))));
        located
    }

    /// The vector of a text whose features were located, and where in it each column's first occurrence stands.
    pub fn vector<T: Copy>(&self, located: &[(u32, T)]) -> (Vec<(u32, f32)>, Vec<T>) {
        let mut counts = vec![0u8; self.len()];
        let (mut vector, mut places) = (Vec::with_capacity(located.len() + 64), Vec::with_capacity(located.len()));
        for &(column, place) in located {
            let count = &mut counts[column as usize];
            if *count == 0 {
                vector.push((column, 0.0));
                places.push(place);
            }
            *count = count.saturating_add(1);
        }
        vector.iter_mut().for_each(|(column, count)| *count = counts[*column as usize].into());
        self.weigh(&mut vector);
        (vector, places)
    }

    /// Turns counts into weights.
    fn weigh(&self, vector: &mut [(u32, f32)]) {
        static SUBLINEAR: std::sync::LazyLock<[f32; 256]> =
            std::sync::LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count.max(1) as f32).ln()));
        let Weighting::TfIdf(lengths) = self.weighting else {
            return vector.iter_mut().for_each(|(_, value)| *value = 1.0);
        };
        let (sublinear, mut squares) = (&*SUBLINEAR, [0.0; FAMILIES]);
        for (column, value) in &mut *vector {
            *value = sublinear[usize::from(*value as u8)] * f32::from(self.idfs[*column as usize]);
            squares[self.feature(*column).family()] += *value * *value;
        }
        let scales: [f32; FAMILIES] = std::array::from_fn(|family| (lengths[family] / squares[family]).sqrt());
        vector.iter_mut().for_each(|(column, value)| *value *= scales[self.feature(*column).family()]);
    }
}

/// Brings measured features to a mean of 0 and a deviation of 1.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Standardiser(Vec<(f32, f32)>);

impl Standardiser {
    /// No value may count for more than this many deviations, so that an outlier cannot run away with a linear model.
    const FURTHEST: f32 = 4.0;

    /// NaN marks a missing value.
    pub fn new(rows: &[&[f32]]) -> Self {
        let column = |at: usize| {
            let values: Vec<_> = rows
                .iter()
                .filter_map(|row| row.get(at))
                .filter(|value| value.is_finite())
                .map(|&value| f64::from(value))
                .collect();
            (stats::mean(&values) as f32, stats::deviation(&values) as f32)
        };
        Self((0..rows.iter().map(|row| row.len()).max().unwrap_or(0)).map(column).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// A value that is missing, or never varied, counts as average.
    pub fn apply(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().enumerate().map(move |(at, (mean, deviation))| {
            let score = row.get(at).map_or(f32::NAN, |value| (value - mean) / deviation);
            if score.is_finite() { score.clamp(-Self::FURTHEST, Self::FURTHEST) } else { 0.0 }
        })
    }
}
