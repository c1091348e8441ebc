//! A layer's blocks where the documents outnumber a block's inputs. The hidden units are solved a panel at a time.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::layer::{Block, Form};
use crate::kernels::Cpu;
use crate::learners::Packed;
use crate::learners::linear::{Sparse, add_scaled};
use crate::learners::products::{Lanes, PANEL, add_sparse_gram, each_product, inverse};

/// Conjugate gradients stop at this share of the first residual, which is finer than the bytes that hold the weights.
const TOLERANCE: f32 = 0.001;
const MOST_STEPS: usize = 500;

pub struct Primal {
    panels: Vec<Panel>,
    rows: usize,
    width: usize,
}

struct Panel {
    /// For each fitted row, the features to reconstruct, centred.
    wanted: Vec<Lanes>,
    /// For every row.
    sums: Vec<Lanes>,
    bias: Lanes,
}

impl Primal {
    pub fn new(wanted: &Sparse, rows: usize) -> Self {
        let empty =
            || Panel { wanted: vec![Lanes::ZERO; wanted.rows()], sums: vec![Lanes::ZERO; rows], bias: Lanes::ZERO };
        let mut panels: Vec<_> = std::iter::repeat_with(empty).take(wanted.cols().div_ceil(PANEL)).collect();
        for (&value, (row, unit)) in wanted {
            panels[unit as usize / PANEL].wanted[row as usize].0[unit as usize % PANEL] = value;
        }
        panels.iter_mut().for_each(|panel| panel.bias = centre(&mut panel.wanted));
        Self { panels, rows, width: wanted.cols() }
    }
}

impl Form for Primal {
    fn add(&mut self, block: &Block, to_serve: bool) -> Vec<Packed> {
        let system = System::new(block);
        let solve = |panel: &mut Panel| {
            let mut weights = system.solve(&panel.wanted);
            for ((weights, penalty), mean) in weights.iter_mut().zip(&block.penalties).zip(&block.means) {
                weights.0 = weights.0.map(|weight| weight * block.share / penalty.sqrt());
                add_scaled(&mut panel.bias.0, -block.kept * mean, &weights.0);
            }
            each_product(&block.all, &weights, |row, sums| add_scaled(&mut panel.sums[row].0, 1.0, sums));
            to_serve.then_some(weights)
        };
        let solved: Vec<_> = self.panels.par_iter_mut().filter_map(solve).collect();
        let inputs = if to_serve { block.means.len() } else { 0 };
        let pack = |first: usize| {
            let panels = solved.iter().map(|panel| &panel[first..inputs.min(first + PANEL)]);
            Packed::new(side_by_side(panels, (PANEL.min(inputs - first), self.width)).view())
        };
        (0..inputs).into_par_iter().step_by(PANEL).map(pack).collect()
    }

    fn finish(self) -> (Vec<f32>, Array2<f32>) {
        let bias = side_by_side(self.panels.iter().map(|panel| std::slice::from_ref(&panel.bias)), (1, self.width));
        let sums = side_by_side(self.panels.iter().map(|panel| &panel.sums[..]), (self.rows, self.width));
        (bias.row(0).to_vec(), sums + bias)
    }
}

/// `I + XᵀX`, for the block's inputs `X` once they are centred and scaled to make every penalty 1.
struct System {
    inputs: Sparse,
    transposed: Sparse,
    /// Absent where conjugate gradients are quicker.
    inverse: Option<Array2<f32>>,
}

impl System {
    fn new(block: &Block) -> Self {
        let transposed = block.transposed(|penalty| block.kept / penalty.sqrt());
        let size = transposed.rows();
        let count = transposed.cols() as f32;
        // Measured on essays: their topics set the condition, and a sparse product runs at a quarter of a dense one's speed.
        let steps = 3.0 * (1.0 + 25.0 * block.kept / (1.0 - block.kept)).sqrt();
        let is_sparse = 8.0 * steps * (transposed.nnz() as f32) < (size * size) as f32;
        let inverted = || {
            let mut gram = add_sparse_gram(Array2::eye(size), &transposed, |_| 1.0);
            let totals: Vec<f32> = transposed.outer_iterator().map(|input| input.data().iter().sum()).collect();
            gram.indexed_iter_mut().for_each(|((a, b), entry)| *entry -= totals[a] * totals[b] / count);
            // Rounding can leave it short of positive definite, and its inverse then comes as zeros.
            Some(inverse(&gram)).filter(|inverse| inverse.first() != Some(&0.0))
        };
        Self {
            inputs: transposed.transpose_view().to_csr(),
            inverse: (!is_sparse).then(inverted).flatten(),
            transposed,
        }
    }

