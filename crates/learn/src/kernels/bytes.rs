//! Matrices of signed bytes, multiplied with vectors of unsigned ones.

use super::cpu::{Cpu, Instructions};
#[cfg(target_arch = "aarch64")]
use super::neon;
#[cfg(target_arch = "x86_64")]
use super::x86;

/// Inputs are stored with this added, because the vector instruction takes one unsigned operand.
pub const ZERO: u8 = 64;
/// The outputs that a kernel sums side by side.
pub(super) const PANEL: usize = 64;
/// The vectors that share each load of weights. With AVX-512, their sums fill 24 of the 32 registers.
const TOGETHER: usize = 6;

/// Weights laid out for multiplying many vectors.
///
/// Either the inputs are below 128 or the weights lie within ±63, since AVX2 adds two products in sixteen bits.
#[derive(Default)]
pub struct Matrix {
    /// The inputs, in fours.
    quads: usize,
    /// For each panel, for each four inputs.
    weights: Vec<QuadWeights>,
    /// For each panel. It cancels [`ZERO`].
    initial: Vec<[i32; PANEL]>,
}

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct QuadWeights(pub [[i8; 4]; PANEL]);

#[derive(Clone, Copy)]
pub(super) struct Panel<'a> {
    pub weights: &'a [QuadWeights],
    pub initial: &'a [i32; PANEL],
}

/// What products are kept as. A narrow one is exact whenever its true value fits.
pub(super) trait Product: Copy {
    fn wrapping(sum: i32) -> Self;
}

impl Product for i16 {
    #[inline(always)]
    fn wrapping(sum: i32) -> Self {
        sum as i16
    }
}

impl Product for i32 {
    #[inline(always)]
    fn wrapping(sum: i32) -> Self {
        sum
    }
}

impl Matrix {
    /// `rows` holds `inputs` weights, a multiple of four, for each output.
    pub fn new(rows: &[i8], inputs: usize) -> Self {
        assert!(inputs.is_multiple_of(4), "inputs come in fours");
        let quads = inputs / 4;
        let panels = (rows.len() / inputs).div_ceil(PANEL);
        let mut weights = vec![QuadWeights([[0; 4]; PANEL]); panels * quads];
        let mut initial = vec![[0; PANEL]; panels];
        for (output, row) in rows.chunks_exact(inputs).enumerate() {
            let (panel, place) = (output / PANEL, output % PANEL);
            for (quad, own) in weights[panel * quads..].iter_mut().zip(row.as_chunks::<4>().0) {
                quad.0[place] = *own;
            }
            initial[panel][place] = -i32::from(ZERO) * row.iter().copied().map(i32::from).sum::<i32>();
        }
        Self { quads, weights, initial }
    }

    /// The number of outputs, rounded up to a multiple of 64.
    pub fn width(&self) -> usize {
        self.initial.len() * PANEL
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.weights[..]) + size_of_val(&self.initial[..])
    }

    /// Writes [`Self::width`] products for each vector in `vectors`. They wrap at sixteen bits.
    pub fn multiply(&self, cpu: Cpu, vectors: &[u8], products: &mut [i16]) {
        self.multiply_all(cpu, vectors, products);
    }

    /// The same in 32 bits, for long vectors.
    pub fn multiply_wide(&self, cpu: Cpu, vectors: &[u8], products: &mut [i32]) {
        self.multiply_all(cpu, vectors, products);
    }

    fn multiply_all<P: Product>(&self, cpu: Cpu, vectors: &[u8], products: &mut [P]) {
        let (vectors, products) = (vectors.as_chunks().0, products.as_chunks_mut().0);
        let panels = self.initial.len();
        for at in 0..panels {
            let panel = self.panel(at);
            let mut vectors = vectors.chunks_exact(self.quads);
            let mut products = products.iter_mut().skip(at).step_by(panels);
            while vectors.len() >= TOGETHER {
                panel.multiply_next::<P, TOGETHER>(cpu, &mut vectors, &mut products);
            }
            while vectors.len() >= 2 {
                panel.multiply_next::<P, 2>(cpu, &mut vectors, &mut products);
            }
            if vectors.len() == 1 {
                panel.multiply_next::<P, 1>(cpu, &mut vectors, &mut products);
            }
        }
    }

    #[inline(always)]
    fn panel(&self, at: usize) -> Panel<'_> {
        Panel { weights: &self.weights[at * self.quads..][..self.quads], initial: &self.initial[at] }
    }
}

