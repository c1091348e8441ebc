//! Fits an estimator on some of the essays. The regressions start from the general prior, and leave it as far as
//! the essays show that they should.

use std::iter::repeat_n;

use ndarray::Array2;

use crate::score::{BENDS, Estimator, Inputs, MEMBERS, Members, Prior, Reading, Ridge};
use learn::checkpoint;
use learn::learners::{Bags, Forest, Loss, Standardiser, Weighting, fit_linear, sparse_from_rows};
use learn::statistics::{deviation, mean};

const COST: f32 = 0.35;
const TOLERANCE: f32 = 0.02;
const MOST_FEATURES: usize = 200_000;
/// For words, characters, tags, word pairs, and the source sentences drawn on.
const WEIGHTING: Weighting = Weighting::TfIdf([0.15, 0.2, 0.1, 0.2, 0.04, 0.0, 0.0, 0.0]);
/// The correlation that the prior's ranking is expected to have with the scores, and the room to correct that.
const PRIOR_SLOPE: f32 = 0.7;
const PRIOR_ROOM: f32 = 0.3;
/// The room to move from the prior's cautious weights to its best ones.
const SWING_ROOM: f32 = 0.5;
/// The first qualities measure length, which counts for more than the others.
const LENGTHS: usize = 10;
const LENGTH_SCALE: f32 = 0.12;
const BEND_SCALE: f32 = 0.4;
const FEWEST_FOR_TREES: usize = 60;

/// What each regression reads, as the squared length of each block: the qualities, the meaning, the encoder's vector.
const DESIGNS: [Design; 2] = [
    Design { reads_wording: true, blocks: [0.08, 0.05, 0.0] },
    Design { reads_wording: false, blocks: [0.5, 0.05, 1.0] },
];

struct Design {
    reads_wording: bool,
    blocks: [f32; 3],
}

/// The essays, read once for all the fits.
pub struct Examples<'a> {
    pub bags: Bags,
    pub readings: Vec<Reading>,
    pub prior: &'a Prior,
    pub seed: u64,
}

/// What an estimator made of an essay that it had not seen, for one target.
#[derive(Clone, Copy, Default)]
pub struct Opinions {
    pub members: [f32; MEMBERS],
    /// The mean score of the essays that it had seen.
    pub mean: f64,
}

impl Examples<'_> {
    /// Each target has a score for each essay, or NaN. Gives the opinions on `held_out` by target.
    pub fn fit(&self, targets: &[Vec<f64>], known: &[usize], held_out: &[usize]) -> (Estimator, Vec<Vec<Opinions>>) {
        checkpoint();
        let space = self.bags.space(&known.iter().map(|&at| (at, 0)).collect::<Vec<_>>(), 2, MOST_FEATURES, WEIGHTING);
        let standardisers = std::array::from_fn(|block| {
            Standardiser::new(&known.iter().map(|&at| &self.readings[at].blocks[block][..]).collect::<Vec<_>>())
        });
        let read =
            |&at: &usize| Inputs::new(self.bags.vector(at, &space, None), &self.readings[at].blocks, &standardisers);
        let inputs: Vec<_> = known.iter().map(read).collect();
        let prior = direction(&self.prior.cautious_weights, &inputs);
        let best = direction(&self.prior.weights, &inputs);
        let layout = Layout {
            wording: space.0.len(),
            blocks: standardisers.each_ref().map(Standardiser::len),
            swing: best.iter().zip(&prior).map(|(best, cautious)| best - cautious).collect(),
            prior,
        };
        let mut fitted = Vec::new();
        let mut means = Vec::new();
        // Targets that the same essays have are solved together, which is much quicker.
        for alike in targets.chunk_by(|a, b| known.iter().all(|&at| a[at].is_nan() == b[at].is_nan())) {
            let (rated, inputs): (Vec<usize>, Vec<_>) =
                known.iter().zip(&inputs).filter(|(at, _)| !alike[0][**at].is_nan()).unzip();
            let scores: Vec<Vec<_>> = alike.iter().map(|own| rated.iter().map(|&at| own[at]).collect()).collect();
            means.extend(scores.iter().map(|own| mean(own)));
            fitted.extend(layout.fit(&inputs, &scores, self.seed));
        }
        let mut opinions = vec![Vec::new(); targets.len()];
        for inputs in held_out.iter().map(read) {
            for ((opinions, members), &mean) in opinions.iter_mut().zip(&fitted).zip(&means) {
                opinions.push(Opinions { members: members.opinions(&inputs), mean });
            }
        }
        (Estimator { space: space.0, standardisers, targets: fitted }, opinions)
    }
}

