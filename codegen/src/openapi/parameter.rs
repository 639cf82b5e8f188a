//! Parameters, and how their values are written.

use std::collections::HashMap;

use super::{Encoding, Location, Node, Parameter, Reader, Style};

impl Reader<'_, '_> {
    /// The path's parameters and the operation's, which replace those of the same name.
    pub(super) fn declared_parameters(&mut self, item: &Node, operation: &Node) -> Vec<Node> {
        let (mut declared, mut positions) = (Vec::new(), HashMap::new());
        for written in item.items("parameters").iter().chain(operation.items("parameters")) {
            let Some(node) = self.files.mapping(written, "parameter").filter(|it| self.afford(it))
            else {
                continue;
            };
            let (location, name) = match (node.text("in"), node.text("name").map(str::trim)) {
                (Some("body"), _) => ("body", String::new()),
                (Some("header"), Some(name)) if !name.is_empty() => ("header", name.to_lowercase()),
                (Some(location), Some(name)) if !name.is_empty() => (location, name.into()),
                _ => {
                    self.files
                        .warn(&node, "this parameter lacks `name` or `in`, so it is left out");
                    continue;
                }
            };
            match *positions.entry((location.to_owned(), name)).or_insert(declared.len()) {
                position if position < declared.len() => declared[position] = node,
                _ => declared.push(node),
            }
        }
        declared
    }

    /// A parameter that is not part of the body.
    pub(super) fn parameter(&mut self, node: &Node) -> Option<Parameter> {
        let location = match node.text("in")? {
            "body" | "formData" => return None,
            word => location(word).or_else(|| {
                self.files.warn(node, format!("`in: {word}` is no place, so this is left out"));
                None
            })?,
        };
        let content = node.entries("content").first();
        let schema = content.map_or(node.get("schema"), |(_, content)| content.get("schema"));
        let encoding = match content {
            Some((media_type, _)) if media_type.contains("json") => {
                Encoding { style: Style::Json, explode: false }
            }
            _ => self.encoding(node, location),
        };
        let spans_segments = ["allowReserved", "x-multi-segment", "x-ms-skip-url-encoding"];
        Some(Parameter {
            name: node.text("name")?.trim().into(),
            location,
            description: self.prose(node, "description"),
            required: location == Location::Path
                || node.flag("required")
                || schema.is_some_and(|schema| schema.flag("required")),
            // Swagger's parameters hold their schema's keywords themselves.
            schema: self.schema(schema.unwrap_or(node)),
            encoding,
            has_slashes: location == Location::Path
                && spans_segments.iter().any(|it| node.flag(it)),
            place: node.place,
        })
    }

    /// The encoding of a parameter, or of a form's member, which is written as a query's is.
    pub(super) fn encoding(&mut self, node: &Node, location: Location) -> Encoding {
        let usual = match location {
            Location::Path | Location::Header => Style::Simple,
            Location::Query | Location::Cookie => Style::Form,
        };
        let word = node.text("style").or(node.text("collectionFormat"));
        let word = word.or(self.is_swagger.then_some("csv"));
        let style = match word {
            None | Some("form" | "simple" | "csv" | "multi") => usual,
            Some("label") if location == Location::Path => Style::Label,
            Some("matrix") if location == Location::Path => Style::Matrix,
            Some("spaceDelimited" | "ssv") => Style::Space,
            Some("pipeDelimited" | "pipes") => Style::Pipe,
            Some("tsv") => Style::Tab,
            Some("deepObject") if usual == Style::Form => Style::Deep,
            Some(other) => {
                self.files.warn(node, format!("`{other}` is no style here, so it is ignored"));
                usual
            }
        };
        let explode = node.get("explode").and_then(Node::as_bool);
        Encoding { style, explode: explode.unwrap_or(style == Style::Form && word != Some("csv")) }
    }
}

pub fn location(word: &str) -> Option<Location> {
    match &*word.to_ascii_lowercase() {
        "path" => Some(Location::Path),
        "query" => Some(Location::Query),
        "header" => Some(Location::Header),
        "cookie" => Some(Location::Cookie),
        _ => None,
    }
}
