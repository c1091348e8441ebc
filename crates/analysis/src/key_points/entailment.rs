//! What the entailment model says of a point, as a judge's inputs.

use std::sync::LazyLock;

use learn::learners::inputs;
use serde::Deserialize;
use text::Inference;

inputs! {
    /// The first two are log odds against neither.
    pub struct Entailed {
        entailment,
        contradiction,
        /// Entailment needs every detail of a point, and a teacher only its main idea. This estimates that.
        gist,
    }
}

/// A line through the states of the point's pieces. `training/gist.py` fits it.
#[derive(Deserialize)]
struct Gist {
    weights: Vec<f32>,
    bias: f32,
}

impl Entailed {
    pub fn new(inference: &Inference) -> Self {
        static GIST: LazyLock<Gist> = LazyLock::new(|| {
            serde_json::from_str(include_str!("../../models/gist.json")).expect("the bundled file fits")
        });
        let terms = GIST.weights.iter().zip(&inference.hypothesis).map(|(weight, value)| weight * value);
        Self {
            entailment: inference.entailment - inference.neutral,
            contradiction: inference.contradiction - inference.neutral,
            gist: GIST.bias + terms.sum::<f32>(),
        }
    }
}
