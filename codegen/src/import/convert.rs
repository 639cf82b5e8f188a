//! From a description's schemas to the catalog's types.

use std::collections::HashMap;

use jsonschema::Validator;

use super::{
    names, too_large,
    types::{JSON, Kind, Named, Type},
};
use crate::openapi::{
    Api, ChoiceKind, Error, Flaws, JsonType, Others, Place, Schema, SchemaId, Shape,
};

/// The most levels of a type that are written in one place.
const MAX_DEPTH: usize = 24;
/// Merging copies a parent's fields, so a small description could otherwise fill the memory.
const MAX_TYPES_IN_ONE: usize = 20_000;
/// More than a catalog could hold.
const MAX_TYPES: usize = 1_000_000;
const MAX_NAMED: usize = 20_000;
/// This much description counts as one type.
const BYTES_A_TYPE: usize = 128;

/// Which way a value travels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Request,
    /// Only the shape is kept, so that no real reply is refused.
    Reply,
}

pub struct Converter<'a> {
    pub api: &'a Api,
    pub direction: Direction,
    pub named: Vec<Named>,
    pub flaws: Flaws,
    /// Each pattern, compiled if the engine can run it.
    pub patterns: HashMap<&'a str, Option<Validator>>,
    positions: HashMap<(Vec<SchemaId>, Direction), usize>,
    /// Named types that have a position but no definition. A queue needs no stack for a long chain.
    undefined: Vec<(usize, Vec<SchemaId>, Direction)>,
    /// The schemas that are being written in place.
    open: Vec<Vec<SchemaId>>,
    spent: usize,
    allowance: usize,
}

impl<'a> Converter<'a> {
    pub fn new(api: &'a Api) -> Self {
        let (named, flaws, patterns, positions, undefined, open) = Default::default();
        let direction = Direction::Request;
        Self {
            api,
            direction,
            named,
            flaws,
            patterns,
            positions,
            undefined,
            open,
            spent: 0,
            allowance: 0,
        }
    }

    pub fn warn(&mut self, place: Place, message: impl AsRef<str>) {
        self.flaws.add(place, message.as_ref());
    }

    /// Starts on an input, an output or a named type.
    pub fn start(&mut self, direction: Direction) {
        self.direction = direction;
        self.allowance = self.spent + MAX_TYPES_IN_ONE;
    }

    /// Fails once there is too much for any catalog.
    pub fn check_total(&self) -> Result<(), Error> {
        if self.spent <= MAX_TYPES && self.named.len() <= MAX_NAMED {
            return Ok(());
        }
        Err(too_large(&format!("have over {MAX_TYPES} types, or over {MAX_NAMED} with names")))
    }

    /// Counts one step of work on `schemas`. Returns whether there was room for it.
    pub fn spend(&mut self, schemas: &[SchemaId]) -> bool {
        self.spent += 1;
        let has_room = self.spent < self.allowance && self.open.len() < MAX_DEPTH;
        if let (false, Some(first)) = (has_room, self.open.first().map_or(schemas, |it| it).first())
        {
            self.warn(
                self.api[*first].place,
                "this is too large to write out, so parts accept any value",
            );
        }
        has_room
    }

    /// Defines every named type that has been mentioned.
    pub fn define_named(&mut self) -> Result<(), Error> {
        while let Some((position, schemas, direction)) = self.undefined.pop() {
            self.start(direction);
            self.named[position].ty = Type { nullable: false, ..self.in_place(&schemas) };
            self.check_total()?;
        }
        Ok(())
    }

    /// The type of a value that must fit all of `schemas`.
    pub fn convert(&mut self, schemas: &[SchemaId]) -> Type {
        let core = self.core(schemas);
        let is_shared =
            matches!(core[..], [id] if self.api[id].name.is_some() && self.deserves_a_name(id));
        if !is_shared && !self.open.iter().any(|open| open == schemas) {
            return self.in_place(schemas);
        }
        let shape = self.api.shape(schemas);
        let inherited = self.api.shape(&core).description();
        let description = shape.description().filter(|it| Some(*it) != inherited);
        self.spent += 1 + description.map_or(0, str::len) / BYTES_A_TYPE;
        Type {
            kind: Kind::Named(self.position(core)),
            description: description.filter(|_| self.spent <= MAX_TYPES).map(String::from),
            nullable: self.is_nullable(&shape),
        }
    }

