//! A model's weights, a byte each.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::Discriminant;
use crate::kernels::{Cpu, prefetch};

/// Rows up to this wide are summed in registers.
const NARROW: usize = 16;
/// How many rows are on their way from memory at once.
const AHEAD: usize = 16;

/// A matrix in bytes, with a scale for each row.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Packed {
    width: usize,
    scales: Vec<f32>,
    /// Signed. Postcard writes a run of bytes as it does a list of `i8`, and much faster.
    #[serde(with = "serde_bytes")]
    values: Vec<u8>,
}

impl Packed {
    pub fn new(matrix: ArrayView2<f32>) -> Self {
        let mut packed = Self::zeros(matrix.nrows(), matrix.ncols());
        let matrix = matrix.as_standard_layout();
        Cpu::detect().vectorised(
            #[inline(always)]
            || {
                for (at, row) in matrix.rows().into_iter().enumerate() {
                    packed.set(at, row.to_slice().expect("the layout is standard"));
                }
            },
        );
        packed
    }

    pub(super) fn zeros(rows: usize, width: usize) -> Self {
        Self { width, scales: vec![0.0; rows], values: vec![0; rows * width] }
    }

    #[inline(always)]
    fn set(&mut self, at: usize, row: &[f32]) {
        let largest = f32::from_bits(row.iter().fold(0, |most, value| value.abs().to_bits().max(most)));
        let steps = if largest > f32::MIN_POSITIVE * 127.0 { 127.0 / largest } else { 0.0 };
        self.scales[at] = largest / 127.0;
        for (byte, value) in self.values[at * self.width..].iter_mut().zip(row) {
            // Adding 1.5 · 2²³ rounds, and leaves the result in the low bits.
            *byte = (value * steps + 12_582_912.0).to_bits() as u8;
        }
    }

    /// Puts the rows of `from` at these places.
    pub(super) fn set_rows(&mut self, places: &[usize], from: &Self) {
        for (row, &place) in places.iter().enumerate() {
            self.scales[place] = from.scales[row];
            self.values[place * self.width..][..self.width]
                .copy_from_slice(&from.values[row * self.width..][..self.width]);
        }
    }

    pub(super) fn unpack(&self, rows: Range<usize>) -> Array2<f32> {
        let mut matrix = Array2::zeros((rows.len(), self.width));
        for (row, mut values) in rows.zip(matrix.rows_mut()) {
            self.accumulate(&[(row as u32, 1.0)], values.as_slice_mut().expect("a new array is contiguous"));
        }
        matrix
    }

    /// Weights that give the discriminant's margins, less its offset.
    pub fn through(&self, discriminant: &Discriminant) -> Self {
        Self::new(self.unpack(0..self.rows()).dot(&discriminant.matrix).view())
    }

    pub(super) fn truncate(&mut self, rows: usize) {
        self.scales.truncate(rows);
        self.values.truncate(rows * self.width);
        self.values.shrink_to_fit();
    }

    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn has_shape(&self, rows: usize, width: usize) -> bool {
        (self.rows(), self.width, Some(self.values.len())) == (rows, width, rows.checked_mul(width))
            && self.scales.iter().all(|scale| scale.abs() < 1e6)
    }

    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.scales[row] * f32::from(self.values[row * self.width + column] as i8)
    }

    /// Adds each named row, times its factor, to `sums`. Rows past the last count as zero.
    pub fn accumulate(&self, rows: &[(u32, f32)], sums: &mut [f32]) {
        Cpu::detect().vectorised(
            #[inline(always)]
            || {
                if sums.len() > NARROW {
                    return self.each_row(rows, |factor, values| add_row(sums, factor, &values[..self.width]));
                }
                // The lanes past the row's end add up the next row's values, and are dropped.
                let mut lanes: [f32; NARROW] = padded(sums);
                self.each_row(
                    rows,
                    #[inline(always)]
                    |factor, values| {
                        add_row(
                            &mut lanes,
                            factor,
                            &values.first_chunk().copied().unwrap_or_else(|| padded::<_, NARROW>(values)),
                        );
                    },
                );
                sums.copy_from_slice(&lanes[..sums.len()]);
            },
        );
    }

    /// Gives `add` each row's factor times its scale, and the values from the row's start on.
    #[inline(always)]
    fn each_row(&self, rows: &[(u32, f32)], mut add: impl FnMut(f32, &[u8])) {
        for (at, &(row, factor)) in rows.iter().enumerate() {
            if let Some(&(later, _)) = rows.get(at + AHEAD) {
                self.scales.get(later as usize).inspect(|scale| prefetch(*scale));
                self.values.get(later as usize * self.width).inspect(|value| prefetch(*value));
            }
            if let Some(scale) = self.scales.get(row as usize) {
                add(factor * scale, &self.values[row as usize * self.width..]);
            }
        }
    }
}

#[inline(always)]
fn add_row(sums: &mut [f32], factor: f32, values: &[u8]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += factor * f32::from(value as i8);
    }
}

#[cold]
fn padded<T: Copy + Default, const N: usize>(values: &[T]) -> [T; N] {
    std::array::from_fn(|at| values.get(at).copied().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_rows_of_any_width_up_to_the_last() {
        for width in [1, 3, NARROW, NARROW + 1] {
            let value = |(row, column)| if column == 0 { 127.0 } else { (row * 9 + column) as f32 - 30.0 };
            let matrix = Array2::from_shape_fn((8, width), value);
            let mut sums = vec![1.0; width];
            Packed::new(matrix.view()).accumulate(&[(0, 2.0), (7, -1.0), (8, 5.0)], &mut sums);
            assert_eq!(sums, (2.0 * &matrix.row(0) - matrix.row(7) + 1.0).to_vec());
        }
    }

    #[test]
    fn is_stored_as_a_list_of_signed_bytes() {
        let packed = Packed::new(ndarray::array![[-127.0, 3.0]].view());
        assert_eq!(postcard::to_stdvec(&packed), postcard::to_stdvec(&(2usize, vec![1.0f32], vec![-127i8, 3])));
    }
}
