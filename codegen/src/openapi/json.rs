//! JSON text as a tree, several times faster than the YAML parser would read it.

use std::{fmt, sync::Arc};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess};

use super::{
    places::{Key, Place, Places},
    tree::{Kind, Node},
};

/// An error is a line and a cause.
pub fn parse(text: &str, places: &mut Places) -> Result<Node, (usize, String)> {
    let mut cursor = Cursor { text, offset: 0, line: 1, places };
    let mut parser = serde_json::Deserializer::from_str(text);
    let root = Child { cursor: &mut cursor, parent: None }.deserialize(&mut parser);
    root.and_then(|root| parser.end().map(|()| root)).map_err(|error| {
        let full = error.to_string();
        (error.line(), format!("invalid JSON: {}", full.split(" at line ").next().unwrap_or(&full)))
    })
}

struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
    places: &'a mut Places,
}

impl Cursor<'_> {
    /// The parser gives no positions, but a key that it borrows from the text shows one.
    fn advance_to(&mut self, key: &str) {
        let offset = key.as_ptr().addr() - self.text.as_ptr().addr();
        self.line += self.text[self.offset..offset].bytes().filter(|byte| *byte == b'\n').count();
        self.offset = offset;
    }
}

struct Child<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    parent: Option<(Place, Key)>,
}

impl<'de> DeserializeSeed<'de> for Child<'_, '_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Node, D::Error> {
        let Self { cursor, parent } = self;
        let place = cursor.places.add(parent, cursor.line).map_err(de::Error::custom)?;
        Ok(Node { kind: parser.deserialize_any(Contents { cursor, place })?, place })
    }
}

struct Contents<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    place: Place,
}

macro_rules! visit_plain {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Kind, E> {
            Ok(Kind::Plain(format!("{value:?}").into()))
        }
    )*};
}

impl<'de> de::Visitor<'de> for Contents<'_, '_> {
    type Value = Kind;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit_plain!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Kind, E> {
        Ok(Kind::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Kind, E> {
        Ok(Kind::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Kind, A::Error> {
        let mut items = Vec::new();
        loop {
            let parent = Some((self.place, Key::Index(items.len() as u32)));
            match access.next_element_seed(Child { cursor: self.cursor, parent })? {
                Some(item) => items.push(item),
                None => return Ok(Kind::List(items.into())),
            }
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Kind, A::Error> {
        let mut entries = Vec::new();
        while let Some(key) = access.next_key_seed(Name(self.cursor))? {
            let parent = Some((self.place, Key::Name(key.clone())));
            entries.push((key, access.next_value_seed(Child { cursor: self.cursor, parent })?));
        }
        Ok(Kind::Map(entries.into()))
    }
}

struct Name<'c, 'a>(&'c mut Cursor<'a>);

impl<'de> DeserializeSeed<'de> for Name<'_, '_> {
    type Value = Arc<str>;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Arc<str>, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'de> de::Visitor<'de> for Name<'_, '_> {
    type Value = Arc<str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_borrowed_str<E>(self, key: &'de str) -> Result<Arc<str>, E> {
        self.0.advance_to(key);
        Ok(key.into())
    }

    fn visit_str<E>(self, key: &str) -> Result<Arc<str>, E> {
        Ok(key.into())
    }
}
