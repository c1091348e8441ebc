//! DeBERTa's attention: a piece attends by what two pieces say, and by how far apart they stand.

use learn::kernels::{Cpu, FLOAT_LANES, Rows, multiply_floats};

use super::network::{WIDTH, WINDOW};
use super::operators::{Dense, softmax};

const HEAD_WIDTH: usize = 64;
/// A piece's query, key and value lie side by side.
const PROJECTED: usize = 3 * WIDTH;
const QUERY: usize = 0;
const KEY: usize = WIDTH;
const VALUE: usize = 2 * WIDTH;
/// The pieces whose distances are multiplied together. Each needs the same ones as the last, shifted by one.
const BAND: usize = 8;
/// The length of a row of distances, with room to read past its end.
const DISTANCES: usize = 2 * WINDOW + FLOAT_LANES;

pub struct Attention {
    projection: Dense,
    /// The distances as keys and as queries, a row for each dimension. A piece at `own` finds the one to a piece at
    /// `other` in the column `WINDOW - 1 - own + other`.
    distance_keys: Vec<f32>,
    distance_queries: Vec<f32>,
}

impl Attention {
    /// The embeddings are those of each query's place less its key's, from `1 - WINDOW` to `WINDOW - 1`.
    pub fn new(projection: Dense, distance_embeddings: &[f32]) -> Self {
        let distances = projection.apply(distance_embeddings);
        let rows = distances.chunks(PROJECTED);
        let distance_keys = transposed(rows.clone().rev().map(|row| &row[KEY..VALUE]), DISTANCES);
        let distance_queries = transposed(rows.map(|row| &row[QUERY..KEY]), DISTANCES);
        Self { projection, distance_keys, distance_queries }
    }

    pub fn apply(&self, states: &[f32]) -> Vec<f32> {
        let cpu = Cpu::detect();
        let length = states.len() / WIDTH;
        let stride = length.next_multiple_of(FLOAT_LANES);
        let pieces = self.projection.apply(states);
        let keys = transposed(pieces.chunks(PROJECTED).map(|row| &row[KEY..VALUE]), stride);
        // A score has three terms.
        let scale = (3.0 * HEAD_WIDTH as f32).sqrt().recip();

        let mut scores = vec![0.0; length * stride];
        let mut by_query = Band::new(length);
        let mut by_key = Band::new(length);
        let mut mixed = vec![0.0; length * HEAD_WIDTH];
        let mut outputs = vec![0.0; length * WIDTH];
        for head in (0..WIDTH).step_by(HEAD_WIDTH) {
            let part = |first: usize| Rows { values: &pieces[first + head..], stride: PROJECTED };
            let keys = Rows { values: &keys[head * stride..], stride };
            multiply_floats(cpu, part(QUERY), keys, HEAD_WIDTH, &mut scores, stride);
            by_query.fill(cpu, part(QUERY), &self.distance_keys[head * DISTANCES..]);
            by_key.fill(cpu, part(KEY), &self.distance_queries[head * DISTANCES..]);
            for (query, row) in scores.chunks_mut(stride).enumerate() {
                let row = &mut row[..length];
                let terms = by_query.row(query).iter().zip(&by_key.starts);
                for (score, (of_query, start)) in row.iter_mut().zip(terms) {
                    *score = scale * (*score + of_query + by_key.products[start + query]);
                }
                softmax(row);
            }
            multiply_floats(cpu, Rows { values: &scores, stride }, part(VALUE), length, &mut mixed, HEAD_WIDTH);
            for (output, own) in outputs.chunks_mut(WIDTH).zip(mixed.chunks(HEAD_WIDTH)) {
                output[head..][..HEAD_WIDTH].copy_from_slice(own);
            }
        }
        outputs
    }
}

/// The products of each piece with its distances to all.
struct Band {
    products: Vec<f32>,
    columns: usize,
    /// Where each piece's products start.
    starts: Vec<usize>,
}

impl Band {
    fn new(pieces: usize) -> Self {
        let columns = (pieces + BAND - 1).next_multiple_of(FLOAT_LANES);
        let starts = (0..pieces).map(|piece| piece * columns + BAND - 1 - piece % BAND).collect();
        Self { products: vec![0.0; pieces * columns], columns, starts }
    }

    fn fill(&mut self, cpu: Cpu, pieces: Rows, distances: &[f32]) {
        for (products, first) in self.products.chunks_mut(BAND * self.columns).zip((0..).step_by(BAND)) {
            let pieces = Rows { values: &pieces.values[first * pieces.stride..], ..pieces };
            let distances = Rows { values: &distances[WINDOW - BAND - first..], stride: DISTANCES };
            multiply_floats(cpu, pieces, distances, HEAD_WIDTH, products, self.columns);
        }
    }

    fn row(&self, piece: usize) -> &[f32] {
        &self.products[self.starts[piece]..]
    }
}

/// Each row becomes a column of `WIDTH` rows, which are padded to `stride`.
fn transposed<'a>(rows: impl Iterator<Item = &'a [f32]>, stride: usize) -> Vec<f32> {
    let mut columns = vec![0.0; WIDTH * stride];
    for (at, row) in rows.enumerate() {
        for (dimension, value) in row.iter().enumerate() {
            columns[dimension * stride + at] = *value;
        }
    }
    columns
}