impl Panel<'_> {
    #[inline(always)]
    fn multiply_next<'a, P: Product + 'a, const N: usize>(
        self,
        cpu: Cpu,
        vectors: &mut impl Iterator<Item = &'a [[u8; 4]]>,
        products: &mut impl Iterator<Item = &'a mut [P; PANEL]>,
    ) {
        let vectors = [(); N].map(|()| vectors.next().expect("they were counted"));
        self.multiply(cpu, vectors, [(); N].map(|()| products.next().expect("each vector has room for its products")));
    }

    #[inline(always)]
    fn multiply<P: Product, const N: usize>(self, cpu: Cpu, vectors: [&[[u8; 4]]; N], products: [&mut [P; PANEL]; N]) {
        let each = |products| vectors.into_iter().zip::<[&mut [P; PANEL]; N]>(products);
        // SAFETY: a `Cpu` holds only instructions that were detected.
        match cpu.0 {
            Instructions::Portable => each(products).for_each(|(vector, row)| self.multiply_plainly(vector, row)),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => each(products).for_each(|(vector, row)| unsafe { x86::avx2(self, vector, row) }),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512Vnni => unsafe { x86::avx512_vnni(self, vectors, products) },
            #[cfg(target_arch = "aarch64")]
            Instructions::NeonDot => unsafe { neon::dot_product(self, vectors, products) },
        }
    }

    fn multiply_plainly<P: Product>(self, vector: &[[u8; 4]], products: &mut [P; PANEL]) {
        let mut sums = *self.initial;
        for (weights, inputs) in self.weights.iter().zip(vector) {
            for (sum, weights) in sums.iter_mut().zip(&weights.0) {
                let term = |at: usize| i32::from(i16::from(weights[at]) * i16::from(inputs[at]));
                *sum += term(0) + term(1) + term(2) + term(3);
            }
        }
        *products = sums.map(P::wrapping);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_true_product() {
        const OUTPUTS: usize = 130;
        const VECTORS: usize = 9;
        // The parser's ranges, and the encoder's.
        for (inputs, weights, levels) in [(4, 256, 128), (64, 256, 128), (132, 256, 128), (1536, 127, 256)] {
            let weight =
                |at: usize| if at < inputs { weights - 1 } else { at * 37 % weights } as i32 - weights as i32 / 2;
            let rows: Vec<_> = (0..OUTPUTS * inputs).map(|at| weight(at) as i8).collect();
            let level = |at: usize| if at < inputs { levels - 1 } else { at * 29 % 257 % levels };
            let vectors: Vec<_> = (0..VECTORS * inputs).map(|at| level(at) as u8).collect();
            let product = |vector: &[u8], row: &[i8]| -> i32 {
                row.iter().zip(vector).map(|(&w, &x)| i32::from(w) * (i32::from(x) - i32::from(ZERO))).sum()
            };
            let matrix = Matrix::new(&rows, inputs);
            let width = matrix.width();
            for cpu in Cpu::each_supported().chain([Cpu::PORTABLE]) {
                let (mut wide, mut narrow) = (vec![0; VECTORS * width], vec![0; VECTORS * width]);
                matrix.multiply_wide(cpu, &vectors, &mut wide);
                matrix.multiply(cpu, &vectors, &mut narrow);
                for (at, vector) in vectors.chunks(inputs).enumerate() {
                    let expected: Vec<_> = rows.chunks(inputs).map(|row| product(vector, row)).collect();
                    assert_eq!(wide[at * width..][..OUTPUTS], expected);
                    let wrapped: Vec<_> = expected.into_iter().map(i16::wrapping).collect();
                    assert_eq!(narrow[at * width..][..OUTPUTS], wrapped);
                }
            }
        }
    }
}
