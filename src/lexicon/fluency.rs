//! How naturally one word follows another.

use std::sync::LazyLock;

use super::{Entry, Sections};

const STEPS: f32 = 16.0;

/// The pointwise mutual information of the two words' classes: positive where English puts them side by side.
pub fn association(first: Option<Entry>, second: Option<Entry>) -> f32 {
    static TABLE: LazyLock<(&[u8], &[i8], usize)> = LazyLock::new(|| {
        let mut sections = Sections::new(include_bytes!("../../models/fluency.bin"));
        let (classes, pairs) = (sections.bytes(), sections.signed());
        (classes, pairs, pairs.len().isqrt())
    });
    let (classes, pairs, count) = *TABLE;
    let class = |entry: Option<Entry>| {
        entry.and_then(|entry| classes.get(entry.rank())).map_or(count - 1, |&class| class.into())
    };
    f32::from(pairs[class(first) * count + class(second)]) / STEPS
}
