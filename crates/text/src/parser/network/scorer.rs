//! From the last layer's states to tags, heads and relations.

use super::weights::{Scaled, read_array, read_scaled};
use super::{HIDDEN, at_least, first_of};
use crate::Sections;
use crate::parser::{Relation, Tag, Word, tree};
use learn::kernels::Cpu;

const TAGS: usize = 64;
const ARC: usize = 48;
const RELATION: usize = 48;
const RELATIONS: usize = 48;
const OUTPUTS: usize = TAGS + 2 * ARC + 2 * RELATION;
const REACH: usize = 16;
/// How many heads' scores are summed side by side.
const LANES: usize = 32;

pub struct Scorer {
    tags: Vec<Tag>,
    relations: Vec<Relation>,
    projection: Scaled<OUTPUTS>,
    projection_bias: [f32; OUTPUTS],
    distance: [f32; 2 * REACH + 1],
    leftward: [f32; RELATION],
    relation_weights: Vec<[f32; RELATIONS]>,
    relation_bias: [f32; RELATIONS],
}

pub struct Scores {
    projected: Vec<[f32; OUTPUTS]>,
    offers: Vec<[[f32; LANES]; ARC]>,
    arcs: Vec<f32>,
    heads: Vec<usize>,
}

impl Scores {
    pub fn with_capacity(words: usize) -> Self {
        Self {
            projected: Vec::with_capacity(words),
            offers: Vec::with_capacity(words.div_ceil(LANES)),
            arcs: Vec::with_capacity(words * words.next_multiple_of(LANES)),
            heads: Vec::with_capacity(words),
        }
    }
}

impl Scorer {
    pub fn read(file: &mut Sections, tags: Vec<Tag>, relations: Vec<Relation>) -> Self {
        Self {
            tags,
            relations,
            projection: read_scaled(file, 2 * HIDDEN),
            projection_bias: read_array(file),
            distance: read_array(file),
            leftward: read_array(file),
            relation_weights: file.floats().as_chunks().0.to_vec(),
            relation_bias: read_array(file),
        }
    }

    #[inline(always)]
    pub fn project(&self, cpu: Cpu, states: &[u8], products: &mut Vec<i16>, scores: &mut Scores) {
        let length = states.len() / (2 * HIDDEN);
        let products = first_of(products, length * OUTPUTS, 0);
        self.projection.matrix.multiply(cpu, states, products);
        let projected = first_of(&mut scores.projected, length, [0.0; OUTPUTS]);
        for (values, products) in projected.iter_mut().zip(products.as_chunks::<OUTPUTS>().0) {
            for i in 0..OUTPUTS {
                values[i] = f32::from(products[i]) * self.projection.scales[i] + self.projection_bias[i];
            }
        }
    }

    /// For the words that were last projected, the first of which is `first` in its document.
    #[inline(always)]
    pub fn annotate(&self, words: &mut [Word], first: usize, scores: &mut Scores) {
        let stride = self.score_arcs(words.len(), scores);
        tree::best_heads(&scores.arcs[..words.len() * stride], stride, &mut scores.heads);
        for (at, (word, &head)) in words.iter_mut().zip(&scores.heads).enumerate() {
            word.tag = self.tags[tree::argmax(&scores.projected[at][..TAGS])];
            word.head = first + head;
            word.relation = if head == at { Relation::Root } else { self.label(&scores.projected, at, head) };
        }
    }

    /// Fills `scores.arcs` with a row of head scores for each word, and returns the rows' length.
    #[inline(always)]
    fn score_arcs(&self, length: usize, scores: &mut Scores) -> usize {
        let stride = length.next_multiple_of(LANES);
        let projected = &scores.projected[..length];
        let offers = first_of(&mut scores.offers, stride / LANES, [[0.0; LANES]; ARC]);
        for (head, values) in projected.iter().enumerate() {
            for (lanes, &value) in offers[head / LANES].iter_mut().zip(&values[TAGS + ARC..]) {
                lanes[head % LANES] = value;
            }
        }
        let arcs = first_of(&mut scores.arcs, length * stride, 0.0);
        // Each word's biases are a window on the same row, in which the outermost stand for all longer arcs.
        let biases: Vec<_> =
            (0..length + stride).map(|at| self.distance[(at + REACH).saturating_sub(length).min(2 * REACH)]).collect();
        for (child, (row, values)) in arcs.chunks_exact_mut(stride).zip(projected).enumerate() {
            let blocks = row.as_chunks_mut::<LANES>().0.iter_mut().zip(biases[length - child..].as_chunks::<LANES>().0);
            for ((block, biases), offers) in blocks.zip(&*offers) {
                *block = weighted_sum(&values[TAGS..TAGS + ARC], offers, [0.0; LANES]);
                for lane in 0..LANES {
                    block[lane] += biases[lane];
                }
            }
        }
        stride
    }

    #[inline(always)]
    fn label(&self, projected: &[[f32; OUTPUTS]], child: usize, head: usize) -> Relation {
        let side = if child > head { 1.0 } else { -1.0 };
        let mut hidden = [0.0; RELATION];
        for (i, hidden) in hidden.iter_mut().enumerate() {
            let sum = projected[child][OUTPUTS - 2 * RELATION + i] + projected[head][OUTPUTS - RELATION + i];
            *hidden = at_least(sum + side * self.leftward[i], 0.0);
        }
        match self.relations[tree::argmax(&weighted_sum(&hidden, &self.relation_weights, self.relation_bias))] {
            Relation::Root => Relation::Parataxis,
            relation => relation,
        }
    }
}

#[inline(always)]
fn weighted_sum<const N: usize>(weights: &[f32], rows: &[[f32; N]], mut sums: [f32; N]) -> [f32; N] {
    for (weight, row) in weights.iter().zip(rows) {
        for i in 0..N {
            sums[i] += weight * row[i];
        }
    }
    sums
}
