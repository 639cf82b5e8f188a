//! The files of a description, and the references between them.

use std::{collections::HashMap, sync::Arc};

use percent_encoding::percent_decode_str;

use super::{Error, Flaws, Load, MAX_BYTES, Node, Place, Places};

const MAX_FILES: usize = 20_000;
const MAX_CHAIN: usize = 64;
/// A mapping with more entries than this is indexed, or reading would take quadratic time.
const SMALL: usize = 16;

pub struct Files<'a, 'l> {
    load: &'a mut Load<'l>,
    pub places: Places,
    roots: HashMap<String, Result<Node, String>>,
    indexes: HashMap<Place, HashMap<Arc<str>, Node>>,
    bytes: usize,
    pub flaws: Flaws,
}

impl<'a, 'l> Files<'a, 'l> {
    pub fn open(path: &str, text: &str, load: &'a mut Load<'l>) -> Result<(Self, Node), Error> {
        let (places, roots, indexes, flaws) = Default::default();
        let mut files = Self { load, places, roots, indexes, bytes: 0, flaws };
        let path = join("", path);
        let root = files.parse(&path, text).map_err(Error)?;
        files.roots.insert(path, Ok(root.clone()));
        Ok((files, root))
    }

    pub fn warn(&mut self, node: &Node, message: impl AsRef<str>) {
        self.flaws.add(node.place, message.as_ref());
    }

    /// The mapping that `node` is or refers to. If there is none, warns that `what` is left out.
    pub fn mapping(&mut self, node: &Node, what: &str) -> Option<Node> {
        let mut current = node.clone();
        for _ in 0..MAX_CHAIN {
            if current.as_map().is_none() {
                self.warn(&current, format!("this is not a mapping, so the {what} is left out"));
                return None;
            }
            let Some(reference) = current.get("$ref") else { return Some(current) };
            current = self
                .target(reference)
                .map_err(|why| self.warn(reference, format!("{why}, so the {what} is left out")))
                .ok()?;
        }
        self.warn(node, format!("these references never end, so the {what} is left out"));
        None
    }

    /// What the text in `reference` points to, or why that cannot be found.
    pub fn target(&mut self, reference: &Node) -> Result<Node, String> {
        let text = reference.as_text().ok_or("this reference is not text")?.trim();
        let (file, pointer) = text.split_once('#').unwrap_or((text, ""));
        if file.contains(':') || file.starts_with("//") {
            return Err(format!("`{text}` is remote, and is never fetched"));
        }
        let file = percent_decode_str(file).decode_utf8_lossy().replace('\\', "/");
        if file.starts_with('/') || file.contains(':') {
            return Err(format!("`{text}` is not a relative path"));
        }
        let here = self.places.file(reference.place);
        let path = if file.is_empty() { here.to_owned() } else { join(here, &file) };
        let mut node = self.root(path)?;
        for step in pointer.split('/').skip(usize::from(pointer.starts_with('/'))) {
            if step.is_empty() {
                continue;
            }
            let key = step.replace("~1", "/").replace("~0", "~");
            node = self
                .child(&node, &percent_decode_str(&key).decode_utf8_lossy())
                .or_else(|| self.child(&node, &key))
                .ok_or_else(|| format!("`{text}` points to nothing"))?;
        }
        Ok(node)
    }

    pub fn child(&mut self, parent: &Node, key: &str) -> Option<Node> {
        match parent.as_map() {
            Some(entries) if entries.len() > SMALL => {
                let index = self.indexes.entry(parent.place);
                index.or_insert_with(|| entries.iter().cloned().collect()).get(key).cloned()
            }
            Some(_) => parent.get(key).cloned(),
            None => parent.as_list()?.get(key.parse::<usize>().ok()?).cloned(),
        }
    }

    fn root(&mut self, path: String) -> Result<Node, String> {
        if let Some(known) = self.roots.get(&path) {
            return known.clone();
        }
        if self.roots.len() >= MAX_FILES {
            return Err(format!("the description spans over {MAX_FILES} files"));
        }
        let text = (self.load)(&path).map_err(|error| format!("cannot read {path}: {error}"));
        let root = text.and_then(|text| self.parse(&path, &text));
        self.roots.insert(path, root.clone());
        root
    }

    fn parse(&mut self, path: &str, text: &str) -> Result<Node, String> {
        self.bytes += text.len();
        if self.bytes > MAX_BYTES {
            return Err(format!("{path} takes the description over {} MiB", MAX_BYTES >> 20));
        }
        self.places.parse(path, text)
    }
}

/// `relative`, seen from the file `from`, in one spelling so that no file is read twice.
fn join(from: &str, relative: &str) -> String {
    let folder = from.rfind(['/', '\\']).map_or("", |slash| &from[..=slash]);
    let whole = format!("{folder}{relative}");
    let mut steps = Vec::new();
    for step in whole.split('/') {
        match (step, steps.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if !matches!(last, ".." | "") => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