    /// `schemas`, seen through those that only describe or refer to others.
    fn core(&self, schemas: &[SchemaId]) -> Vec<SchemaId> {
        let (mut core, mut pending) = (Vec::new(), Vec::from_iter(schemas.iter().rev().copied()));
        for _ in 0..MAX_DEPTH * 4 {
            let Some(id) = pending.pop() else { return core };
            let schema = &self.api[id];
            let is_alias = schema.name.is_none() || schema.all_of.len() == 1;
            if is_alias
                && !constrains(schema)
                && (schema.types.is_empty() || !schema.all_of.is_empty())
            {
                pending.extend(schema.all_of.iter().rev());
            } else if !core.contains(&id) {
                core.push(id);
            }
        }
        schemas.into()
    }

    fn deserves_a_name(&self, id: SchemaId) -> bool {
        self.api.shape(&[id]).any(|part| {
            let restricts_text = part.values.len() > 1 || part.pattern.is_some();
            !part.properties.is_empty()
                || !part.choices.is_empty()
                || part.items.is_some()
                || matches!(part.others, Others::Allowed(_))
                || (restricts_text && self.direction == Direction::Request)
        })
    }

    fn position(&mut self, schemas: Vec<SchemaId>) -> usize {
        let key = (schemas, self.direction);
        if let Some(position) = self.positions.get(&key) {
            return *position;
        }
        let name = self.api.shape(&key.0).find(|part| part.name.as_deref()).unwrap_or("Value");
        let suffix = if self.direction == Direction::Reply { "Reply" } else { "" };
        self.named.push(Named { label: names::type_name(name) + suffix, ty: JSON.into() });
        self.undefined.push((self.named.len() - 1, key.0.clone(), self.direction));
        self.positions.insert(key, self.named.len() - 1);
        self.named.len() - 1
    }

    fn is_nullable(&self, shape: &Shape) -> bool {
        let is_stated = |shape: &Shape| shape.any(|part| part.nullable);
        let choices = shape.choices(self.api);
        let mut variants =
            choices.iter().filter(|it| it.kind != ChoiceKind::Subtypes).flat_map(|it| &it.variants);
        is_stated(shape)
            || (shape.values().is_empty() && variants.any(|id| is_stated(&self.api.shape(&[*id]))))
    }

    fn in_place(&mut self, schemas: &[SchemaId]) -> Type {
        let shape = self.api.shape(schemas);
        if !self.spend(schemas) {
            return JSON.into();
        }
        self.spent +=
            shape.description().map_or(0, str::len) / BYTES_A_TYPE + shape.values().len() / 8;
        self.open.push(schemas.into());
        let mut ty = self.merged(schemas, &shape);
        self.open.pop();
        if let Some(description) = shape.description() {
            let addition = ty.description.replace(description.into());
            addition.iter().filter(|it| !description.contains(*it)).for_each(|it| ty.note(it));
        }
        ty.nullable = ty.kind != JSON && (ty.nullable || self.is_nullable(&shape));
        ty
    }

    /// The type, with what must be added to its description.
    fn merged(&mut self, schemas: &[SchemaId], shape: &Shape<'a>) -> Type {
        let (types, choices) = (shape.types(), shape.choices(self.api));
        let has_fields = shape.any(|part| !part.properties.is_empty());
        let is_decided = has_fields || !shape.values().is_empty();
        match choices[..] {
            [_, _, ..] if !is_decided && self.is_object(schemas) => self.object(schemas),
            [.., choice] if !is_decided && choice.kind != ChoiceKind::Subtypes => {
                let variants =
                    choice.variants.iter().filter(|id| !self.api.shape(&[**id]).is_null());
                let variants = Vec::from_iter(variants.copied());
                let converted = variants.into_iter().map(|id| self.variant(schemas, id)).collect();
                any_of(converted)
            }
            _ => any_of(types.into_iter().map(|ty| self.of_type(ty, schemas, shape)).collect()),
        }
    }

