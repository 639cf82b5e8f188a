//! The YAML parser, with its limits.

use std::{fmt, panic, thread};

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::Value;
use serde_saphyr::{
    Budget, DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy, Options, Spanned,
};

pub const MAX_EVENTS: usize = 2_000_000;
pub const MAX_NESTING: usize = 64;
/// Unoptimised, as in a build script, the parser needs more for that nesting than a thread may have.
const STACK_BYTES: usize = 16 << 20;

/// A node as the parser hands it over.
pub enum Raw {
    Null,
    Text(String),
    /// A boolean or a number.
    Value(Value),
    /// A number that JSON cannot hold, such as `1e999`. It may well be an id, so it counts as text.
    Overflow,
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<Raw>, Spanned<Raw>)>),
}

pub fn parse(source: &str) -> Result<Spanned<Raw>, serde_saphyr::Error> {
    let parse = || serde_saphyr::from_str_with_options(source, options());
    thread::scope(|scope| {
        match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, parse) {
            Ok(parser) => parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause)),
            Err(_) => parse(),
        }
    })
}

fn options() -> Options {
    let mut budget = Budget::default();
    budget.max_events = MAX_EVENTS;
    budget.max_nodes = MAX_EVENTS;
    budget.max_aliases = MAX_EVENTS;
    budget.max_anchors = MAX_EVENTS;
    budget.max_recorded_anchor_events = MAX_EVENTS;
    budget.max_depth = MAX_NESTING;
    budget.enforce_alias_anchor_ratio = false;
    let mut options = Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = MAX_EVENTS;
    options.duplicate_keys = DuplicateKeyPolicy::PassThrough;
    // The parser would put merged keys last, and their order is published.
    options.merge_keys = MergeKeyPolicy::AsOrdinary;
    options.non_finite_float_policy = NonFiniteFloatPolicy::PassThrough;
    options.leading_zero_numbers_as_strings = true;
    options.strict_booleans = true;
    options.with_snippet = false;
    options
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

macro_rules! visit {
    ($($method:ident($value:tt: $type:ty) => $raw:expr,)*) => {$(
        fn $method<E>(self, $value: $type) -> Result<Raw, E> {
            Ok($raw)
        }
    )*};
}

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, a list or a mapping")
    }

    visit! {
        visit_str(text: &str) => Raw::Text(text.into()),
        visit_bool(value: bool) => Raw::Value(value.into()),
        visit_i64(value: i64) => Raw::Value(value.into()),
        visit_u64(value: u64) => Raw::Value(value.into()),
        visit_f64(value: f64) => if value.is_finite() { Raw::Value(value.into()) } else { Raw::Overflow },
        visit_i128(_: i128) => Raw::Overflow,
        visit_u128(_: u128) => Raw::Overflow,
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::Map)
    }
}
