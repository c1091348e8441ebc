//! DeBERTa's attention: a piece attends by what two pieces say, and by how far apart they stand.

use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::network::{WIDTH, WINDOW};
use super::operators::{Dense, multiply};

const HEADS: usize = 6;
const HEAD_WIDTH: usize = WIDTH / HEADS;
/// A piece's query, key and value lie side by side.
const PROJECTED: usize = 3 * WIDTH;
const QUERY: usize = 0;
const KEY: usize = WIDTH;
const VALUE: usize = 2 * WIDTH;

pub struct Attention {
    projection: Dense,
    /// The same projection of each distance from `1 - WINDOW` to `WINDOW - 1`.
    distances: Vec<f32>,
}

impl Attention {
    pub fn new(projection: Dense, distance_embeddings: &[f32]) -> Self {
        Self { distances: projection.apply(distance_embeddings), projection }
    }

    pub fn apply(&self, states: &[f32]) -> Vec<f32> {
        let length = states.len() / WIDTH;
        let span = 2 * length - 1;
        let pieces = self.projection.apply(states);
        let distances = &self.distances[(WINDOW - length) * PROJECTED..][..span * PROJECTED];
        // A score has three terms.
        let scale = (3.0 * HEAD_WIDTH as f32).sqrt().recip();

        let mut scores = vec![0.0; length * length];
        let mut by_query = vec![0.0; length * span];
        let mut by_key = vec![0.0; span * length];
        let mut mixed = vec![0.0; length * HEAD_WIDTH];
        let mut outputs = vec![0.0; states.len()];
        for head in (0..WIDTH).step_by(HEAD_WIDTH) {
            let queries = columns(&pieces, QUERY + head);
            let keys = columns(&pieces, KEY + head).transposed();
            multiply(queries, keys, &mut scores);
            multiply(queries, columns(distances, KEY + head).transposed(), &mut by_query);
            multiply(columns(distances, QUERY + head), keys, &mut by_key);
            for (query, row) in scores.chunks_mut(length).enumerate() {
                for (key, score) in row.iter_mut().enumerate() {
                    let distance = query + length - 1 - key;
                    *score = scale * (*score + by_query[query * span + distance] + by_key[distance * length + key]);
                }
                Softmax::new_mut(row).dispatch();
            }
            multiply(Matrix::from_data([length, length], &scores[..]), columns(&pieces, VALUE + head), &mut mixed);
            for (output, own) in outputs.chunks_mut(WIDTH).zip(mixed.chunks(HEAD_WIDTH)) {
                output[head..][..HEAD_WIDTH].copy_from_slice(own);
            }
        }
        outputs
    }
}

/// One head's part of each projected row.
fn columns(projected: &[f32], first: usize) -> Matrix<'_, f32> {
    let shape = [projected.len() / PROJECTED, HEAD_WIDTH];
    Matrix::from_slice_with_strides(shape, &projected[first..], [PROJECTED, 1]).expect("a head lies within its row")
}