    fn variant(&mut self, parent: &[SchemaId], id: SchemaId) -> Type {
        let own = self.api.shape(&[id]);
        let stands_alone = own.any(|part| !part.choices.is_empty() || !part.properties.is_empty())
            || own.any(|part| {
                part.items.is_some() || (!part.types.is_empty() && part.types != [JsonType::Array])
            });
        let mut ty = self.convert(&if stands_alone { vec![id] } else { [parent, &[id]].concat() });
        if !stands_alone {
            ty.description = own.description().map(String::from);
        }
        // A number's title is all that tells what it stands for.
        if let (Kind::Number { values, .. }, Some(title)) = (&ty.kind, &self.api[id].title)
            && values.len() == 1
        {
            ty.description.get_or_insert_with(|| title.clone());
        }
        ty
    }

    fn of_type(&mut self, ty: JsonType, schemas: &[SchemaId], shape: &Shape<'a>) -> Type {
        match ty {
            JsonType::Null => JSON.into(),
            JsonType::Boolean => Kind::Word("boolean").into(),
            JsonType::Integer | JsonType::Number => {
                self.number(shape, ty == JsonType::Integer).into()
            }
            JsonType::String => self.text(shape),
            JsonType::Object => self.object(schemas),
            JsonType::Array => {
                let item = self.convert(&shape.items());
                Kind::List(Box::new(item), self.range(shape.range(|part| part.count))).into()
            }
        }
    }
}

/// Whether a schema says more about a value than its type and what it refers to.
fn constrains(schema: &Schema) -> bool {
    !(schema.properties.is_empty()
        && schema.required.is_empty()
        && schema.values.is_empty()
        && schema.choices.is_empty()
        && schema.items.is_none()
        && schema.pattern.is_none()
        && schema.format.is_none()
        && schema.minimum.is_none()
        && schema.maximum.is_none()
        && [schema.length, schema.count] == [Default::default(); 2]
        && !matches!(schema.others, Others::Allowed(_)))
}

/// The simplest type that takes the values of all these. Enums become one, and keep their prose.
pub fn any_of(variants: Vec<Type>) -> Type {
    let nullable = variants.iter().any(|variant| variant.nullable);
    let mut distinct: Vec<Type> = Vec::new();
    let is_several = variants.len() > 1;
    let flat = variants.into_iter().flat_map(|variant| match variant {
        Type { kind: Kind::AnyOf(inner), description: None, .. } => inner,
        other => vec![Type { nullable: false, ..other }],
    });
    for mut variant in flat {
        let only_value = match &variant.kind {
            Kind::Enum(values) if values.len() == 1 => Some(format!("`{}`", values[0])),
            Kind::Number { values, .. } if values.len() == 1 => Some(values[0].to_string()),
            _ => None,
        };
        if let (Some(value), Some(text), true) = (only_value, &mut variant.description, is_several)
        {
            *text = format!("{value}: {text}");
        }
        match distinct.iter_mut().position(|known| absorb(&mut known.kind, &variant.kind)) {
            Some(at) => match (&mut distinct[at].description, variant.description) {
                (Some(known), Some(more)) if !known.contains(&more) => known.extend(["\n", &more]),
                (known @ None, more) => *known = more,
                _ => {}
            },
            None => distinct.push(variant),
        }
    }
    match distinct.len() {
        1 => Type { nullable, ..distinct.remove(0) },
        0 => JSON.into(),
        _ => Type { nullable, ..Kind::AnyOf(distinct).into() },
    }
}

/// Widens `known` to take `other`'s values too, if one type can say that.
fn absorb(known: &mut Kind, other: &Kind) -> bool {
    fn join<T: Clone + PartialEq>(values: &mut Vec<T>, more: &[T]) -> bool {
        let new = Vec::from_iter(more.iter().filter(|value| !values.contains(value)).cloned());
        values.extend(new);
        true
    }
    match (known, other) {
        (Kind::Enum(values), Kind::Enum(more)) => join(values, more),
        (Kind::Number { whole, values, .. }, Kind::Number { whole: also, values: more, .. })
            if !values.is_empty() && !more.is_empty() =>
        {
            *whole &= also;
            join(values, more)
        }
        (known, other) => known == other,
    }
}
