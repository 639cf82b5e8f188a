//! Which named types a schema defines once and refers to.

use std::collections::{BTreeMap, BTreeSet};

use super::{TYPE_BYTES, text_bytes};
use crate::{
    graph::Graph,
    types::{Kind, NamedTypes, Type},
};

/// Some clients follow references badly, so one is used only where it saves about this many bytes.
const MIN_SAVING: usize = 4096;

/// About how many bytes each named type takes when it is written out.
pub fn sizes(named: &NamedTypes) -> BTreeMap<String, usize> {
    let mut sizes = BTreeMap::new();
    for name in Graph::new(&named.by_name, Type::children).leaves_first() {
        let parts = named.by_name[name].walk().map(|ty| {
            let inlined = ty.name().filter(|name| !named.recursive.contains(*name));
            let own = inlined.and_then(|name| sizes.get(name).copied());
            own.unwrap_or_else(|| TYPE_BYTES + text_bytes(&ty.kind))
                .saturating_add(ty.description.as_ref().map_or(0, String::len))
        });
        sizes.insert(name.into(), parts.fold(0, usize::saturating_add));
    }
    sizes
}

/// The object types that `root` uses often enough, for their size, to be worth a reference.
pub fn repeated<'t>(root: &'t Type, named: &'t NamedTypes) -> BTreeSet<&'t str> {
    let (mut uses, mut pending) = (BTreeMap::<&str, usize>::new(), vec![root]);
    while let Some(ty) = pending.pop() {
        for name in ty.walk().filter_map(Type::name) {
            if *uses.entry(name).and_modify(|count| *count += 1).or_insert(1) == 1 {
                pending.push(&named.by_name[name]);
            }
        }
    }
    uses.retain(|name, count| {
        named.sizes[*name].saturating_mul(*count - 1) >= MIN_SAVING
            && matches!(named.resolve(&named.by_name[*name]), Kind::Object(_) | Kind::AnyOf(_))
    });
    uses.into_keys().collect()
}
