//! Byte matrices, multiplied with the vector instructions that the processor turns out to have.

/// Inputs are stored with this added, because the vector instruction takes one unsigned operand.
pub const ZERO: u8 = 64;
const TILE: usize = 128;

/// Weights laid out for multiplying many short vectors. Sums wrap at 16 bits on every path,
/// so a product is exact whenever its true value fits in an `i16`.
#[derive(Default)]
pub struct Matrix {
    inputs: usize,
    /// For each tile of outputs, for each pair of inputs, the two weights of each output.
    pairs: Vec<PairWeights>,
    /// Cancels [`ZERO`].
    initial: Vec<i16>,
}

#[derive(Clone)]
#[repr(align(32))]
struct PairWeights([[i8; 2]; TILE]);

impl Matrix {
    /// `rows` holds `inputs` weights, an even number, for each output.
    pub fn new(rows: &[i8], inputs: usize) -> Self {
        let tiles = (rows.len() / inputs).div_ceil(TILE);
        let mut pairs = vec![PairWeights([[0; 2]; TILE]); tiles * inputs / 2];
        let mut initial = vec![0; tiles * TILE];
        for (output, row) in rows.chunks_exact(inputs).enumerate() {
            for (pair, weights) in row.as_chunks::<2>().0.iter().enumerate() {
                pairs[output / TILE * inputs / 2 + pair].0[output % TILE] = *weights;
            }
            initial[output] = (-i32::from(ZERO) * row.iter().map(|&weight| i32::from(weight)).sum::<i32>()) as i16;
        }
        Self { inputs, pairs, initial }
    }

    /// The number of outputs, rounded up to whole tiles.
    pub fn width(&self) -> usize {
        self.initial.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.pairs[..]) + size_of_val(&self.initial[..])
    }

    /// Writes [`Self::width`] products for each vector in `vectors`, whose bytes are below 128.
    pub fn multiply(&self, cpu: Cpu, vectors: &[u8], products: &mut [i16]) {
        for tile in 0..self.width() / TILE {
            for (vector, row) in vectors.chunks_exact(self.inputs).zip(products.chunks_exact_mut(self.width())) {
                self.multiply_tile(cpu, tile, vector, &mut row.as_chunks_mut().0[tile]);
            }
        }
    }

    /// The same for one vector, without the divisions that cutting several apart takes.
    #[inline(always)]
    pub fn multiply_one(&self, cpu: Cpu, vector: &[u8], products: &mut [i16]) {
        for (tile, sums) in products.as_chunks_mut().0.iter_mut().enumerate() {
            self.multiply_tile(cpu, tile, vector, sums);
        }
    }

    #[inline(always)]
    fn multiply_tile(&self, cpu: Cpu, tile: usize, vector: &[u8], sums: &mut [i16; TILE]) {
        let vector = vector.as_chunks().0;
        let weights = &self.pairs[tile * vector.len()..][..vector.len()];
        let initial = &self.initial.as_chunks().0[tile];
        #[cfg(target_arch = "x86_64")]
        if cpu.avx2 {
            // SAFETY: `avx2` is only ever set by detecting the feature.
            return unsafe { avx2::accumulate(weights, vector, initial, sums) };
        }
        let _ = cpu;
        *sums = *initial;
        accumulate(weights, vector, sums);
    }
}

fn accumulate(weights: &[PairWeights], vector: &[[u8; 2]], sums: &mut [i16; TILE]) {
    for (weights, &[a, b]) in weights.iter().zip(vector) {
        for (sum, &[for_a, for_b]) in sums.iter_mut().zip(&weights.0) {
            let term = (i16::from(a).wrapping_mul(for_a.into())).wrapping_add(i16::from(b).wrapping_mul(for_b.into()));
            *sum = sum.wrapping_add(term);
        }
    }
}

/// Asks for a value to be brought into the cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    const LINE: usize = 64;
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(LINE) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it reads nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast::<i8>().wrapping_add(offset)) };
    }
    let _ = (value, LINE);
}

/// Which instructions to use. Every choice gives the same bits.
#[derive(Clone, Copy)]
pub struct Cpu {
    #[cfg(target_arch = "x86_64")]
    avx2: bool,
}

impl Cpu {
    #[cfg(test)]
    pub const PORTABLE: Self = Self {
        #[cfg(target_arch = "x86_64")]
        avx2: false,
    };

    pub fn detect() -> Self {
        Self {
            #[cfg(target_arch = "x86_64")]
            avx2: is_x86_feature_detected!("avx2"),
        }
    }

    /// Runs an `#[inline(always)]` closure, compiled for wide registers where there are any.
    #[inline(always)]
    pub fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.avx2 {
            // SAFETY: `avx2` is only ever set by detecting the feature.
            return unsafe { avx2::run(work) };
        }
        work()
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{__m256i, _mm256_add_epi16, _mm256_maddubs_epi16, _mm256_set1_epi16};
    use std::mem::transmute;

    use super::{PairWeights, TILE};

    type Registers = [__m256i; TILE / 16];

    #[target_feature(enable = "avx2")]
    pub fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    #[target_feature(enable = "avx2")]
    pub fn accumulate(weights: &[PairWeights], vector: &[[u8; 2]], initial: &[i16; TILE], sums: &mut [i16; TILE]) {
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_gives_the_true_product() {
        let rows: Vec<i8> = (0..130 * 6).map(|i| ((i * 37) % 101 - 50) as i8).collect();
        let vector = [63, -63, 0, 17, -5, 40];
        let shifted = vector.map(|value: i32| (value + i32::from(ZERO)) as u8);
        let expected: Vec<i16> = rows
            .chunks(6)
            .map(|row| row.iter().zip(vector).map(|(&w, x)| i32::from(w) * x).sum::<i32>() as i16)
            .collect();
        for cpu in [Cpu::PORTABLE, Cpu::detect()] {
            let mut products = [0; 256];
            Matrix::new(&rows, 6).multiply(cpu, &shifted, &mut products);
            assert_eq!(products[..130], expected);
        }
    }
}
