//! A JSON Schema as a table, with a row for each field at any depth.

use std::{
    collections::{HashMap, hash_map::Entry},
    ptr,
};

use serde::Serialize;
use serde_json::Value;

use super::{constraints, shape::Shape};
use crate::{markdown, schema::MAX_DEPTH};

#[derive(Serialize)]
pub struct Table {
    /// Markdown about the value as a whole.
    summary: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// Markdown: dotted, with `[]` for a list's items and `*` for a map's values.
    path: String,
    r#type: String,
    /// Markdown: the description, then the constraints.
    details: String,
}

/// What a value is to the one that holds it.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Whole,
    Required,
    Optional,
    /// An item of a list, or a value of a map.
    Element,
    /// One of several forms, counted from 1.
    Alternative(usize),
}

impl Table {
    pub fn of(schema: &Value) -> Self {
        let mut walk = Walk::default();
        walk.visit(&Shape::root(schema), "", Role::Whole, 0);
        let mut rows = walk.rows;
        // That the whole is an object goes without saying.
        let summary =
            if rows[0].r#type == "object" { rows.remove(0).details } else { String::new() };
        Self { summary, rows }
    }
}

#[derive(Default)]
struct Walk {
    rows: Vec<Row>,
    /// Where each nested schema was written out. Doing that once ends cycles, and keeps
    /// references that fan out from multiplying the rows.
    expanded: HashMap<Vec<*const Value>, String>,
}

impl Walk {
    fn visit(&mut self, shape: &Shape, path: &str, role: Role, depth: usize) {
        let mut details = Vec::from_iter(shape.text("description").map(markdown::escape));
        details.extend(constraints::of(shape));

        let mut children = children(shape, path);
        if !children.is_empty()
            && let Some(note) = self.reason_to_stop(&children, path, depth)
        {
            details.push(note);
            children.clear();
        }

        let name = type_name(shape);
        let parent_says_it_all =
            role == Role::Element && details.is_empty() && name == brief_type_name(shape);
        if !parent_says_it_all {
            let r#type = match role {
                Role::Whole | Role::Element => name,
                Role::Required => format!("{name}, required"),
                Role::Optional => format!("{name}, optional"),
                Role::Alternative(number) => format!("form {number}: {name}"),
            };
            self.rows.push(Row { path: place(path), r#type, details: details.join(" ") });
        }
        for Child { schema, path, role } in children {
            self.visit(&shape.at(schema), &path, role, depth + 1);
        }
    }

    fn reason_to_stop(&mut self, children: &[Child], path: &str, depth: usize) -> Option<String> {
        if depth >= MAX_DEPTH {
            return Some("Its schema has the deeper fields.".into());
        }
        let identity = children.iter().map(|child| ptr::from_ref(child.schema)).collect();
        match self.expanded.entry(identity) {
            Entry::Occupied(first) => Some(format!("Shaped like {}.", first.get())),
            Entry::Vacant(entry) => {
                entry.insert(place(path));
                None
            }
        }
    }
}

struct Child<'s> {
    schema: &'s Value,
    path: String,
    role: Role,
}

fn children<'s>(shape: &Shape<'s>, path: &str) -> Vec<Child<'s>> {
    let member = |name: &str| if path.is_empty() { name.into() } else { format!("{path}.{name}") };
    let required = shape.required();
    let properties = shape.properties().map(|(name, schema)| {
        let role = if required.contains(name.as_str()) { Role::Required } else { Role::Optional };
        Child { schema, path: member(name), role }
    });
    let element = |schema, path| Child { schema, path, role: Role::Element };
    let items = shape.items().map(|schema| element(schema, format!("{path}[]")));
    let values = shape.values().map(|schema| element(schema, member("*")));
    let alternatives = shape.alternatives.iter().zip(1..).map(|(schema, number)| Child {
        schema,
        path: path.into(),
        role: Role::Alternative(number),
    });
    properties.chain(items).chain(values).chain(alternatives).collect()
}

fn place(path: &str) -> String {
    if path.is_empty() { "the whole value".into() } else { constraints::literal(&path.into()) }
}

/// `array of string (uuid)`: a type with that of its elements.
fn type_name(shape: &Shape) -> String {
    let of = |element| brief_type_name(&shape.at(element));
    let name = match (&shape.types()[..], shape.items(), shape.values()) {
        (["array"], Some(items), _) => format!("array of {}", of(items)),
        (["object"], _, Some(values)) if shape.properties().next().is_none() => {
            format!("map of {}", of(values))
        }
        _ => return brief_type_name(shape),
    };
    if shape.is_nullable() { name + ", or null" } else { name }
}

fn brief_type_name(shape: &Shape) -> String {
    let mut name = match &shape.types()[..] {
        [] if shape.alternatives.is_empty() => "any".into(),
        [] => format!("one of {} forms", shape.alternatives.len()),
        types => types.join(" or "),
    };
    if let Some(format) = shape.text("format") {
        name += &format!(" ({format})");
    }
    if shape.is_nullable() { name + " or null" } else { name }
}
