//! The kernels of x86-64 processors.

use std::arch::x86_64::{
    __m256i, __m512i, _mm256_add_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16, _mm512_add_epi16,
    _mm512_maddubs_epi16, _mm512_set1_epi16,
};
use std::mem::transmute;

use super::{PairWeights, TILE};

/// The first processors with AVX-512 lower their clock when they use it. They all lack VBMI2.
#[inline]
pub fn has_fast_avx512() -> bool {
    is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2")]
pub fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx512bw,avx512vl")]
pub fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx2")]
pub fn accumulate_avx2(weights: &[PairWeights], vector: &[[u8; 2]], initial: &[i16; TILE], sums: &mut [i16; TILE]) {
    type Registers = [__m256i; TILE / 16];
    // SAFETY: each transmute is between arrays of plain integers of one size, and `PairWeights` is aligned.
    unsafe {
        let mut registers = transmute::<[i16; TILE], Registers>(*initial);
        for (weights, pair) in weights.iter().zip(vector) {
            let inputs = _mm256_set1_epi16(i16::from_le_bytes(*pair));
            for (sum, weights) in registers.iter_mut().zip(transmute::<&PairWeights, &Registers>(weights)) {
                *sum = _mm256_add_epi16(*sum, _mm256_maddubs_epi16(inputs, *weights));
            }
        }
        *sums = transmute::<Registers, [i16; TILE]>(registers);
    }
}

#[target_feature(enable = "avx512bw")]
pub fn accumulate_avx512(weights: &[PairWeights], vector: &[[u8; 2]], initial: &[i16; TILE], sums: &mut [i16; TILE]) {
    type Registers = [__m512i; TILE / 32];
    // SAFETY: as for AVX2.
    unsafe {
        let mut registers = transmute::<[i16; TILE], Registers>(*initial);
        for (weights, pair) in weights.iter().zip(vector) {
            let inputs = _mm512_set1_epi16(i16::from_le_bytes(*pair));
            for (sum, weights) in registers.iter_mut().zip(transmute::<&PairWeights, &Registers>(weights)) {
                *sum = _mm512_add_epi16(*sum, _mm512_maddubs_epi16(inputs, *weights));
            }
        }
        *sums = transmute::<Registers, [i16; TILE]>(registers);
    }
}
