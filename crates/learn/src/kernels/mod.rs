//! Matrix products, with the vector instructions that the processor turns out to have. All networks run on these.

mod bytes;
mod cpu;
mod floats;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use bytes::{Matrix, ZERO};
pub use cpu::{Cpu, prefetch};
pub use floats::{FLOAT_LANES, Rows, multiply_floats};
