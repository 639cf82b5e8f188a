//! Objects, with the fields of their variants brought together.

use std::collections::{HashMap, HashSet};

use super::{
    convert::{Converter, Direction, any_of},
    types::{Field, JSON, Kind, Object, Type},
};
use crate::{
    lower::MAX_LISTED,
    openapi::{Choice, ChoiceKind, JsonType, Others, SchemaId},
};

/// How many levels of choices within choices are brought together.
const MAX_NESTING: usize = 4;

/// An object's members, before their types are converted.
#[derive(Default)]
pub struct Members<'a> {
    /// Each member's alternatives, each being the schemas that a value must fit.
    pub all: Vec<(&'a str, Vec<Vec<SchemaId>>)>,
    pub required: HashSet<&'a str>,
    pub others: Option<SchemaId>,
    /// Sets of members, of which one must be given, and whether only one may be.
    sets: Option<(Vec<Vec<&'a str>>, bool)>,
}

impl<'a> Converter<'a> {
    /// Whether an object with members of its own fits these schemas.
    pub fn is_object(&self, schemas: &[SchemaId]) -> bool {
        !self.api.shape(schemas).types().iter().any(|ty| *ty != JsonType::Object)
            && self.has_members(schemas, MAX_NESTING, &mut HashSet::new())
    }

    fn has_members(
        &self,
        schemas: &[SchemaId],
        levels: usize,
        seen: &mut HashSet<SchemaId>,
    ) -> bool {
        let shape = self.api.shape(schemas);
        let choices = shape.choices(self.api);
        let mut variants = choices.iter().flat_map(|choice| &choice.variants);
        shape.any(|part| !part.properties.is_empty())
            || (levels > 0
                && variants
                    .any(|id| seen.insert(*id) && self.has_members(&[*id], levels - 1, seen)))
    }

    pub fn object(&mut self, schemas: &[SchemaId]) -> Type {
        let mut members = self.members(schemas);
        let is_closed = self.api.shape(schemas).others() == Others::Refused;
        let is_map = members.all.is_empty() && !is_closed;
        // The type language has no way to write these names.
        let count = members.all.len();
        members.all.retain(|(name, _)| !name.is_empty() && !name.ends_with('?'));
        let others = match members.others {
            Some(id) => Some(self.convert(&[id])),
            None => (is_map || members.all.len() < count).then(|| JSON.into()),
        };
        match others.map(Box::new) {
            Some(values) if members.all.is_empty() => Kind::Map(values).into(),
            others => {
                let fields = self.fields(&members);
                let (exactly_one, description) = members.rule(&fields);
                Type { description, ..Kind::Object(Object { fields, others, exactly_one }).into() }
            }
        }
    }

    /// The fields that travel in the present direction.
    pub fn fields(&mut self, members: &Members) -> Vec<Field> {
        let mut fields = Vec::new();
        for (name, alternatives) in &members.all {
            let is_left_out = |schemas: &Vec<SchemaId>| {
                self.api.shape(schemas).any(|part| match self.direction {
                    Direction::Request => part.read_only,
                    Direction::Reply => part.write_only,
                })
            };
            if !alternatives.iter().all(is_left_out) {
                let required =
                    members.required.contains(name) && self.direction == Direction::Request;
                fields.push(self.field(name, alternatives, required));
            }
        }
        fields
    }

    pub fn field(&mut self, name: &str, alternatives: &[Vec<SchemaId>], required: bool) -> Field {
        let ty = any_of(alternatives.iter().map(|schemas| self.convert(schemas)).collect());
        // A default would make a required field optional.
        let default = match alternatives {
            [schemas] if !required && self.direction == Direction::Request => {
                let stated =
                    self.api.shape(schemas).find(|part| Some((part.default.as_ref()?, part.place)));
                stated
                    .filter(|(value, _)| !value.is_null())
                    .map(|(value, place)| (value.clone(), place))
            }
            _ => None,
        };
        Field { name: name.into(), ty, required, default }
    }

    /// An object's own members and those of its variants, which are required only if all need them.
    pub fn members(&mut self, schemas: &[SchemaId]) -> Members<'a> {
        let mut members = self.members_within(schemas, MAX_NESTING);
        let mut declared: HashSet<&str> = members.all.iter().map(|(name, _)| *name).collect();
        let shape = self.api.shape(schemas);
        let variants = shape.choices(self.api).into_iter().flat_map(|choice| &choice.variants);
        let mut needed = Vec::from_iter(shape.required());
        variants.for_each(|id| needed.extend(self.api.shape(&[*id]).required()));
        let undeclared = needed.into_iter().filter(|name| declared.insert(name));
        members.all.extend(undeclared.map(|name| (name, vec![Vec::new()])));
        members
    }

    fn members_within(&mut self, schemas: &[SchemaId], levels: usize) -> Members<'a> {
        let shape = self.api.shape(schemas);
        let mut members = Members {
            all: shape.properties().into_iter().map(|(name, all)| (name, vec![all])).collect(),
            required: shape.required().collect(),
            others: if let Others::Allowed(id) = shape.others() { Some(id) } else { None },
            sets: None,
        };
        if levels > 0 && self.spend(schemas) {
            for choice in shape.choices(self.api) {
                self.add_variants(&mut members, choice, levels);
            }
        }
        members
    }

    fn add_variants(&mut self, members: &mut Members<'a>, choice: &Choice, levels: usize) {
        let api = self.api;
        let variants = choice.variants.iter().filter(|id| {
            let shape = api.shape(&[**id]);
            !shape.is_null()
                && (shape.types().is_empty() || shape.types().contains(&JsonType::Object))
        });
        let variants = Vec::from_iter(variants.map(|id| self.members_within(&[*id], levels - 1)));
        // What the object itself says of a member holds for every variant, so it is enough.
        let is_typed = |schemas: &Vec<SchemaId>| {
            api.shape(schemas).any(|it| !it.types.is_empty() || !it.choices.is_empty())
        };
        let settled = Vec::from_iter(members.all.iter().map(|(_, all)| all.iter().any(is_typed)));
        let mut positions: HashMap<&str, usize> =
            members.all.iter().map(|(name, _)| *name).zip(0..).collect();
        for (name, alternatives) in variants.iter().flat_map(|variant| &variant.all) {
            let position = *positions.entry(name).or_insert(members.all.len());
            if position == members.all.len() {
                members.all.push((name, Vec::new()));
            }
            let known = &mut members.all[position].1;
            if settled.get(position) != Some(&true) {
                known.extend(
                    alternatives
                        .iter()
                        .filter(|it| !known.contains(it))
                        .cloned()
                        .collect::<Vec<_>>(),
                );
                if known.iter().any(is_typed) && position < settled.len() {
                    known.retain(is_typed);
                }
            }
        }
        members.others = members.others.or(variants.iter().find_map(|variant| variant.others));
        let (Some(first), false) = (variants.first(), choice.kind == ChoiceKind::Subtypes) else {
            return;
        };
        let is_common =
            |name: &&str| variants.iter().all(|variant| variant.required.contains(name));
        members.required.extend(first.required.iter().copied().filter(is_common));

        let sets = Vec::from_iter(variants.iter().map(|variant| {
            let own = variant.required.difference(&members.required).copied();
            let mut own = Vec::from_iter(own);
            own.sort_by_key(|name| (positions.get(name).map_or(usize::MAX, |at| *at), *name));
            own
        }));
        let is_exclusive = choice.kind == ChoiceKind::One
            && sets.iter().enumerate().all(|(own, set)| {
                let others = variants.iter().enumerate().filter(|(other, _)| *other != own);
                let mut theirs = others.flat_map(|(_, other)| {
                    other.all.iter().map(|(name, _)| name).chain(&other.required)
                });
                set.len() == 1 && !theirs.any(|name| *name == set[0])
            });
        if sets.len() > 1 && sets.iter().all(|set| !set.is_empty()) {
            members.sets = Some((sets, is_exclusive));
        }
    }
}

impl Members<'_> {
    /// The rule that the variants leave: an `exactly_one` group if it is that, or else a sentence.
    pub fn rule(&self, fields: &[Field]) -> (Vec<String>, Option<String>) {
        const MAX_SETS: usize = 8;
        let Some((sets, is_exclusive)) = &self.sets else { return (Vec::new(), None) };
        let field = |name: &&str| fields.iter().find(|field| field.name == *name);
        let can_be_grouped = |name| field(name).is_some_and(|it| !it.ty.nullable && !it.required);
        if *is_exclusive && sets.len() <= MAX_LISTED && sets.iter().flatten().all(can_be_grouped) {
            return (sets.iter().flatten().map(|name| name.to_string()).collect(), None);
        }
        let mut phrases = Vec::new();
        for phrase in sets.iter().map(|set| format!("`{}`", set.join("` and `"))) {
            phrases.extend((!phrases.contains(&phrase)).then_some(phrase));
        }
        let is_useful =
            phrases.len() <= MAX_SETS && sets.iter().flatten().all(|it| field(it).is_some());
        (Vec::new(), is_useful.then(|| format!("Give {}.", phrases.join(", or "))))
    }
}
