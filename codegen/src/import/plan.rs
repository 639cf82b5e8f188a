//! The tools, types and upstreams that some operations come to.

use std::collections::HashMap;

use super::{
    convert::Converter,
    defaults,
    graph::{self, Graph},
    names::{self, Taken},
    tool::Tool,
    types::{Named, Syntax},
    upstream::{Upstream, Upstreams},
};
use crate::{
    ident::PORTABLE_LENGTH,
    openapi::{Api, Error, Operation, Warning},
};

/// The most types that all tools may have together once written out, which keeps a catalog within
/// the compiler's limit on its schemas.
const MAX_TOTAL_TYPES: usize = 250_000;

pub struct Plan<'a> {
    pub products: Vec<Product<'a>>,
    pub named: Vec<Named>,
    /// Each named type's fingerprint, which covers the types that it refers to.
    pub fingerprints: Vec<String>,
    pub upstreams: Vec<Upstream>,
    pub warnings: Vec<Warning>,
    /// How many operations no binding can send.
    pub skipped: usize,
}

/// The tools that share a tag and an upstream.
pub struct Product<'a> {
    /// What its tools' names start with.
    pub prefix: String,
    /// Its position in [`Plan::upstreams`].
    pub upstream: usize,
    /// Each tool, and its fingerprint.
    pub tools: Vec<(Tool<'a>, String)>,
}

impl<'a> Plan<'a> {
    pub fn new(
        api: &'a Api,
        operations: &[&'a Operation],
        name: &str,
        with_outputs: bool,
    ) -> Result<Self, Error> {
        let (mut cx, mut upstreams) = (Converter::new(api), Upstreams::new(api, name));
        let mut tools = Vec::new();
        for operation in operations {
            match Tool::new(&mut cx, operation, with_outputs) {
                Ok(tool) => tools.push((tool, upstreams.of(&mut cx, operation))),
                Err(why) => {
                    cx.warn(operation.place, format!("{} is left out: {why}", operation.route()))
                }
            }
            cx.check_total()?;
        }
        cx.define_named()?;
        let mut named = std::mem::take(&mut cx.named);
        graph::cut_endless_cycles(&mut named);
        settle_defaults(&mut cx, &mut named, tools.iter_mut().map(|(tool, _)| tool));

        let graph = Graph::new(&named);
        let labels = Vec::from_iter(named.iter().map(|it| it.label.clone()));
        let syntax = Syntax(&labels);
        let own = Vec::from_iter(
            named.iter().map(|it| hash(HASH_START, syntax.short(&it.ty).flow().as_bytes())),
        );
        let fingerprint = |text: String, references: &mut dyn Iterator<Item = usize>| {
            let reached = graph.reach(references).into_iter();
            let start = hash(HASH_START, text.as_bytes());
            let whole = reached.fold(start, |state, at| hash(state, &own[at].to_le_bytes()));
            format!("{:08x}", whole >> 32)
        };
        let fingerprints = Vec::from_iter(
            (0..named.len()).map(|at| fingerprint(labels[at].clone(), &mut [at].into_iter())),
        );

        let most = most_types_each(&graph, tools.iter().map(|(tool, _)| tool));
        let (skipped, mut products, mut positions) =
            (operations.len() - tools.len(), Vec::new(), HashMap::new());
        for (mut tool, upstream) in tools {
            let print = fingerprint(
                tool.to_yaml(syntax, "").flow(),
                &mut tool.types().flat_map(|ty| ty.references()),
            );
            let is_too_large = |ty| graph.size(ty).is_none_or(|size| size > most);
            let (input, output) =
                (is_too_large(&tool.input), tool.output.as_ref().is_some_and(is_too_large));
            if input {
                cx.warn(
                    tool.operation.place,
                    "this input is too large, so its deepest parts accept any value",
                );
                tool.input = graph.pruned(&tool.input, most.min(1000));
            }
            if output {
                cx.warn(tool.operation.place, "this output is too large, so it has no schema");
                tool.output = None;
            }
            let prefix = names::product(tool.operation);
            let position = *positions.entry((prefix.clone(), upstream)).or_insert(products.len());
            if position == products.len() {
                products.push(Product { prefix, upstream, tools: Vec::new() });
            }
            products[position].tools.push((tool, print));
        }
        let warnings = api.warnings_with(&cx.flaws);
        Ok(Self { products, named, fingerprints, upstreams: upstreams.all, warnings, skipped })
    }

    /// Each upstream's anchor, with a fingerprint of its address and credentials.
    pub fn upstream_fingerprints(&self) -> impl Iterator<Item = (String, String)> {
        self.upstreams.iter().map(|upstream| {
            let mut text = String::new();
            upstream.yaml.write_entry("upstream", 0, &mut text);
            (upstream.anchor.clone(), format!("{:08x}", hash(HASH_START, text.as_bytes()) >> 32))
        })
    }

    /// The named types that these tools need, apart from those that `is_there`, in the order of use.
    pub fn types_of<'t>(
        &self,
        tools: impl Iterator<Item = &'t Tool<'t>>,
        is_there: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut pending =
            Vec::from_iter(tools.flat_map(Tool::types).flat_map(|ty| ty.references()));
        pending.reverse();
        let (mut needed, mut seen) = (Vec::new(), vec![false; self.named.len()]);
        while let Some(position) = pending.pop() {
            if !std::mem::replace(&mut seen[position], true) && !is_there(position) {
                needed.push(position);
                pending.extend(self.named[position].ty.references());
            }
        }
        needed
    }
}

/// Takes a key for `tool` whose full name, after `prefix`, is not among `taken`.
pub fn tool_key(tool: &Tool, prefix: &str, server: &str, taken: &mut Taken) -> String {
    let room = PORTABLE_LENGTH.saturating_sub(server.len() + prefix.len());
    let keys = names::tool(tool.operation, prefix.trim_end_matches('_'), room);
    let names = Vec::from_iter(keys.iter().map(|key| format!("{prefix}{key}")));
    taken.first_of(&names, "_").split_off(prefix.len())
}

fn settle_defaults<'t, 'a: 't>(
    cx: &mut Converter,
    named: &mut [Named],
    tools: impl Iterator<Item = &'t mut Tool<'a>>,
) {
    let mut misfits =
        Vec::from_iter(tools.flat_map(|tool| defaults::settle(&mut tool.input, named)));
    for position in 0..named.len() {
        let mut ty = named[position].ty.clone();
        misfits.extend(defaults::settle(&mut ty, named));
        named[position].ty = ty;
    }
    for place in misfits {
        cx.warn(place, "this default does not fit its type, so it is left out");
    }
}

/// The largest size for one input or output that keeps all of them within the total.
fn most_types_each<'t>(graph: &Graph, tools: impl Iterator<Item = &'t Tool<'t>>) -> usize {
    let sizes = Vec::from_iter(
        tools.flat_map(Tool::types).map(|ty| graph.size(ty).unwrap_or(graph::MAX_TYPES)),
    );
    let fits =
        |most: &usize| sizes.iter().map(|size| size.min(most)).sum::<usize>() <= MAX_TOTAL_TYPES;
    [graph::MAX_TYPES, 3000, 1000, 300].into_iter().find(fits).unwrap_or(100)
}

const HASH_START: u64 = 0xcbf2_9ce4_8422_2325;

/// FNV-1a: a fingerprint is saved, so it must never change with the toolchain.
fn hash(state: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(state, |state, byte| (state ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3))
}
