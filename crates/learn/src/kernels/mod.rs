//! Byte matrices, multiplied with the vector instructions that the processor turns out to have.

#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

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
#[repr(align(64))]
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
        // SAFETY: a `Cpu` holds only instructions that were detected.
        match cpu.0 {
            Instructions::Portable => accumulate(weights, vector, initial, sums),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::accumulate_avx2(weights, vector, initial, sums) },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { x86::accumulate_avx512(weights, vector, initial, sums) },
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => unsafe { neon::accumulate(weights, vector, initial, sums) },
        }
    }
}

fn accumulate(weights: &[PairWeights], vector: &[[u8; 2]], initial: &[i16; TILE], sums: &mut [i16; TILE]) {
    *sums = *initial;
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
pub struct Cpu(Instructions);

#[derive(Clone, Copy)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

impl Cpu {
    pub const PORTABLE: Self = Self(Instructions::Portable);

    #[inline]
    pub fn detect() -> Self {
        Self::each_supported().next().unwrap_or(Self::PORTABLE)
    }

    /// The vector instructions that this processor has, the fastest first.
    #[inline]
    pub fn each_supported() -> impl Iterator<Item = Self> {
        let known: [(Instructions, bool); _] = [
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx512, x86::has_fast_avx512()),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "aarch64")]
            (Instructions::Neon, std::arch::is_aarch64_feature_detected!("neon")),
        ];
        known.into_iter().filter(|(_, is_supported)| *is_supported).map(|(instructions, _)| Self(instructions))
    }

    /// Runs an `#[inline(always)]` closure, compiled for wide registers where there are any.
    #[inline(always)]
    pub fn vectorised<T>(self, work: impl FnOnce() -> T) -> T {
        // SAFETY: a `Cpu` holds only instructions that were detected.
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { x86::with_avx2(work) },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { x86::with_avx512(work) },
            _ => work(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_true_product_to_sixteen_bits() {
        const OUTPUTS: usize = 130;
        for inputs in [2, 6, 64, 128] {
            let rows: Vec<i8> = (0..OUTPUTS * inputs).map(|at| (at * 37 % 256) as i8).collect();
            let vector: Vec<u8> = (0..inputs).map(|at| (127 + at * 29) as u8 % 128).collect();
            let product = |row: &[i8]| {
                let terms = row.iter().zip(&vector).map(|(&w, &x)| i32::from(w) * (i32::from(x) - i32::from(ZERO)));
                terms.sum::<i32>() as i16
            };
            let expected: Vec<i16> = rows.chunks(inputs).map(product).collect();
            for cpu in Cpu::each_supported().chain([Cpu::PORTABLE]) {
                let mut products = [0; 2 * TILE];
                Matrix::new(&rows, inputs).multiply(cpu, &vector, &mut products);
                assert_eq!(products[..OUTPUTS], expected);
            }
        }
    }

    #[test]
    #[cfg(target_arch = "aarch64")]
    fn arm_processors_get_neon() {
        assert!(matches!(Cpu::detect().0, Instructions::Neon));
    }
}
