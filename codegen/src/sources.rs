//! The files that make up one catalog.

use std::collections::HashMap;

use crate::{
    MAX_CATALOG_BYTES,
    diagnostic::{Diagnostic, Diagnostics, Located},
    lower::Reader,
    yaml::{self, Entry, Kind, Node},
};

/// The sections that an included file may add to.
const SHARED: &[&str] = &["scopes", "meters", "errors", "types", "products"];

const MAX_INCLUDED: usize = 1000;

/// Gives the text of a file that a catalog names, by its path from the catalog's folder.
pub type Read<'a> = &'a dyn Fn(&str) -> std::io::Result<String>;

/// Every YAML file's text, end to end, so that one span can point into any of them.
#[derive(Clone, Default)]
pub struct Sources {
    pub text: String,
    /// Each file's label, and where its text starts.
    files: Vec<(String, usize)>,
    expanded: yaml::Size,
}

impl Sources {
    /// The catalog's tree, with the entries of the files that it includes.
    pub fn load(
        &mut self,
        path: &str,
        text: &str,
        files: Read,
        diagnostics: &Diagnostics,
    ) -> Option<Node> {
        let mut root = self.parse(path.into(), text, diagnostics)?;
        let read = Reader { diagnostics };
        let folder = &path[..path.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        let names = root.get("include").map(|node| read.texts_up_to(node, MAX_INCLUDED));
        let mut is_whole = true;
        for name in names.unwrap_or_default() {
            let text = named(&name, files, diagnostics);
            match text
                .and_then(|text| self.parse(format!("{folder}{}", name.value), &text, diagnostics))
            {
                Some(included) => {
                    read.root(&included, SHARED);
                    merge(&mut root, included, read);
                }
                None if self.text.len() > MAX_CATALOG_BYTES => return None,
                None => is_whole = false,
            }
        }
        // Without one of its files, every use of what that declares would be one more error.
        is_whole.then_some(root)
    }

    /// The label of the file that holds the byte at `at`, and where that file starts.
    pub fn file_of(&self, at: usize) -> (&str, usize) {
        let index = self.files.partition_point(|(_, start)| *start <= at).saturating_sub(1);
        self.files.get(index).map_or(("", 0), |(path, start)| (path, *start))
    }

    fn parse(&mut self, path: String, text: &str, diagnostics: &Diagnostics) -> Option<Node> {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let start = self.text.len();
        self.files.push((path, start));
        self.text += &clean(text);
        if self.text.len() > MAX_CATALOG_BYTES {
            let message =
                format!("the catalog is over the limit of {} MiB", MAX_CATALOG_BYTES >> 20);
            diagnostics.push(Diagnostic::error(None, message));
            return None;
        }
        let own = Diagnostics::default();
        let root = yaml::parse(&self.text[start..], &mut self.expanded, &own);
        diagnostics.adopt(own, start);
        root.map(|mut root| {
            root.shift(start);
            root
        })
    }
}

/// The text of a file that the catalog names. It must be in the catalog's folder, or below it.
pub fn named(name: &Located<String>, files: Read, diagnostics: &Diagnostics) -> Option<String> {
    let path = &name.value;
    if path.contains([':', '\\', '*'])
        || path.split('/').any(|part| part.is_empty() || part == "..")
    {
        let help =
            "name one file in the catalog's folder or below it, such as `products/orders.yaml`";
        return diagnostics.refuse(name.span, format!("`{path}` cannot be used as a path"), help);
    }
    match files(path) {
        Ok(text) => Some(clean(&text)),
        Err(why) => diagnostics.refuse(
            name.span,
            format!("cannot read `{path}`: {why}"),
            "paths start at the catalog's folder",
        ),
    }
}

fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

fn merge(root: &mut Node, included: Node, read: Reader) {
    let (Kind::Map(sections), Kind::Map(more)) = (&mut root.kind, included.kind) else { return };
    for section in more.into_iter().filter(|section| SHARED.contains(&section.key.value.as_str())) {
        read.entries(&section.value);
        let Some(own) = sections.iter_mut().find(|own| own.key.value == section.key.value) else {
            sections.push(section);
            continue;
        };
        match (&mut own.value.kind, section.value.kind) {
            (Kind::Map(entries), Kind::Map(more)) => extend(entries, more, read),
            (empty @ Kind::Null, more) => *empty = more,
            _ => {}
        }
    }
}

fn extend(entries: &mut Vec<Entry>, more: Vec<Entry>, read: Reader) {
    let first: HashMap<String, _> =
        entries.iter().map(|it| (it.key.value.clone(), it.key.span)).collect();
    for entry in more {
        match first.get(&entry.key.value) {
            Some(first) => read.push(
                Diagnostic::error(
                    entry.key.span,
                    format!("`{}` is declared in two files", entry.key.value),
                )
                .related(*first, "first declared here")
                .help("remove or rename one of them"),
            ),
            None => entries.push(entry),
        }
    }
}
