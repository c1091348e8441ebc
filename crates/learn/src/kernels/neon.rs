//! The kernel of 64-bit ARM processors.

use std::arch::aarch64::{int16x8_t, vdupq_n_s8, vget_low_s8, vld2q_s8, vmlal_high_s8, vmlal_s8};
use std::mem::transmute;

use super::{PairWeights, TILE};

/// For sixteen outputs each, as one load brings their weights.
type Registers = [[int16x8_t; 2]; TILE / 16];

#[target_feature(enable = "neon")]
pub fn accumulate(weights: &[PairWeights], vector: &[[u8; 2]], initial: &[i16; TILE], sums: &mut [i16; TILE]) {
    // SAFETY: each transmute is between arrays of plain integers of one size, and a load reads one chunk's 32 bytes.
    unsafe {
        let mut registers = transmute::<[i16; TILE], Registers>(*initial);
        for (weights, pair) in weights.iter().zip(vector) {
            // Inputs are below 128, so they are the same when signed.
            let first = vdupq_n_s8(pair[0] as i8);
            let second = vdupq_n_s8(pair[1] as i8);
            for (halves, chunk) in registers.iter_mut().zip(weights.0.chunks_exact(16)) {
                let loaded = vld2q_s8(chunk.as_ptr().cast());
                for (weights, input) in [(loaded.0, first), (loaded.1, second)] {
                    halves[0] = vmlal_s8(halves[0], vget_low_s8(weights), vget_low_s8(input));
                    halves[1] = vmlal_high_s8(halves[1], weights, input);
                }
            }
        }
        *sums = transmute::<Registers, [i16; TILE]>(registers);
    }
}
