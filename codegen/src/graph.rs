//! Cycles and order among named types, in time proportional to their size.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::types::Type;

/// Which named types each one refers to.
pub struct Graph<'t> {
    names: Vec<&'t str>,
    edges: Vec<Vec<usize>>,
}

impl<'t> Graph<'t> {
    /// Counts only the references that are reached by taking `step` repeatedly.
    pub fn new(types: &'t BTreeMap<String, Type>, step: impl Fn(&Type) -> Vec<&Type>) -> Self {
        let names = Vec::from_iter(types.keys().map(String::as_str));
        let positions: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let edges = types.values().map(|ty| {
            let (mut pending, mut found) = (vec![ty], Vec::new());
            while let Some(ty) = pending.pop() {
                found.extend(ty.name().map(|name| positions[name]));
                pending.extend(step(ty));
            }
            found
        });
        Self { edges: edges.collect(), names }
    }

    /// Every name, each after those that it refers to, except within a cycle.
    pub fn leaves_first(&self) -> impl Iterator<Item = &'t str> {
        self.order().into_iter().map(|node| self.names[node])
    }

    /// The names that are reached again from themselves.
    pub fn cyclic(&self) -> BTreeSet<String> {
        self.cycles().into_iter().flatten().map(String::from).collect()
    }

    /// Each set of names that reach one another, by Kosaraju's algorithm.
    pub fn cycles(&self) -> Vec<Vec<&'t str>> {
        let mut reversed = vec![Vec::new(); self.names.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|to| reversed[*to].push(from));
        }
        let (mut seen, mut cycles) = (vec![false; self.names.len()], Vec::new());
        for start in self.order().into_iter().rev() {
            let component = finished(&reversed, start, &mut seen);
            if component.len() > 1 || (component == [start] && self.edges[start].contains(&start)) {
                cycles.push(component.into_iter().map(|node| self.names[node]).collect());
            }
        }
        cycles
    }

    fn order(&self) -> Vec<usize> {
        let mut seen = vec![false; self.names.len()];
        (0..self.names.len()).flat_map(|start| finished(&self.edges, start, &mut seen)).collect()
    }
}

/// The unseen nodes that `start` reaches, in the order in which a depth-first search leaves them.
fn finished(edges: &[Vec<usize>], start: usize, seen: &mut [bool]) -> Vec<usize> {
    let mut enter = |node: usize| {
        (!std::mem::replace(&mut seen[node], true)).then(|| (node, edges[node].iter()))
    };
    let (mut path, mut order) = (Vec::from_iter(enter(start)), Vec::new());
    while let Some((node, rest)) = path.last_mut() {
        match rest.next() {
            Some(next) => path.extend(enter(*next)),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
