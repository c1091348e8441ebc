//! How a model is fitted, calibrated and saved. The same seed gives the same bytes on any number of threads.

mod bags;
mod calibration;
mod discriminant;
mod file;
mod folds;
mod judge;
mod landmarks;
mod linear;
mod msda;
mod packed;
pub mod products;
mod space;
mod standardiser;
mod trees;

pub use crate::inputs;
pub use bags::Bags;
pub use calibration::{calibration_error, fit_temperature, softmax};
pub use discriminant::Discriminant;
pub use file::{Content, FeatureName, Manifest, ModelKind, OpenError, Part, fingerprint, read_weights, write_weights};
pub use folds::{assign_folds, shuffled};
pub use judge::{Inputs, Judge, StoredJudge};
pub use landmarks::{Landmarks, Position};
pub use linear::{Loss, Sparse, fit_linear, fit_linear_with_dense, sparse_from_rows};
pub use msda::{Hidden, Msda, MsdaSettings};
pub use packed::Packed;
pub use space::{Feature, Space, Weighting};
pub use standardiser::Standardiser;
pub use trees::Forest;

/// Told of each step of long work, for a progress bar.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize) + Sync);

/// The place of the first greatest value.
pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).reduce(|best, next| if values[next] > values[best] { next } else { best }).unwrap_or(0)
}
