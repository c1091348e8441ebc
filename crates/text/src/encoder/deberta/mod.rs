//! A text in, the mean state of its pieces out.

mod attention;
mod network;
mod operators;
mod pieces;
mod tensors;

use std::path::Path;

use rayon::prelude::*;

use super::{EncoderError, TOKENIZER, WEIGHTS};
use learn::checkpoint;
use network::{Network, WIDTH, WINDOW};
use pieces::Pieces;

/// Bounds the work for one text. Of a longer one, this many windows are read, evenly spread.
const MOST_WINDOWS: usize = 24;

pub struct Model {
    pieces: Pieces,
    network: Network,
}

impl Model {
    pub fn open(folder: &Path) -> Result<Self, EncoderError> {
        let pieces = Pieces::read(&TOKENIZER.read(folder)?).expect("the pinned file is a tokenizer");
        Ok(Self { pieces, network: Network::new(&WEIGHTS.read(folder)?) })
    }

    pub fn encode(&self, text: &str) -> Vec<f32> {
        let all = self.pieces.windows(text, WINDOW);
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
}
