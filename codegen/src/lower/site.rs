//! The `site` section: what a catalog adds to its documents, or replaces in them.

use std::cell::Cell;

use toolcast_manifest::Manifest;

use crate::{
    MAX_CATALOG_BYTES,
    diagnostic::Located,
    lower::read::Reader,
    site::{self, Custom},
    sources::{self, Read},
    yaml::Node,
};

pub fn read(read: Reader, node: &Node, files: Read, manifest: &Manifest) -> Custom {
    let keys = read.keys(node, &["sections", "style", "templates"]);
    let bytes = Cell::new(0);
    let file = |name: Located<String>| {
        let text =
            (bytes.get() <= MAX_CATALOG_BYTES).then(|| sources::named(&name, files, &read))??;
        bytes.update(|bytes| bytes + text.len());
        if bytes.get() > MAX_CATALOG_BYTES {
            let message = format!("the site's files are over {} MiB", MAX_CATALOG_BYTES >> 20);
            return read.refuse(name.span, message, "link to what is large");
        }
        Some(text)
    };
    let replaceable = site::template_names();
    let templates = keys
        .entries("templates")
        .iter()
        .filter(|entry| read.known(&entry.key, "template", &replaceable));
    let custom = Custom {
        sections: keys.texts("sections").into_iter().filter_map(file).collect(),
        style: keys.located("style").and_then(file).unwrap_or_default(),
        templates: templates
            .filter_map(|entry| Some((entry.key.value.clone(), file(read.text(&entry.value)?)?)))
            .collect(),
    };
    // Emitters cannot fail, so the catalog's own templates are tried here.
    if !custom.templates.is_empty()
        && !read.has_errors()
        && let Err(why) = site::try_render(manifest, &custom)
    {
        let named =
            keys.entries("templates").iter().find(|entry| why.name() == Some(&entry.key.value));
        let span = named.map_or(keys.span(), |entry| entry.value.span);
        read.error(
            span,
            format!("a template fails: {why}"),
            "templates are Jinja, and an undefined name is an error",
        );
    }
    custom
}
