//! The weights file, read a tensor at a time: whole, it is three times the size of the network in memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use safetensors::tensor::Metadata;

pub struct Tensors {
    file: File,
    metadata: Metadata,
    data_start: u64,
}

impl Tensors {
    pub fn new(mut file: File) -> io::Result<Self> {
        let mut header_length = [0; 8];
        file.read_exact(&mut header_length)?;
        let metadata = serde_json::from_reader(BufReader::new((&file).take(u64::from_le_bytes(header_length))))?;
        Ok(Self { data_start: file.stream_position()?, file, metadata })
    }

    pub fn whole(&self, name: &str) -> io::Result<Vec<f32>> {
        let mut values = Vec::new();
        self.each_row(name, |row| values.extend_from_slice(row))?;
        Ok(values)
    }

    pub fn each_row(&self, name: &str, mut visit: impl FnMut(&[f32])) -> io::Result<()> {
        let tensor = self.metadata.info(name).expect("the pinned file has every tensor");
        let (width, outer) = tensor.shape.split_last().expect("no tensor is a bare number");
        let mut reader = BufReader::with_capacity(1 << 18, &self.file);
        reader.seek(SeekFrom::Start(self.data_start + tensor.data_offsets.0 as u64))?;
        let mut bytes = vec![[0; 4]; *width];
        let mut row = vec![0.0; *width];
        for _ in 0..outer.iter().product() {
            reader.read_exact(bytes.as_flattened_mut())?;
            row.iter_mut().zip(&bytes).for_each(|(value, bytes)| *value = f32::from_le_bytes(*bytes));
            visit(&row);
        }
        Ok(())
    }
}
