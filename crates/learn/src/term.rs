//! Words and word sequences as 64-bit fingerprints, so that comparing them allocates nothing.

/// The same on every platform and in every release: model files store them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Term(pub u64);

impl Term {
    #[inline]
    pub const fn of(word: &str) -> Self {
        Self::of_bytes(word.as_bytes())
    }

    #[inline]
    pub const fn of_bytes(mut bytes: &[u8]) -> Self {
        let mut term = Self(bytes.len() as u64);
        while let Some((chunk, rest)) = bytes.split_first_chunk() {
            term = term.then(Self(u64::from_le_bytes(*chunk)));
            bytes = rest;
        }
        let mut tail = 0;
        while let [byte, rest @ ..] = bytes {
            tail = tail << 8 | *byte as u64;
            bytes = rest;
        }
        term.then(Self(tail))
    }

    /// This sequence followed by `next`.
    #[inline]
    pub const fn then(self, next: Self) -> Self {
        Self(mix(mix(self.0 ^ 0x243f_6a88_85a3_08d3) ^ next.0))
    }
}

#[inline]
const fn mix(value: u64) -> u64 {
    let product = value as u128 * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

impl FromIterator<Term> for Term {
    fn from_iter<I: IntoIterator<Item = Term>>(terms: I) -> Self {
        terms.into_iter().fold(Self::default(), Self::then)
    }
}
