//! Bounded in-memory maps from text. They are on the path of every call, hence the fast hasher.

use std::convert::Infallible;

use foldhash::fast::RandomState;
use quick_cache::{UnitWeighter, sync::DefaultLifecycle};

/// Room is made for this many entries at first, so that an idle server stays small.
const INITIAL: usize = 1024;

pub type Cache<V> = quick_cache::sync::Cache<String, V, UnitWeighter, RandomState>;

pub fn new<V: Clone>(capacity: usize) -> Cache<V> {
    Cache::with(
        capacity.min(INITIAL),
        capacity as u64,
        UnitWeighter,
        RandomState::default(),
        DefaultLifecycle::default(),
    )
}

pub fn get_or<V: Clone>(cache: &Cache<V>, key: &str, make: impl FnOnce() -> V) -> V {
    let Ok(value) = cache.get_or_insert_with(key, || Ok::<_, Infallible>(make()));
    value
}