    fn solve(&self, wanted: &[Lanes]) -> Vec<Lanes> {
        let mut right = vec![Lanes::ZERO; self.transposed.rows()];
        each_product(&self.transposed, wanted, |input, sums| right[input].0 = *sums);
        let Some(inverse) = &self.inverse else { return self.conjugate_gradients(right) };
        let solved = inverse.dot(&side_by_side([&right[..]].into_iter(), (right.len(), PANEL)));
        (0..right.len()).map(|input| Lanes(std::array::from_fn(|lane| solved[(input, lane)]))).collect()
    }

    fn conjugate_gradients(&self, mut residual: Vec<Lanes>) -> Vec<Lanes> {
        let mut solved = vec![Lanes::ZERO; residual.len()];
        let mut direction = residual.clone();
        let mut by_row = vec![Lanes::ZERO; self.inputs.rows()];
        let mut moved = solved.clone();
        let mut squares = dots(&residual, &residual);
        let enough = squares.map(|square| TOLERANCE * TOLERANCE * square);
        for _ in 0..MOST_STEPS {
            if squares.iter().zip(&enough).all(|(square, enough)| square <= enough) {
                break;
            }
            each_product(&self.inputs, &direction, |row, sums| by_row[row].0 = *sums);
            centre(&mut by_row);
            each_product(&self.transposed, &by_row, |input, sums| {
                moved[input].0 = std::array::from_fn(|lane| sums[lane] + direction[input].0[lane]);
            });
            let lengths = ratios(squares, dots(&direction, &moved));
            combine(&mut solved, [1.0; PANEL], &direction, lengths);
            combine(&mut residual, [1.0; PANEL], &moved, lengths.map(|length| -length));
            let before = std::mem::replace(&mut squares, dots(&residual, &residual));
            combine(&mut direction, ratios(squares, before), &residual, [1.0; PANEL]);
        }
        solved
    }
}

/// A lane that is solved already stays as it is.
fn ratios(above: [f32; PANEL], below: [f32; PANEL]) -> [f32; PANEL] {
    std::array::from_fn(|lane| if below[lane] > f32::MIN_POSITIVE { above[lane] / below[lane] } else { 0.0 })
}

fn dots(first: &[Lanes], second: &[Lanes]) -> [f32; PANEL] {
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            let mut sums = [0.0; PANEL];
            for (first, second) in first.iter().zip(second) {
                for ((sum, first), second) in sums.iter_mut().zip(&first.0).zip(&second.0) {
                    *sum += first * second;
                }
            }
            sums
        },
    )
}

fn combine(own: &mut [Lanes], own_factors: [f32; PANEL], other: &[Lanes], factors: [f32; PANEL]) {
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            for (own, other) in own.iter_mut().zip(other) {
                for lane in 0..PANEL {
                    own.0[lane] = own_factors[lane] * own.0[lane] + factors[lane] * other.0[lane];
                }
            }
        },
    );
}

/// Subtracts the mean, and returns it.
fn centre(rows: &mut [Lanes]) -> Lanes {
    Cpu::detect().vectorised(
        #[inline(always)]
        || {
            let mut mean = Lanes::ZERO;
            let share = 1.0 / rows.len() as f32;
            for row in &*rows {
                add_scaled(&mut mean.0, share, &row.0);
            }
            for row in rows {
                add_scaled(&mut row.0, -1.0, &mean.0);
            }
            mean
        },
    )
}

fn side_by_side<'a>(panels: impl Iterator<Item = &'a [Lanes]>, shape: (usize, usize)) -> Array2<f32> {
    let mut matrix = Array2::zeros(shape);
    for (mut columns, panel) in matrix.axis_chunks_iter_mut(Axis(1), PANEL).zip(panels) {
        for (mut row, lanes) in columns.rows_mut().into_iter().zip(panel) {
            let values = ndarray::aview1(&lanes.0[..row.len()]);
            row.assign(&values);
        }
    }
    matrix
}
