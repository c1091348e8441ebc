//! The kernels of x86-64 processors.

use std::arch::x86_64::{
    __m256, __m256i, __m512, __m512i, _mm256_add_epi16, _mm256_add_epi32, _mm256_fmadd_ps, _mm256_madd_epi16,
    _mm256_maddubs_epi16, _mm256_set1_epi16, _mm256_set1_epi32, _mm256_set1_ps, _mm256_setzero_si256,
    _mm512_dpbusd_epi32, _mm512_fmadd_ps, _mm512_set1_epi32, _mm512_set1_ps,
};
use std::mem::transmute;

use super::bytes::{PANEL, Panel, Product, QuadWeights};
use super::floats::{FloatProduct, Lanes};

#[inline]
pub fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}

#[inline]
pub fn has_avx512_vnni() -> bool {
    is_x86_feature_detected!("avx512vnni")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,fma")]
pub fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vnni")]
pub fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// One vector at a time, as its sums take half of the sixteen registers.
#[target_feature(enable = "avx2")]
pub fn avx2<P: Product>(panel: Panel, vector: &[[u8; 4]], products: &mut [P; PANEL]) {
    type Registers = [__m256i; PANEL / 8];
    let add_pairs = |halves| _mm256_madd_epi16(halves, _mm256_set1_epi16(1));
    // Products that wrap at sixteen bits can be summed in sixteen, which saves an instruction in three.
    let wraps = size_of::<P>() == size_of::<i16>();
    // SAFETY: each transmute is between arrays of plain integers of one size, and `QuadWeights` is aligned.
    unsafe {
        let mut sums: Registers = [_mm256_setzero_si256(); _];
        for (weights, quad) in panel.weights.iter().zip(vector) {
            let inputs = _mm256_set1_epi32(i32::from_le_bytes(*quad));
            let weights = transmute::<&QuadWeights, &Registers>(weights);
            for at in 0..PANEL / 8 {
                let halves = _mm256_maddubs_epi16(inputs, weights[at]);
                sums[at] = if wraps {
                    _mm256_add_epi16(sums[at], halves)
                } else {
                    _mm256_add_epi32(sums[at], add_pairs(halves))
                };
            }
        }
        let initial = transmute::<[i32; PANEL], Registers>(*panel.initial);
        for at in 0..PANEL / 8 {
            sums[at] = _mm256_add_epi32(initial[at], if wraps { add_pairs(sums[at]) } else { sums[at] });
        }
        store(transmute::<Registers, [i32; PANEL]>(sums), products);
    }
}

#[target_feature(enable = "avx512bw,avx512vl,avx512vnni")]
#[inline]
pub fn avx512_vnni<P: Product, const N: usize>(panel: Panel, vectors: [&[[u8; 4]]; N], products: [&mut [P; PANEL]; N]) {
    type Registers = [__m512i; PANEL / 16];
    assert!(vectors.iter().all(|vector| vector.len() == panel.weights.len()));
    // SAFETY: as for AVX2, and each vector has as many fours as the panel.
    unsafe {
        let mut sums = [transmute::<[i32; PANEL], Registers>(*panel.initial); N];
        for quad in 0..panel.weights.len() {
            let weights = *transmute::<&QuadWeights, &Registers>(&panel.weights[quad]);
            for row in 0..N {
                let inputs = _mm512_set1_epi32(i32::from_le_bytes(*vectors[row].as_ptr().add(quad)));
                for at in 0..PANEL / 16 {
                    sums[row][at] = _mm512_dpbusd_epi32(sums[row][at], inputs, weights[at]);
                }
            }
        }
        for row in 0..N {
            store(transmute::<Registers, [i32; PANEL]>(sums[row]), products[row]);
        }
    }
}

#[inline(always)]
fn store<P: Product>(sums: [i32; PANEL], products: &mut [P; PANEL]) {
    for at in 0..PANEL {
        products[at] = P::wrapping(sums[at]);
    }
}

#[target_feature(enable = "avx2,fma")]
pub fn floats_avx2(job: &FloatProduct, product: &mut [f32]) {
    // SAFETY: each transmute is between sixteen floats.
    job.fill::<4, [__m256; 2]>(
        product,
        |lanes| unsafe { transmute::<Lanes, [__m256; 2]>(lanes) },
        |sums| unsafe { transmute::<[__m256; 2], Lanes>(sums) },
        |sums, factor, terms| {
            let factor = _mm256_set1_ps(factor);
            [_mm256_fmadd_ps(factor, terms[0], sums[0]), _mm256_fmadd_ps(factor, terms[1], sums[1])]
        },
    );
}

#[target_feature(enable = "avx512f")]
pub fn floats_avx512(job: &FloatProduct, product: &mut [f32]) {
    // SAFETY: as for AVX2.
    job.fill::<8, __m512>(
        product,
        |lanes| unsafe { transmute::<Lanes, __m512>(lanes) },
        |sums| unsafe { transmute::<__m512, Lanes>(sums) },
        |sums, factor, terms| _mm512_fmadd_ps(_mm512_set1_ps(factor), terms, sums),
    );
}
