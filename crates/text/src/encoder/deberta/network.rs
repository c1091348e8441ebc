//! The lower layers of DeBERTa-v3-xsmall.

use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use super::attention::Attention;
use super::operators::{Dense, LayerNorm, add, round_into};
use super::pieces::Piece;
use super::tensors::Tensors;

pub const WIDTH: usize = 384;
/// The most pieces that are read together. Up to here, the model has an embedding for each single distance.
pub const WINDOW: usize = 128;
/// Of twelve. The upper ones serve the task that the model was tuned for.
const LAYERS: usize = 8;
/// The row of the distance 0 among the model's embeddings of distances.
const NO_DISTANCE: usize = 256;

pub struct Network {
    /// A row for each piece, and what 1 stands for in it.
    embeddings: Vec<i8>,
    embedding_steps: Vec<f32>,
    embedding_norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Network {
    pub fn new(safetensors: &[u8]) -> Self {
        let tensors = Tensors::new(safetensors);
        let mut embeddings = Vec::new();
        let rows = tensors.rows("deberta.embeddings.word_embeddings.weight", WIDTH);
        let embedding_steps = rows.map(|row| round_into(&mut embeddings, &row, i8::MAX.into())).collect();
        let mut distances = tensors.whole("deberta.encoder.rel_embeddings.weight");
        read_norm(&tensors, "deberta.encoder").apply(&mut distances);
        let distances = &distances[(NO_DISTANCE + 1 - WINDOW) * WIDTH..(NO_DISTANCE + WINDOW) * WIDTH];
        let layer = |number| Layer::read(&tensors, &format!("deberta.encoder.layer.{number}"), distances);
        Self {
            embeddings,
            embedding_steps,
            embedding_norm: read_norm(&tensors, "deberta.embeddings"),
            layers: (0..LAYERS).map(layer).collect(),
        }
    }

    /// The sum of the pieces' states after the last layer.
    pub fn sum_states(&self, window: &[Piece]) -> Vec<f32> {
        let mut states: Vec<_> = window.iter().flat_map(|piece| self.embed(*piece as usize)).collect();
        self.embedding_norm.apply(&mut states);
        self.layers.iter().for_each(|layer| layer.apply(&mut states));
        let mut sum = vec![0.0; WIDTH];
        states.chunks(WIDTH).for_each(|state| add(&mut sum, state));
        sum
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
    fn read(tensors: &Tensors, layer: &str, distances: &[f32]) -> Self {
        let dense = |names: &[&str]| {
            let joined = |part: &str| {
                names.iter().map(|name| tensors.whole(&format!("{layer}.{name}.{part}"))).collect::<Vec<_>>().concat()
            };
            Dense::new(&joined("weight"), joined("bias"))
        };
        let projection = dense(&["attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"]);
        Self {
            attention: Attention::new(projection, distances),
            attention_output: dense(&["attention.output.dense"]),
            attention_norm: read_norm(tensors, &format!("{layer}.attention.output")),
            widen: dense(&["intermediate.dense"]),
            narrow: dense(&["output.dense"]),
            norm: read_norm(tensors, &format!("{layer}.output")),
        }
    }

    fn apply(&self, states: &mut [f32]) {
        let attended = self.attention_output.apply(&self.attention.apply(states));
        add(states, &attended);
        self.attention_norm.apply(states);
        let mut wide = self.widen.apply(states);
        Gelu {}.map_mut(&mut wide);
        add(states, &self.narrow.apply(&wide));
        self.norm.apply(states);
    }
}

fn read_norm(tensors: &Tensors, owner: &str) -> LayerNorm {
    let part = |name: &str| tensors.whole(&format!("{owner}.LayerNorm.{name}"));
    LayerNorm { weights: part("weight"), biases: part("bias") }
}
