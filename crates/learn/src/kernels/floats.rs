//! Products of small matrices of floats, as attention needs them.

use super::cpu::Cpu;
#[cfg(target_arch = "x86_64")]
use super::{cpu::Instructions, x86};

/// The columns that are summed side by side.
pub const FLOAT_LANES: usize = 16;

/// A matrix within a longer array: each row starts `stride` after the last.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

/// Fills `product`, whose rows have `columns` values, a multiple of [`FLOAT_LANES`]. `left` has `depth` columns.
///
/// Each sum is taken in order, so all processors that fuse a multiplication with an addition give the same bits.
pub fn multiply_floats(cpu: Cpu, left: Rows, right: Rows, depth: usize, product: &mut [f32], columns: usize) {
    let job = FloatProduct { left, right, depth, columns };
    // SAFETY: a `Cpu` holds only instructions that were detected.
    match cpu.0 {
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2 => unsafe { x86::floats_avx2(&job, product) },
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512Vnni => unsafe { x86::floats_avx512(&job, product) },
        _ => job.fill::<4, Lanes>(product, |lanes| lanes, |lanes| lanes, add_scaled),
    }
}

pub(super) type Lanes = [f32; FLOAT_LANES];

#[inline(always)]
fn add_scaled(sums: Lanes, factor: f32, terms: Lanes) -> Lanes {
    std::array::from_fn(|lane| match cfg!(target_arch = "aarch64") {
        true => factor.mul_add(terms[lane], sums[lane]),
        false => factor * terms[lane] + sums[lane],
    })
}

pub(super) struct FloatProduct<'a> {
    left: Rows<'a>,
    right: Rows<'a>,
    depth: usize,
    columns: usize,
}

impl FloatProduct<'_> {
    /// `N` rows at a time, in registers of the type `R`. The last block repeats its last row, and drops the copies.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "plain counters keep the sums in registers")]
    pub fn fill<const N: usize, R: Copy>(
        &self,
        product: &mut [f32],
        load: impl Fn(Lanes) -> R,
        unload: impl Fn(R) -> Lanes,
        add_scaled: impl Fn(R, f32, R) -> R,
    ) {
        let Self { left, right, depth, columns } = *self;
        for (block, rows) in product.chunks_mut(N * columns).enumerate() {
            let last = rows.len() / columns - 1;
            let mut factors = [&[][..]; N];
            for (row, factors) in factors.iter_mut().enumerate() {
                *factors = &left.values[(block * N + row.min(last)) * left.stride..][..depth];
            }
            for column in (0..columns).step_by(FLOAT_LANES) {
                let strip = &right.values[column..][..(depth - 1) * right.stride + FLOAT_LANES];
                let mut sums = [load([0.0; FLOAT_LANES]); N];
                for step in 0..depth {
                    // SAFETY: `strip` was cut to hold the lanes of each step.
                    let terms =
                        load(unsafe { strip.as_ptr().add(step.wrapping_mul(right.stride)).cast::<Lanes>().read() });
                    for row in 0..N {
                        sums[row] = add_scaled(sums[row], factors[row][step], terms);
                    }
                }
                for (row, sums) in rows.chunks_exact_mut(columns).zip(sums) {
                    row[column..][..FLOAT_LANES].copy_from_slice(&unload(sums));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_product() {
        let (rows, depth, columns) = (11, 5, 2 * FLOAT_LANES);
        let values: Vec<_> = (0..400).map(|at| (at * 7 % 13 - 6) as f32).collect();
        let (left, right) = (Rows { values: &values[3..], stride: 9 }, Rows { values: &values, stride: 40 });
        let entry = |at: usize| -> f32 {
            let term = |step| left.values[at / columns * 9 + step] * right.values[step * 40 + at % columns];
            (0..depth).map(term).sum()
        };
        for cpu in Cpu::each_supported().chain([Cpu::PORTABLE]) {
            let mut product = vec![0.0; rows * columns];
            multiply_floats(cpu, left, right, depth, &mut product, columns);
            assert_eq!(product, (0..rows * columns).map(entry).collect::<Vec<_>>());
        }
    }
}
