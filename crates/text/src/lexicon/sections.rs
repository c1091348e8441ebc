//! Reads the compiled-in tables, which `training/sections.py` writes.

pub struct Sections(&'static [u8]);

impl Sections {
    pub fn new(bytes: &'static [u8]) -> Self {
        Self(bytes)
    }

    pub fn bytes(&mut self) -> &'static [u8] {
        let (length, rest) = self.0.split_first_chunk().expect("a compiled-in table is whole");
        let (section, rest) = rest.split_at(u32::from_le_bytes(*length) as usize);
        self.0 = rest;
        section
    }

    pub fn signed(&mut self) -> &'static [i8] {
        let bytes = self.bytes();
        // SAFETY: `u8` and `i8` have one size and alignment, and every bit pattern is valid for both.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }

    pub fn floats(&mut self) -> Vec<f32> {
        self.bytes().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
    }

    pub fn lines(&mut self) -> Vec<&'static str> {
        std::str::from_utf8(self.bytes()).expect("a compiled-in table is UTF-8").split('\n').collect()
    }
}
