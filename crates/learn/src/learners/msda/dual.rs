//! A layer's blocks where the documents are fewer than a block's inputs. Weights and sums are then kept as mixtures of
//! the documents, which are shorter than the hidden units that they stand for.

use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::layer::{Block, Form};
use crate::learners::Packed;
use crate::learners::linear::Sparse;
use crate::learners::products::{PANEL, add_product, add_sparse_gram, inverse, product, product_with_transpose};

pub struct Dual {
    /// A row for each feature to reconstruct.
    wanted: Sparse,
    sums: Array2<f32>,
    bias: Array1<f32>,
}

impl Dual {
    pub fn new(wanted: &Sparse, rows: usize) -> Self {
        let count = wanted.rows();
        Self {
            wanted: wanted.transpose_view().to_csr(),
            sums: Array2::zeros((rows, count)),
            bias: Array1::from_elem(count, 1.0 / count as f32),
        }
    }
}

impl Form for Dual {
    fn add(&mut self, block: &Block, to_serve: bool) -> Vec<Packed> {
        let count = block.fitted.rows();
        let kept = block.kept;
        let system =
            add_sparse_gram(Array2::zeros((count, count)), &block.fitted, |input| kept * kept / block.penalties[input]);
        let mut inverse = inverse(&centred_plus_identity(system));
        // Centring the inverse spares centring the documents, which can then stay sparse.
        for mut row in inverse.rows_mut() {
            row -= row.sum() / count as f32;
        }
        let weights = product(&block.transposed(|penalty| block.share * kept / penalty), inverse.view());
        add_product(&block.all, weights.view(), self.sums.view_mut());
        block.means.iter().zip(weights.rows()).for_each(|(mean, row)| self.bias.scaled_add(-kept * mean, &row));
        let chunks: Vec<_> = weights.axis_chunks_iter(Axis(0), PANEL).filter(|_| to_serve).collect();
        chunks.into_par_iter().map(|chunk| Packed::new(product_with_transpose(chunk, &self.wanted).view())).collect()
    }

    fn finish(self) -> (Vec<f32>, Array2<f32>) {
        let bias = product_with_transpose(self.bias.view().insert_axis(Axis(0)), &self.wanted);
        (bias.row(0).to_vec(), product_with_transpose((self.sums + self.bias).view(), &self.wanted))
    }
}

fn centred_plus_identity(mut symmetric: Array2<f32>) -> Array2<f32> {
    let means = symmetric.sum_axis(Axis(0)) / symmetric.nrows() as f32;
    let overall = means.sum() / means.len() as f32;
    for (mut row, own) in symmetric.rows_mut().into_iter().zip(&means) {
        row.zip_mut_with(&means, |entry, other| *entry -= own + other - overall);
    }
    symmetric.diag_mut().mapv_inplace(|entry| entry + 1.0);
    symmetric
}
