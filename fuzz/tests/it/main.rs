//! Each fuzz target on its seeds, and on changes to them that `PROPTEST_RNG_SEED` chooses.

use std::cell::Cell;

use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, TestRunner},
};
use toolcast_fuzz::{Mutator, Target};

fn holds(name: &str, cases: u32) {
    let target = Target::named(name).unwrap();
    let seeds = target.seeds();
    let accepted_seeds = Vec::from_iter(seeds.iter().filter(|seed| (target.check)(seed)));
    let (mutator, accepted) = (Mutator::new(&seeds), Cell::new(0));
    let inputs = (0..accepted_seeds.len(), vec(any::<u64>(), 1..3)).prop_map(|(at, changes)| {
        let start = accepted_seeds[at].clone();
        Input(changes.into_iter().fold(start, |input, seed| mutator.change(&input, seed)))
    });
    let config =
        Config { cases, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(config).run(&inputs, |Input(input)| {
        accepted.update(|count| count + u32::from((target.check)(&input)));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!((1..cases).contains(&accepted.get()), "{} of {cases} were accepted", accepted.get());
}

struct Input(Vec<u8>);

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\n{}", String::from_utf8_lossy(&self.0))
    }
}

#[test]
fn a_catalog_is_refused_with_a_located_error_or_builds_and_loads() {
    holds("catalog", 150);
}

#[test]
fn whatever_imports_compiles_and_needs_no_update() {
    holds("import", 150);
}

#[test]
fn each_request_gets_one_answer_with_its_id() {
    holds("envelope", 3000);
}

#[test]
fn a_uri_matches_the_template_that_made_it() {
    holds("uri", 3000);
}

#[test]
fn shortened_json_fits_and_holds_nothing_new() {
    holds("cut", 1000);
}

#[test]
fn a_zip_is_accepted_only_as_it_would_be_written() {
    holds("zip", 3000);
}
