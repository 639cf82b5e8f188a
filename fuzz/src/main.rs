//! The libFuzzer program. `scripts/fuzz` names its target and its corpus in the environment.

#![no_main]

use std::{env, fs, path::PathBuf, sync::LazyLock};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use toolcast_fuzz::{Mutator, Target};

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    Target::named(&env::var("FUZZ_TARGET").unwrap_or_default()).expect("FUZZ_TARGET names a target")
});
static MUTATOR: LazyLock<Mutator> = LazyLock::new(|| Mutator::new(&TARGET.seeds()));

fn write_seeds() {
    let corpus = PathBuf::from(env::var_os("FUZZ_CORPUS").expect("FUZZ_CORPUS names a folder"));
    for (number, seed) in TARGET.seeds().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("the corpus can be written");
    }
}

fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.check)(input);
});

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(4) {
        return fuzzer_mutate(data, size, most);
    }
    let changed = MUTATOR.change(&data[..size], seed.into());
    let size = changed.len().min(most);
    data[..size].copy_from_slice(&changed[..size]);
    size
});
