//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests see the same cases in every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn permutations(k: usize) -> Vec<Vec<usize>> {
    let codes = 0..k.pow(k as u32);
    let digits =
        |code: usize| (0..k).map(|place| code / k.pow(place as u32) % k).collect::<Vec<_>>();
    codes.map(digits).filter(|order| (0..k).all(|item| order.contains(&item))).collect()
}
