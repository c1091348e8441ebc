//! Which vector instructions the processor has.

#[cfg(target_arch = "x86_64")]
use super::x86;

/// Which instructions to use. Every choice gives the same integers.
#[derive(Clone, Copy)]
pub struct Cpu(pub(super) Instructions);

#[derive(Clone, Copy)]
pub(super) enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Vnni,
    #[cfg(target_arch = "aarch64")]
    NeonDot,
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
            (Instructions::Avx512Vnni, x86::has_avx512_vnni()),
            #[cfg(target_arch = "x86_64")]
            (Instructions::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "aarch64")]
            (Instructions::NeonDot, std::arch::is_aarch64_feature_detected!("dotprod")),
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
            Instructions::Avx512Vnni => unsafe { x86::with_avx512(work) },
            _ => work(),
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

#[cfg(all(test, target_arch = "aarch64"))]
#[test]
fn arm_processors_with_the_dot_product_use_it() {
    let has_it = std::arch::is_aarch64_feature_detected!("dotprod");
    assert_eq!(matches!(Cpu::detect().0, Instructions::NeonDot), has_it);
}
