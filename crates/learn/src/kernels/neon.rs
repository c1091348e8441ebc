//! The kernel of 64-bit ARM processors that have the dot product.

use std::arch::aarch64::{int8x16_t, int32x4_t, vdupq_n_s32, vreinterpretq_s8_s32};
use std::arch::asm;
use std::mem::transmute;

use super::bytes::{PANEL, Panel, Product, QuadWeights, ZERO};

/// The outputs whose sums stay in registers, four to each, for every vector.
const STRIP: usize = 16;
const STRIPS: usize = PANEL / STRIP;
/// Both operands are signed here. Flipping an input's top bit takes this off it.
const FLIPPED: i32 = 128;
const TOP_BITS: i32 = i32::from_le_bytes([0x80; 4]);

#[target_feature(enable = "dotprod")]
pub fn dot_product<P: Product, const N: usize>(panel: Panel, vectors: [&[[u8; 4]]; N], products: [&mut [P; PANEL]; N]) {
    let vectors = vectors.map(|vector| &vector[..panel.weights.len()]);
    for strip in 0..STRIPS {
        let mut sums = [[vdupq_n_s32(0); STRIP / 4]; N];
        for (quad, weights) in panel.weights.iter().enumerate() {
            // SAFETY: both are aligned arrays of plain integers of one size.
            let weights = unsafe { transmute::<&QuadWeights, &[[int8x16_t; STRIP / 4]; STRIPS]>(weights) }[strip];
            for row in 0..N {
                let inputs = vreinterpretq_s8_s32(vdupq_n_s32(i32::from_le_bytes(vectors[row][quad]) ^ TOP_BITS));
                for at in 0..STRIP / 4 {
                    sums[row][at] = add_dot_products(sums[row][at], weights[at], inputs);
                }
            }
        }
        for row in 0..N {
            // SAFETY: both are arrays of plain integers of one size.
            let sums = unsafe { transmute::<[int32x4_t; STRIP / 4], [i32; STRIP]>(sums[row]) };
            for (output, sum) in (strip * STRIP..).zip(sums) {
                let initial = panel.initial[output] * (1 - FLIPPED / i32::from(ZERO));
                products[row][output] = P::wrapping(initial + sum);
            }
        }
    }
}

/// Rust's own `vdotq_s32` is not stable.
#[target_feature(enable = "dotprod")]
#[inline]
fn add_dot_products(mut sums: int32x4_t, weights: int8x16_t, inputs: int8x16_t) -> int32x4_t {
    // SAFETY: the instruction touches only these registers.
    unsafe {
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums,
            in(vreg) weights,
            in(vreg) inputs,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
