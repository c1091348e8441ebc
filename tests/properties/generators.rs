//! What the property tests share. PROPTEST_CASES and PROPTEST_RNG_SEED turn them into a long fuzzing run.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

pub fn seeded() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    if config.rng_seed == RngSeed::Random { ProptestConfig { rng_seed: RngSeed::Fixed(1), ..config } } else { config }
}

/// Texts made of the pieces between the bars of `listed`, with now and then any character.
pub fn pieces(listed: &'static str, most: usize) -> impl Strategy<Value = String> {
    let piece = prop_oneof![8 => select(listed.split('|').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..most).prop_map(|pieces| pieces.concat())
}
