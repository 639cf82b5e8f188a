//! YAML text as a tree. An alias shares its anchor's node, so none is ever expanded.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use granit_parser::{Event, Parser, ScalarStyle};

use super::{
    places::{Key, MAX_NODES, Place, Places},
    tree::{Entry, Kind, MAX_DEPTH, Node},
};

/// Reads the first document. An error is a line and a cause.
pub fn parse(text: &str, places: &mut Places) -> Result<Node, (usize, String)> {
    let mut builder = Builder {
        places,
        open: Vec::new(),
        anchors: HashMap::new(),
        merge_key: "<<".into(),
        merged: 0,
    };
    for step in Parser::new_from_str(text) {
        let (event, span) = step
            .map_err(|error| (error.marker().line(), format!("invalid YAML: {}", error.info())))?;
        let line = span.start.line();
        if let Some(root) = builder.take(event, line).map_err(|cause| (line, cause))? {
            return Ok(root);
        }
    }
    Err((1, "the file is empty".into()))
}

struct Builder<'a> {
    places: &'a mut Places,
    open: Vec<Collection>,
    /// Each anchor's node, and how many levels it has.
    anchors: HashMap<usize, (Node, usize)>,
    /// Known by its address, since in quotes `<<` is a key like any other.
    merge_key: Arc<str>,
    /// How many entries `<<` has copied.
    merged: usize,
}

struct Collection {
    place: Place,
    anchor: usize,
    height: usize,
    contents: Contents,
}

enum Contents {
    List(Vec<Node>),
    /// The entries so far, and the key that awaits a value, with its line.
    Map(Vec<Entry>, Option<(Arc<str>, usize)>),
}

impl Builder<'_> {
    /// Returns the root once it is complete.
    fn take(&mut self, event: Event, line: usize) -> Result<Option<Node>, String> {
        let (node, anchor, height) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                if let Some(Collection { contents: Contents::Map(_, key @ None), .. }) =
                    self.open.last_mut()
                {
                    let is_merge = is_plain && value == "<<";
                    *key =
                        Some((if is_merge { self.merge_key.clone() } else { value.into() }, line));
                    return Ok(None);
                }
                let is_tagged_text = tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let kind = match &*value {
                    text if !is_plain || is_tagged_text => Kind::Text(text.into()),
                    "" | "~" | "null" | "Null" | "NULL" => Kind::Null,
                    text => Kind::Plain(text.into()),
                };
                (Node { kind, place: self.place(line)? }, anchor_id, 1)
            }
            Event::Alias { anchor_id, .. } => {
                let (node, height) =
                    self.anchors.get(&anchor_id).ok_or("this alias is inside its own anchor")?;
                (node.clone(), 0, *height)
            }
            Event::SequenceStart { anchor_id, .. } => {
                return self.start(Contents::List(Vec::new()), anchor_id, line);
            }
            Event::MappingStart { anchor_id, .. } => {
                return self.start(Contents::Map(Vec::new(), None), anchor_id, line);
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Collection { place, anchor, height, contents } =
                    self.open.pop().ok_or("nothing is open here")?;
                let kind = match contents {
                    Contents::List(items) => Kind::List(items.into()),
                    Contents::Map(entries, _) => Kind::Map(self.merge(entries)?.into()),
                };
                (Node { kind, place }, anchor, height + 1)
            }
            _ => return Ok(None),
        };
        if height > MAX_DEPTH {
            return Err(format!("values are nested over {MAX_DEPTH} deep"));
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), height));
        }
        let Some(parent) = self.open.last_mut() else { return Ok(Some(node)) };
        parent.height = parent.height.max(height);
        match &mut parent.contents {
            Contents::List(items) => items.push(node),
            Contents::Map(entries, key) => match key.take() {
                Some((key, _)) => entries.push((key, node)),
                // An unquoted `{{name}}` makes such a key, most often in an example.
                None => *key = Some((node.as_text().unwrap_or_default().into(), line)),
            },
        }
        Ok(None)
    }

    fn start(
        &mut self,
        contents: Contents,
        anchor: usize,
        line: usize,
    ) -> Result<Option<Node>, String> {
        let place = self.place(line)?;
        self.open.push(Collection { place, anchor, height: 0, contents });
        Ok(None)
    }

    fn place(&mut self, line: usize) -> Result<Place, String> {
        let Some(parent) = self.open.last() else { return self.places.add(None, line) };
        let (key, line) = match &parent.contents {
            Contents::List(items) => (Key::Index(items.len() as u32), line),
            Contents::Map(_, Some((key, line))) => (Key::Name(key.clone()), *line),
            Contents::Map(entries, None) => (Key::Index(entries.len() as u32), line),
        };
        self.places.add(Some((parent.place, key)), line)
    }

    /// Puts the entries under each `<<` in its place. A mapping's own keys win.
    fn merge(&mut self, entries: Vec<Entry>) -> Result<Vec<Entry>, String> {
        if entries.iter().all(|(key, _)| !Arc::ptr_eq(key, &self.merge_key)) {
            return Ok(entries);
        }
        let mut taken: HashSet<Arc<str>> = entries.iter().map(|(key, _)| key.clone()).collect();
        let mut all = Vec::new();
        for (key, value) in entries {
            if !Arc::ptr_eq(&key, &self.merge_key) {
                all.push((key, value));
                continue;
            }
            let sources = value.as_list().unwrap_or(std::slice::from_ref(&value));
            for source in sources.iter().filter_map(Node::as_map) {
                self.merged += source.len();
                if self.merged > MAX_NODES {
                    return Err(format!("`<<` copies over {MAX_NODES} values"));
                }
                all.extend(source.iter().filter(|(key, _)| taken.insert(key.clone())).cloned());
            }
        }
        Ok(all)
    }
}
