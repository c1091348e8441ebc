//! The vector space that a model reads a text's features in.

use std::sync::{LazyLock, OnceLock};

use serde::{Deserialize, Serialize};

use crate::{Term, TermTable};

/// Features of one family are normalised together.
pub const FAMILIES: usize = 8;
pub(super) const IDF_STEPS: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Feature(#[serde(with = "postcard::fixint::le")] u64);

impl Feature {
    pub fn new(family: usize, term: Term) -> Self {
        Self(term.0 / FAMILIES as u64 * FAMILIES as u64 + family as u64)
    }

    /// The last `length` bytes of a window are their own fingerprint; the shift leaves room for the family.
    pub fn of_last_bytes(family: usize, window: u64, length: u32) -> Self {
        Self::new(family, Term((window & ((1 << (8 * length)) - 1)) << 8))
    }

    pub fn family(self) -> usize {
        (self.0 % FAMILIES as u64) as usize
    }
}

impl From<Feature> for Term {
    fn from(feature: Feature) -> Self {
        Self(feature.0)
    }
}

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
    columns: OnceLock<TermTable<Column>>,
}

/// A feature's place, with all that weighing it needs.
#[derive(Clone, Copy, Default)]
pub(super) struct Column {
    index: u32,
    idf: u8,
    family: u8,
}

impl Space {
    pub(super) fn new(features: Vec<Feature>, idfs: Vec<u8>, weighting: Weighting) -> Self {
        Self { features, idfs, weighting, columns: OnceLock::new() }
    }

    pub fn len(&self) -> usize {
        self.features.len()
    }

    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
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

    pub(super) fn discount(&mut self, column: u32, factor: f32) {
        self.columns.take();
        let idf = &mut self.idfs[column as usize];
        *idf = ((f32::from(*idf) * factor).round() as u8).max(1);
    }

    pub(super) fn column(&self, index: u32) -> Column {
        Column { index, idf: self.idfs[index as usize], family: self.feature(index).family() as u8 }
    }

    /// The vector of a text's features, and the position at which each of its columns first occurs.
    pub fn vector(&self, found: &[(Feature, u32)]) -> (Vec<(u32, f32)>, Vec<u32>) {
        let columns = self.columns.get_or_init(|| {
            TermTable::new((0..self.len() as u32).map(|index| (self.feature(index).into(), self.column(index))))
        });
        let mut located = columns.get_all(found);
        // A repeat is written too, and then written over: a branch would be a coin toss.
        let mut counts = vec![0u8; self.len()];
        let mut distinct = 0;
        for at in 0..located.len() {
            let count = &mut counts[located[at].0.index as usize];
            located[distinct] = located[at];
            distinct += usize::from(*count == 0);
            *count = count.saturating_add(1);
        }
        let counted = located[..distinct].iter().map(|(column, _)| (*column, counts[column.index as usize]));
        (self.weigh(counted), located[..distinct].iter().map(|(_, position)| *position).collect())
    }

    /// Turns counts into weights. It leaves room for the measures that callers append.
    pub(super) fn weigh(&self, counted: impl ExactSizeIterator<Item = (Column, u8)> + Clone) -> Vec<(u32, f32)> {
        static SUBLINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|count| 1.0 + (count.max(1) as f32).ln()));
        let mut vector = Vec::with_capacity(counted.len() + 64);
        let Weighting::TfIdf(lengths) = self.weighting else {
            vector.extend(counted.map(|(column, _)| (column.index, 1.0)));
            return vector;
        };
        let sublinear = &*SUBLINEAR;
        let mut squares = [0.0; FAMILIES];
        let family = |column: Column| usize::from(column.family) % FAMILIES;
        vector.extend(counted.clone().map(|(column, count)| {
            let value = sublinear[usize::from(count)] * f32::from(column.idf);
            squares[family(column)] += value * value;
            (column.index, value)
        }));
        let scales: [f32; FAMILIES] = std::array::from_fn(|family| (lengths[family] / squares[family]).sqrt());
        vector.iter_mut().zip(counted).for_each(|((_, value), (column, _))| *value *= scales[family(column)]);
        vector
    }
}
