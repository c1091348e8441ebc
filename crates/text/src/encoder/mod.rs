//! A pretrained DeBERTa-v3-xsmall. It tells whether one text entails another, and reads essays for the recipe `deep`.

mod attention;
mod files;
mod network;
mod operators;
mod pieces;
mod tensors;

use std::path::Path;

use learn::checkpoint;
use rayon::prelude::*;

pub use files::{PinnedFile, REPOSITORY, REVISION};
use files::{TOKENIZER, WEIGHTS};
use network::{Network, WIDTH, WINDOW};
use pieces::Pieces;
use tensors::Tensors;

/// Bounds the work for one text. Of a longer one, this many windows are read, evenly spread.
const MOST_WINDOWS: usize = 24;

/// What key points are confirmed with, and what a `deep` scorer reads essays with. One serves any number of threads.
pub struct Encoder {
    pieces: Pieces,
    network: Network,
}

/// How a premise bears on a hypothesis: the logarithms of three probabilities.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Inference {
    pub contradiction: f32,
    pub entailment: f32,
    pub neutral: f32,
    /// The mean state of the hypothesis's pieces, once they have seen the premise.
    pub hypothesis: Vec<f32>,
}

impl Encoder {
    /// Scorers record it, so it changes whenever a text could get another vector.
    pub const NAME: &str = "nli-deberta-v3-xsmall/1";

    /// From a folder that `essaylens encoder install` filled.
    pub fn open(folder: &Path) -> Result<Self, EncoderError> {
        let unreadable =
            |file: PinnedFile| move |error: std::io::Error| EncoderError::Unreadable(file.name, error.kind());
        let pieces = Pieces::read(TOKENIZER.open(folder)?).map_err(unreadable(TOKENIZER))?;
        let network = Tensors::new(WEIGHTS.open(folder)?).and_then(|tensors| Network::read(&tensors));
        Ok(Self { pieces, network: network.map_err(unreadable(WEIGHTS))? })
    }

    /// Without reading the files.
    pub fn seems_to_be_in(folder: &Path) -> bool {
        PinnedFile::ALL.iter().all(|file| file.seems_to_be_in(folder))
    }

    /// The mean state of the text's pieces.
    pub fn encode(&self, plain_text: &str) -> Vec<f32> {
        let all = self.pieces.windows(plain_text, WINDOW);
        let count = all.len().min(MOST_WINDOWS);
        let windows: Vec<_> = (0..count).map(|at| &all[at * all.len() / count]).collect();
        let sum_states = |window: &&Vec<_>| {
            checkpoint();
            self.network.sum_states(window)
        };
        // Added up in order, so that the number of threads changes no bit.
        let sums: Vec<_> = windows.par_iter().map(sum_states).collect();
        let pieces = windows.iter().map(|window| window.len()).sum::<usize>() as f32;
        (0..WIDTH).map(|at| sums.iter().map(|sum| sum[at]).sum::<f32>() / pieces).collect()
    }

    /// It reads about a hundred words in all. Beyond that, the longer text loses its end.
    pub fn infer(&self, premise: &str, hypothesis: &str) -> Inference {
        checkpoint();
        let (pair, second) = self.pieces.pair(premise, hypothesis, WINDOW);
        let (scores, hypothesis) = self.network.classify(&pair, second);
        let total = scores.iter().map(|score| score.exp()).sum::<f32>().ln();
        let [contradiction, entailment, neutral] = scores.map(|score| score - total);
        Inference { contradiction, entailment, neutral, hypothesis }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EncoderError {
    #[error("the encoder's {0} is missing; run `essaylens encoder install`")]
    Missing(&'static str),
    #[error("the encoder's {0} is damaged or of another revision; run `essaylens encoder install`")]
    Differs(&'static str),
    #[error("the encoder's {0} cannot be read: {1}")]
    Unreadable(&'static str, std::io::ErrorKind),
    #[error("the scorer was fitted with an encoder that this release does not have; upgrade essaylens")]
    Unknown,
}

#[cfg(test)]
mod tests;
