//! Brings measured features to a mean of 0 and a deviation of 1.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::statistics;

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
            (statistics::mean(&values) as f32, statistics::deviation(&values) as f32)
        };
        Self((0..rows.iter().map(|row| row.len()).max().unwrap_or(0)).map(column).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn mean(&self, column: usize) -> f32 {
        self.0[column].0
    }

    pub fn deviation(&self, column: usize) -> f32 {
        self.0[column].1
    }

    pub fn apply_to_all(&self, rows: &[Vec<f32>]) -> Array2<f32> {
        let values = rows.iter().flat_map(|row| self.apply(row)).collect();
        Array2::from_shape_vec((rows.len(), self.len()), values).expect("each row gets a value for each column")
    }

    /// A value that is missing, or never varied, counts as average.
    pub fn apply(&self, row: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().enumerate().map(move |(at, (mean, deviation))| {
            let score = row.get(at).map_or(f32::NAN, |value| (value - mean) / deviation);
            if score.is_finite() { score.clamp(-Self::FURTHEST, Self::FURTHEST) } else { 0.0 }
        })
    }
}
