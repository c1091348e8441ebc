//! Reads the parts of `models/parser.bin`.

use crate::Sections;
use learn::kernels::Matrix;

/// A matrix in bytes, with what one step of each output is worth.
pub struct Scaled<const N: usize> {
    pub matrix: Matrix,
    pub scales: [f32; N],
}

pub fn read_scaled<const N: usize>(file: &mut Sections, inputs: usize) -> Scaled<N> {
    Scaled { matrix: Matrix::new(file.signed(), inputs), scales: read_array(file) }
}

pub fn read_array<const N: usize>(file: &mut Sections) -> [f32; N] {
    file.floats().try_into().expect("the weights fit the network")
}
