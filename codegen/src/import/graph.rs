//! Keeping types that refer to each other within what a catalog allows.

use std::collections::HashSet;

use super::types::{JSON, Kind, Named, Object, Type};

/// A little under the compiler's limits, which also count a map's keys.
pub const MAX_TYPES: usize = 10_000;
const MAX_DEPTH: usize = 30;
/// The most named types that are followed from one.
const MAX_REACH: usize = 2000;

/// Cuts the cycles that a catalog refuses: those that pass through no object, where the way back
/// becomes `json`, and those of required fields, where it becomes optional.
pub fn cut_endless_cycles(named: &mut [Named]) {
    cut_back_edges(named, |ty, is_open| outside_objects(ty, is_open));
    cut_back_edges(named, |ty, is_open| _ = always_present(ty, is_open));
}

fn outside_objects(ty: &mut Type, is_open: &mut dyn FnMut(usize) -> bool) {
    match ty.kind {
        Kind::Named(position) if is_open(position) => ty.kind = JSON,
        Kind::Object(_) => {}
        _ => ty.children_mut().into_iter().for_each(|child| outside_objects(child, is_open)),
    }
}

/// Returns whether `ty` itself leads back, which only the field that holds it can undo.
fn always_present(ty: &mut Type, is_open: &mut dyn FnMut(usize) -> bool) -> bool {
    match &mut ty.kind {
        Kind::Named(position) => is_open(*position),
        Kind::Object(Object { fields, .. }) => {
            for field in fields.iter_mut().filter(|field| field.required && !field.ty.nullable) {
                field.required = !always_present(&mut field.ty, is_open);
            }
            false
        }
        _ => false,
    }
}

/// Walks depth first. `follow` asks of each edge whether it leads back, and cuts it if so.
fn cut_back_edges(named: &mut [Named], follow: fn(&mut Type, &mut dyn FnMut(usize) -> bool)) {
    let (mut seen, mut open) = (vec![false; named.len()], vec![false; named.len()]);
    let mut pending = Vec::from_iter((0..named.len()).rev().map(|position| (position, false)));
    while let Some((position, is_done)) = pending.pop() {
        if is_done {
            open[position] = false;
        } else if !std::mem::replace(&mut seen[position], true) {
            open[position] = true;
            pending.push((position, true));
            follow(&mut named[position].ty, &mut |next| {
                pending.push((next, false));
                open[next]
            });
        }
    }
}

/// How the named types refer to each other.
pub struct Graph<'a> {
    named: &'a [Named],
    edges: Vec<Vec<usize>>,
    is_recursive: Vec<bool>,
}

impl<'a> Graph<'a> {
    pub fn new(named: &'a [Named]) -> Self {
        let edges = named.iter().map(|it| it.ty.references().collect()).collect();
        let mut graph = Self { named, edges, is_recursive: Vec::new() };
        graph.is_recursive = Vec::from_iter(
            (0..named.len()).map(|at| graph.reach(graph.edges[at].iter().copied()).contains(&at)),
        );
        graph
    }

    /// These named types and all that they refer to, nearest first.
    pub fn reach(&self, start: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut seen = vec![false; self.named.len()];
        let mut is_new = |position: &usize| !std::mem::replace(&mut seen[*position], true);
        let mut found = Vec::from_iter(start.filter(&mut is_new));
        for next in 0..MAX_REACH {
            let Some(&position) = found.get(next) else { break };
            found.extend(self.edges[position].iter().copied().filter(&mut is_new));
        }
        found
    }

    /// How many types `ty` has once written out, or `None` if that is over a limit.
    pub fn size(&self, ty: &Type) -> Option<usize> {
        if self.reach(ty.references()).len() >= MAX_REACH {
            return None;
        }
        let (mut pending, mut defined) = (vec![(ty, 0)], HashSet::new());
        for count in 0..MAX_TYPES {
            let Some((ty, depth)) = pending.pop() else { return Some(count) };
            match ty.kind {
                _ if depth > MAX_DEPTH => return None,
                Kind::Named(at) if !self.is_recursive[at] => {
                    pending.push((&self.named[at].ty, depth))
                }
                Kind::Named(at) => {
                    pending.extend(defined.insert(at).then(|| (&self.named[at].ty, 1)))
                }
                _ => pending.extend(ty.children().into_iter().map(|child| (child, depth + 1))),
            }
        }
        None
    }

    /// The object `ty` written out to as many levels as `most` types allow, with `json` below.
    pub fn pruned(&self, ty: &Type, most: usize) -> Type {
        let deeper = (1..MAX_DEPTH / 2).map_while(|levels| self.cut(ty, levels, &mut { most }));
        deeper.last().or_else(|| self.cut(ty, 1, &mut { usize::MAX })).unwrap_or(JSON.into())
    }

    fn cut(&self, ty: &Type, levels: usize, budget: &mut usize) -> Option<Type> {
        *budget = budget.checked_sub(1)?;
        let mut ty = ty.clone();
        while let Kind::Named(position) = ty.kind {
            let target = &self.named[position].ty;
            ty.kind = target.kind.clone();
            ty.description = ty.description.or_else(|| target.description.clone());
        }
        if levels == 0 && !ty.children().is_empty() {
            ty.kind = JSON;
        }
        for child in ty.children_mut() {
            *child = self.cut(child, levels - 1, budget)?;
        }
        Some(ty)
    }
}