/// The same weights, such that their sum has a deviation of 1 over these essays.
fn direction(weights: &[f32], inputs: &[Inputs]) -> Vec<f32> {
    let sums: Vec<_> = inputs.iter().map(|inputs| f64::from(dot(weights, &inputs.dense))).collect();
    let spread = deviation(&sums).max(1e-3) as f32;
    weights.iter().map(|weight| weight / spread).collect()
}

/// The columns of one fit.
struct Layout {
    wording: usize,
    blocks: [usize; 3],
    prior: Vec<f32>,
    swing: Vec<f32>,
}

impl Layout {
    fn fit(&self, inputs: &[&Inputs], scores: &[Vec<f64>], seed: u64) -> Vec<Members> {
        let centred = |own: &Vec<f64>| {
            let centre = mean(own);
            own.iter().map(|score| (score - centre) as f32).collect::<Vec<_>>()
        };
        let distances: Vec<_> = scores.iter().map(centred).collect();
        let spreads: Vec<_> = scores.iter().map(|own| deviation(own).max(1e-6) as f32).collect();
        let [first, second] = DESIGNS.each_ref().map(|design| self.ridges(design, inputs, &distances, &spreads));
        let qualities: Vec<_> = inputs.iter().map(|inputs| inputs.dense[..self.blocks[0]].to_vec()).collect();
        let members = |(ridges, distances): ((Ridge, Ridge), &Vec<f32>)| Members {
            ridges: ridges.into(),
            forest: (inputs.len() >= FEWEST_FOR_TREES).then(|| Forest::new(&qualities, distances, seed)),
        };
        first.into_iter().zip(second).zip(&distances).map(members).collect()
    }

    fn ridges(&self, design: &Design, inputs: &[&Inputs], distances: &[Vec<f32>], spreads: &[f32]) -> Vec<Ridge> {
        let wording = if design.reads_wording { self.wording } else { 0 };
        let scales = self.scales(design);
        let by_prior: Vec<_> = inputs.iter().map(|inputs| dot(&self.prior, &inputs.dense)).collect();
        let row = |(inputs, by_prior): (&&Inputs, &f32)| {
            let dense = inputs.dense.iter().zip(&scales).map(|(value, scale)| value * scale);
            let dense = (wording as u32..).zip(dense.chain([
                PRIOR_ROOM * by_prior,
                SWING_ROOM * dot(&self.swing, &inputs.dense),
                1.0,
            ]));
            let sparse = inputs.wording.iter().copied().filter(|_| design.reads_wording);
            sparse.chain(dense.filter(|(_, value)| *value != 0.0)).collect::<Vec<_>>()
        };
        let rows = sparse_from_rows(wording + scales.len() + 3, inputs.iter().zip(&by_prior).map(row));
        let unexplained = Array2::from_shape_fn((inputs.len(), distances.len()), |(at, target)| {
            distances[target][at] / spreads[target] - PRIOR_SLOPE * by_prior[at]
        });
        let solved = fit_linear(&rows, unexplained.view(), Loss::Squared, COST, TOLERANCE);
        let ridge = |(target, spread): (usize, &f32)| {
            let weights: Vec<_> = solved.column(target).iter().map(|weight| weight * spread).collect();
            let (wording, rest) = weights.split_at(wording);
            let (rest, &[of_prior, of_swing, intercept]) =
                rest.split_last_chunk::<3>().expect("three columns end a row");
            let slope = PRIOR_SLOPE * spread + PRIOR_ROOM * of_prior;
            let mut dense: Vec<_> = rest.iter().zip(&scales).map(|(weight, scale)| weight * scale).collect();
            for ((weight, prior), swing) in dense.iter_mut().zip(&self.prior).zip(&self.swing) {
                *weight += slope * prior + SWING_ROOM * of_swing * swing;
            }
            Ridge { wording: wording.to_vec(), dense, intercept }
        };
        spreads.iter().enumerate().map(ridge).collect()
    }

    /// What each dense input is multiplied by: the more, the freer its weight.
    fn scales(&self, design: &Design) -> Vec<f32> {
        let blocks = self.blocks.into_iter().zip(design.blocks);
        let mut scales: Vec<_> =
            blocks.flat_map(|(size, length)| repeat_n((length / size as f32).sqrt(), size)).collect();
        scales[..LENGTHS].fill(LENGTH_SCALE);
        scales.extend(BENDS.map(|_| BEND_SCALE));
        scales
    }
}

fn dot(weights: &[f32], values: &[f32]) -> f32 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}
