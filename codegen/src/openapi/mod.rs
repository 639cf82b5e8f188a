//! Reads Swagger 2.0 and OpenAPI 3.0 and 3.1, as JSON or YAML, into one small model.
//!
//! A flaw costs one operation at most, and leaves a [`Warning`] that locates it.
//!
//! ```
//! let text = "
//! openapi: 3.1.0
//! paths:
//!   /orders/{id}:
//!     get: { operationId: getOrder, parameters: [{ name: id, in: path, schema: { type: integer } }] }
//! ";
//! let api = toolcast_codegen::openapi::read("api.yaml", text, &mut |path| std::fs::read_to_string(path))?;
//! assert_eq!(api.operations[0].route(), "GET /orders/{id}");
//! assert!(api.warnings.is_empty());
//! # Ok::<(), toolcast_codegen::openapi::Error>(())
//! ```

mod body;
mod files;
mod json;
mod model;
mod operation;
mod parameter;
mod places;
mod schema;
mod security;
mod shape;
mod tree;
mod warnings;
mod yaml;

use std::{fmt, io};

use self::{files::Files, schema::Schemas};
pub use self::{
    model::*,
    places::Place,
    schema::{Bound, Choice, ChoiceKind, JsonType, Others, Range, Schema, SchemaId},
    shape::Shape,
    tree::Node,
    warnings::Warning,
};
pub(crate) use self::{places::Places, warnings::Flaws};

/// The most text that a description and the files it refers to may hold together, in bytes.
pub const MAX_BYTES: usize = 128 << 20;

const MAX_COPIED: usize = 512 << 20;
/// How deep into a node reading it goes, before it meets nodes that are counted by themselves.
const LEVELS_COPIED: usize = 3;

/// Gives the text of a local file. Its path is joined to the folder of the file that refers to it.
pub type Load<'a> = dyn FnMut(&str) -> io::Result<String> + 'a;

/// Reads the description in `text`, which came from `path`. No remote reference reaches `load`.
pub fn read(path: &str, text: &str, load: &mut Load) -> Result<Api, Error> {
    let (files, root) = Files::open(path, text, load)?;
    let is_swagger = match (root.text("swagger"), root.text("openapi")) {
        (_, Some(version)) if version.starts_with('3') => false,
        (Some(version), _) if version.starts_with('2') => true,
        (_, Some(version)) | (Some(version), _) => {
            return Err(Error(format!(
                "{path} is of version {version}; toolcast reads Swagger 2.0 and OpenAPI 3"
            )));
        }
        (None, None) => {
            return Err(Error(format!(
                "{path} is not an OpenAPI description: it has no `openapi` or `swagger` key"
            )));
        }
    };
    let mut reader =
        Reader { files, schemas: Schemas::default(), root: root.clone(), is_swagger, copied: 0 };
    let info = root.get("info");
    let [title, version, description] = ["title", "version", "description"]
        .map(|key| info.and_then(|info| reader.prose(info, key)));
    let tags = root.items("tags").iter().filter_map(|tag| {
        Some(Tag { name: tag.text("name")?.into(), description: reader.prose(tag, "description") })
    });
    let tags = tags.collect();
    let (server, security_schemes) = (reader.server(&root), reader.security_schemes());
    let (operations, skipped) = reader.operations();
    let schemas = reader.finish_schemas();
    if reader.copied > MAX_COPIED {
        return Err(Error(format!(
            "{path} is over {} MiB once its aliases and references are followed",
            MAX_COPIED >> 20
        )));
    }
    let Files { places, flaws, .. } = reader.files;
    Ok(Api {
        title,
        version,
        description,
        server,
        tags,
        security_schemes,
        operations,
        skipped,
        warnings: flaws.locate(&places),
        schemas,
        places,
    })
}

struct Reader<'a, 'l> {
    files: Files<'a, 'l>,
    schemas: Schemas,
    root: Node,
    is_swagger: bool,
    /// Roughly how many bytes the model has come to.
    copied: usize,
}

impl Reader<'_, '_> {
    /// Counts what is about to be copied from `node`, which a small file could otherwise have done
    /// without end by sharing it. Returns whether there is room.
    fn afford(&mut self, node: &Node) -> bool {
        self.copied = self
            .copied
            .saturating_add(node.weight(LEVELS_COPIED, MAX_COPIED - self.copied.min(MAX_COPIED)));
        self.copied <= MAX_COPIED
    }

    /// Text for people, with plain line ends. A `$ref` here could copy any local file into it.
    fn prose(&mut self, parent: &Node, key: &str) -> Option<String> {
        let node = parent.get(key).filter(|node| !node.is_null())?;
        let Some(text) = node.as_text() else {
            self.files.warn(node, format!("`{key}` is not text, so it is left out"));
            return None;
        };
        let text = text.trim();
        (!text.is_empty()).then(|| text.replace("\r\n", "\n"))
    }
}

/// Why a description, or a catalog that it should update, cannot be used at all.
#[derive(Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
