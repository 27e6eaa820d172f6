//! Claims that hold for every input, tried on many. The seed is fixed, so a failure repeats.

mod ceilings;
mod indexes;
mod packages;
mod paths;
mod redaction;

use proptest::test_runner::{Config, RngSeed};

fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
