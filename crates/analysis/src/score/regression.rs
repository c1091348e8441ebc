//! From an essay's reading to how far above or below the average essay it stands, for the score and each trait.

use std::iter::repeat_n;

use serde::{Deserialize, Serialize};

use super::{Factor, Reading};
use learn::learners::{Feature, Landmarks, Space, Standardiser};

/// An estimate, in the parts that add up to it.
pub type Parts = Vec<(Factor, f32)>;

/// The mean of a Gaussian process, as weights. `train/design.rs` has its kernel.
#[derive(Clone, Serialize, Deserialize)]
pub struct Regression {
    pub space: Space,
    pub standardisers: Standardisers,
    pub landmarks: Landmarks,
    /// For the score, then each trait.
    pub targets: Vec<Weights>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Weights {
    pub line: Line,
    pub landmarks: Vec<f32>,
}

/// Format 2 stored it, so its fields are fixed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Line {
    /// For each feature of the space, or none.
    pub wording: Vec<f32>,
    pub dense: Vec<f32>,
    /// Makes the wording's part 0 for the average essay.
    pub intercept: f32,
}

/// For the blocks of a reading.
#[derive(Clone, Serialize, Deserialize)]
pub struct Standardisers(pub [Standardiser; 3]);

impl Standardisers {
    /// The blocks in a row.
    pub fn apply(&self, blocks: &[Vec<f32>; 3]) -> Vec<f32> {
        self.0.iter().zip(blocks).flat_map(|(own, block)| own.apply(block)).collect()
    }

    /// For each place in that row. A later version of the prompt may have more key points, or fewer.
    pub fn factors(&self, qualities: &[(&str, f32)]) -> impl Iterator<Item = Factor> {
        let [known, meaning, encoded] = self.0.each_ref().map(Standardiser::len);
        let factor = |at: usize| qualities.get(at).map_or(Factor::KeyPoints, |(set, _)| Factor::of_features(set));
        (0..known).map(factor).chain(repeat_n(Factor::Content, meaning)).chain(repeat_n(Factor::LanguageModel, encoded))
    }
}

impl Line {
    pub fn wording_part(&self, wording: &[(u32, f32)]) -> f32 {
        let weighed = |&(column, value): &(u32, f32)| Some(value * self.wording.get(column as usize)?);
        self.intercept + wording.iter().filter_map(weighed).sum::<f32>()
    }

    pub fn dense_parts(&self, dense: &[f32]) -> impl Iterator<Item = f32> {
        dense.iter().zip(&self.dense).map(|(value, weight)| value * weight)
    }
}

impl Regression {
    /// For the score, then each trait.
    pub fn estimate(&self, reading: &Reading, terms: &[(Feature, u32)]) -> Vec<Parts> {
        let (wording, _) = self.space.vector(terms);
        let dense = self.standardisers.apply(&reading.blocks());
        let position = self.landmarks.locate(&dense);
        let factors = || self.standardisers.factors(&reading.qualities);
        let parts = |Weights { line, landmarks }: &Weights| {
            let mut parts = vec![(Factor::Content, line.wording_part(&wording))];
            parts.extend(factors().zip(line.dense_parts(&dense)));
            parts.extend(factors().zip(self.landmarks.attribute(&position, landmarks)));
            parts
        };
        self.targets.iter().map(parts).collect()
    }

    pub fn is_sound(&self) -> bool {
        self.space.is_sound()
            && self.landmarks.is_sound(self.standardisers.0.iter().map(Standardiser::len).sum())
            && !self.targets.is_empty()
            && self.targets.iter().all(|weights| weights.landmarks.len() == self.landmarks.count())
    }
}
