//! Reading no more than a limit allows.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

use super::fault::PastLimit;

/// The bytes that may still be read.
pub struct Allowance {
    left: Cell<u64>,
    is_overdrawn: Cell<bool>,
    refusal: PastLimit,
}

impl Allowance {
    pub fn new(refusal: PastLimit) -> Self {
        Self { left: Cell::new(refusal.limit()), is_overdrawn: Cell::new(false), refusal }
    }

    pub fn spend(&self, bytes: u64) -> Result<(), PastLimit> {
        match self.left.get().checked_sub(bytes) {
            Some(left) => self.left.set(left),
            None => self.is_overdrawn.set(true),
        }
        self.check()
    }

    /// For after a crate that turns a reader's errors into its own.
    pub fn check(&self) -> Result<(), PastLimit> {
        if self.is_overdrawn.get() { Err(self.refusal.clone()) } else { Ok(()) }
    }

    /// Starts afresh, as for the next row.
    pub fn renew(&self) {
        self.left.set(self.refusal.limit());
    }

    pub fn meter<R>(&self, inner: R) -> Metered<'_, R> {
        Metered { inner, allowance: self }
    }

    pub fn read_all(&self, content: impl Read) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.meter(content).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

pub struct Metered<'a, R> {
    inner: R,
    allowance: &'a Allowance,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.allowance.spend(length as u64)?;
        Ok(length)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
