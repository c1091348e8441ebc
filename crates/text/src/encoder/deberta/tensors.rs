//! Reads a safetensors file: the length of a JSON header, the header, and the numbers.

use foldhash::HashMap;
use serde::Deserialize;

/// Only a file with the pinned hash comes here, so a fault is the program's own and panics.
pub struct Tensors<'a> {
    places: HashMap<String, Place>,
    data: &'a [u8],
}

#[derive(Deserialize)]
struct Place {
    /// The header's entry `__metadata__` has none.
    #[serde(default)]
    data_offsets: [usize; 2],
}

impl<'a> Tensors<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        let (length, rest) = file.split_first_chunk().expect("the pinned file has a header");
        let (header, data) = rest.split_at(u64::from_le_bytes(*length) as usize);
        Self { places: serde_json::from_slice(header).expect("the pinned file's header is JSON"), data }
    }

    pub fn whole(&self, name: &str) -> Vec<f32> {
        to_numbers(self.bytes(name))
    }

    /// One at a time, for a table that is too large to hold twice.
    pub fn rows(&self, name: &str, width: usize) -> impl Iterator<Item = Vec<f32>> + use<'a> {
        self.bytes(name).chunks_exact(width * size_of::<f32>()).map(to_numbers)
    }

    fn bytes(&self, name: &str) -> &'a [u8] {
        let [start, end] = self.places[name].data_offsets;
        &self.data[start..end]
    }
}

fn to_numbers(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect()
}
