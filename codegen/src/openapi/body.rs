//! The bodies of requests and responses.

use super::{Body, Content, JsonType, Location, Node, Reader, Response, Schema, SchemaId};

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
/// Each response gets a copy of Swagger's list.
const MAX_MEDIA_TYPES: usize = 64;

impl Reader<'_, '_> {
    pub(super) fn request_body(&mut self, operation: &Node) -> Option<Body> {
        let written = operation.get("requestBody").filter(|it| !it.is_null())?;
        let Some(node) =
            self.files.mapping(written, "body's description").filter(|it| self.afford(it))
        else {
            let content = vec![content(JSON, None)];
            return Some(Body { description: None, required: None, content, place: written.place });
        };
        let content = self.contents(&node);
        (!content.is_empty()).then(|| self.body(&node, content))
    }

    /// The body that Swagger's `body` or `formData` parameters describe.
    pub(super) fn swagger_body(&mut self, operation: &Node, parameters: &[Node]) -> Option<Body> {
        let consumes = self.media_types(operation, "consumes");
        let located = |word| parameters.iter().filter(move |it| it.text("in") == Some(word));
        if let Some(node) = located("body").next() {
            let schema = Some(self.schema(node.get("schema").unwrap_or(node)));
            return Some(self.body(node, consumes.iter().map(|it| content(it, schema)).collect()));
        }
        let place = located("formData").next()?.place;
        let mut form = Schema { types: vec![JsonType::Object], place, ..Schema::default() };
        let mut encodings = Vec::new();
        for (name, node) in located("formData").filter_map(|it| Some((it.text("name")?, it))) {
            form.properties.push((name.into(), self.schema(node)));
            form.required.extend(node.flag("required").then(|| name.into()));
            encodings.push((name.into(), self.encoding(node, Location::Query)));
        }
        let takes = |media_type| consumes.iter().any(|it| it.starts_with(media_type));
        let has_file = located("formData").any(|node| {
            [Some(node), node.get("items")]
                .iter()
                .flatten()
                .any(|it| it.text("type") == Some("file"))
        });
        let media_type =
            if has_file || (takes(MULTIPART) && !takes(FORM)) { MULTIPART } else { FORM };
        let required = Some(!form.required.is_empty());
        let form = Content { encodings, ..content(media_type, Some(self.schemas.add(form))) };
        Some(Body { description: None, required, content: vec![form], place })
    }

    fn body(&mut self, node: &Node, content: Vec<Content>) -> Body {
        let required = node.get("required").and_then(Node::as_bool);
        Body { description: self.prose(node, "description"), required, content, place: node.place }
    }

    pub(super) fn responses(&mut self, operation: &Node) -> Vec<Response> {
        let produces = self.media_types(operation, "produces");
        let written = operation.entries("responses").iter();
        let written = written.filter(|(status, node)| !status.starts_with("x-") && !node.is_null());
        Vec::from_iter(written.filter_map(|(status, node)| {
            let node = self.files.mapping(node, "response").filter(|it| self.afford(it))?;
            let schema = node.get("schema").map(|schema| self.schema(schema));
            let examples = node.get("examples");
            let content = match schema.is_some() || examples.is_some() {
                true => Vec::from_iter(produces.iter().map(|media_type| Content {
                    example: examples.and_then(|all| all.get(media_type)).cloned(),
                    ..content(media_type, schema)
                })),
                false => self.contents(&node),
            };
            let headers = node.entries("headers").iter().map(|(name, _)| name.to_string());
            Some(Response { status: status.to_string(), headers: headers.collect(), content })
        }))
    }

    /// Swagger's `consumes` or `produces`.
    fn media_types(&mut self, operation: &Node, key: &str) -> Vec<String> {
        let shared = self.root.get(key).cloned().is_some_and(|it| self.afford(&it));
        let owners = [operation].into_iter().chain(shared.then_some(&self.root));
        let listed = owners.map(|node| node.texts(key)).find(|it| !it.is_empty());
        listed.unwrap_or_else(|| vec![JSON.into()]).into_iter().take(MAX_MEDIA_TYPES).collect()
    }

    fn contents(&mut self, parent: &Node) -> Vec<Content> {
        Vec::from_iter(parent.entries("content").iter().map(|(media_type, node)| {
            let styled = node.entries("encoding").iter();
            let styled = styled.filter(|(_, it)| it.get("style").or(it.get("explode")).is_some());
            let encodings =
                styled.map(|(name, it)| (name.to_string(), self.encoding(it, Location::Query)));
            Content {
                encodings: encodings.collect(),
                example: node.get("example").cloned().or_else(|| self.first_example(node)),
                ..content(media_type, node.get("schema").map(|schema| self.schema(schema)))
            }
        }))
    }

    /// An example is only a nicety, so one that cannot be found is not worth a warning.
    fn first_example(&mut self, node: &Node) -> Option<Node> {
        let (_, example) = node.entries("examples").first()?;
        match example.get("$ref") {
            Some(reference) => self.files.target(reference).ok()?.get("value").cloned(),
            None => example.get("value").cloned(),
        }
    }
}

fn content(media_type: &str, schema: Option<SchemaId>) -> Content {
    Content { media_type: media_type.trim().into(), schema, example: None, encodings: Vec::new() }
}
