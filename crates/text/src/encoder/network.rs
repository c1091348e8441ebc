//! The layers of DeBERTa-v3-xsmall, and its head for entailment.

use std::io;

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use super::attention::Attention;
use super::operators::{Dense, LayerNorm, add, round_into};
use super::pieces::Piece;
use super::tensors::Tensors;

pub const WIDTH: usize = 384;
/// The most pieces that are read together. Up to here, the model has an embedding for each single distance.
pub const WINDOW: usize = 128;
const LAYERS: usize = 12;
/// Those that a scorer reads essays with. The upper ones serve entailment alone.
const LOWER_LAYERS: usize = 8;
const PIECES: usize = 128_100;
/// The row of the distance 0 among the model's embeddings of distances.
const NO_DISTANCE: usize = 256;

pub struct Network {
    /// A row for each piece, and what 1 stands for in it.
    embeddings: Vec<i8>,
    embedding_steps: Vec<f32>,
    embedding_norm: LayerNorm,
    layers: Vec<Layer>,
    pooler: Dense,
    classifier: Dense,
}

impl Network {
    pub fn read(tensors: &Tensors) -> io::Result<Self> {
        let mut embeddings = Vec::with_capacity(PIECES * WIDTH);
        let mut embedding_steps = Vec::with_capacity(PIECES);
        tensors.each_row("deberta.embeddings.word_embeddings.weight", |row| {
            embedding_steps.push(round_into(&mut embeddings, row, i8::MAX.into()));
        })?;
        let mut distances = tensors.whole("deberta.encoder.rel_embeddings.weight")?;
        read_norm(tensors, "deberta.encoder")?.apply(&mut distances);
        let distances = &distances[(NO_DISTANCE + 1 - WINDOW) * WIDTH..(NO_DISTANCE + WINDOW) * WIDTH];
        let layer = |number| Layer::read(tensors, &format!("deberta.encoder.layer.{number}"), distances);
        Ok(Self {
            embeddings,
            embedding_steps,
            embedding_norm: read_norm(tensors, "deberta.embeddings")?,
            layers: (0..LAYERS).map(layer).collect::<io::Result<_>>()?,
            pooler: read_dense(tensors, &["pooler.dense".to_owned()])?,
            classifier: read_dense(tensors, &["classifier".to_owned()])?,
        })
    }

    /// The sum of the pieces' states after the lower layers.
    pub fn sum_states(&self, window: &[Piece]) -> Vec<f32> {
        sum(&self.states(window, LOWER_LAYERS))
    }

    /// The scores for contradiction, entailment and neither, and the mean state of the pieces from `second` on.
    pub fn classify(&self, pair: &[Piece], second: usize) -> ([f32; 3], Vec<f32>) {
        let last = &self.layers[LAYERS - 1];
        let mut states = self.states(pair, LAYERS - 1);
        let mut attended = last.attention.apply(&states);
        // Nothing reads the last states of the first text, but for its opening mark.
        states.drain(WIDTH..second * WIDTH);
        attended.drain(WIDTH..second * WIDTH);
        last.update(&mut states, &attended);
        let mut pooled = self.pooler.apply(&states[..WIDTH]);
        Gelu {}.map_mut(&mut pooled);
        let mut mean = sum(&states[WIDTH..]);
        mean.iter_mut().for_each(|value| *value /= (pair.len() - second) as f32);
        (self.classifier.apply(&pooled).try_into().expect("there are three labels"), mean)
    }

    fn states(&self, pieces: &[Piece], layers: usize) -> Vec<f32> {
        let mut states: Vec<_> = pieces.iter().flat_map(|piece| self.embed(*piece as usize)).collect();
        self.embedding_norm.apply(&mut states);
        for layer in &self.layers[..layers] {
            let attended = layer.attention.apply(&states);
            layer.update(&mut states, &attended);
        }
        states
    }

    fn embed(&self, piece: usize) -> impl Iterator<Item = f32> {
        let step = self.embedding_steps[piece];
        self.embeddings[piece * WIDTH..][..WIDTH].iter().map(move |value| f32::from(*value) * step)
    }
}

struct Layer {
    attention: Attention,
    attention_output: Dense,
    attention_norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
    norm: LayerNorm,
}

impl Layer {
    fn read(tensors: &Tensors, layer: &str, distances: &[f32]) -> io::Result<Self> {
        let dense = |name: &str| read_dense(tensors, &[format!("{layer}.{name}.dense")]);
        let projections = ["query", "key", "value"].map(|part| format!("{layer}.attention.self.{part}_proj"));
        Ok(Self {
            attention: Attention::new(read_dense(tensors, &projections)?, distances),
            attention_output: dense("attention.output")?,
            attention_norm: read_norm(tensors, &format!("{layer}.attention.output"))?,
            widen: dense("intermediate")?,
            narrow: dense("output")?,
            norm: read_norm(tensors, &format!("{layer}.output"))?,
        })
    }

    /// What follows attention, which is for each piece by itself.
    fn update(&self, states: &mut [f32], attended: &[f32]) {
        add(states, &self.attention_output.apply(attended));
        self.attention_norm.apply(states);
        let mut wide = self.widen.apply(states);
        Gelu {}.map_mut(&mut wide);
        add(states, &self.narrow.apply(&wide));
        self.norm.apply(states);
    }
}

fn sum(states: &[f32]) -> Vec<f32> {
    let mut sum = vec![0.0; WIDTH];
    states.chunks(WIDTH).for_each(|state| add(&mut sum, state));
    sum
}

/// One layer with the outputs of all these.
fn read_dense(tensors: &Tensors, names: &[String]) -> io::Result<Dense> {
    let joined = |part: &str| {
        let parts = names.iter().map(|name| tensors.whole(&format!("{name}.{part}")));
        parts.collect::<io::Result<Vec<_>>>().map(|parts| parts.concat())
    };
    Ok(Dense::new(&joined("weight")?, joined("bias")?))
}

fn read_norm(tensors: &Tensors, owner: &str) -> io::Result<LayerNorm> {
    let part = |name: &str| tensors.whole(&format!("{owner}.LayerNorm.{name}"));
    Ok(LayerNorm { weights: part("weight")?, biases: part("bias")? })
}
