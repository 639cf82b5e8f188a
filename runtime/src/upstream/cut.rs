//! Shortening JSON so that it stays JSON. What is kept is copied, so no digit changes.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// With less room than this for each large member, an object loses whole members instead.
const MIN_SHARE: usize = 256;
/// Each level is read again, so this bounds the work. A value below it that is too long is nulled.
const MAX_DEPTH: usize = 24;
const MAX_PATH: usize = 80;

/// One place where something was left out.
#[derive(Serialize)]
pub struct Cut {
    pub path: String,
    pub unit: Unit,
    pub kept: usize,
    pub total: usize,
    /// Whether it is a list that can be taken for the reply's page of rows.
    #[serde(skip)]
    pub is_page: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Items,
    Members,
    Characters,
    Bytes,
}

/// `json` in about `room` bytes, and what that cost. Lists and text keep their start.
pub fn shorten(json: &RawValue, room: usize) -> serde_json::Result<(Box<RawValue>, Vec<Cut>)> {
    let mut cutter = Cutter::default();
    cutter.value(json.get(), room, &Place { path: "result".into(), depth: 0, is_page: true })?;
    Ok((RawValue::from_string(cutter.kept)?, cutter.cuts))
}

#[derive(Default)]
struct Cutter {
    kept: String,
    cuts: Vec<Cut>,
}

struct Place {
    path: String,
    depth: usize,
    is_page: bool,
}

/// A member of an object, or an item of a list, which has no key.
type Entry<'j> = (Option<&'j str>, &'j str);

impl Cutter {
    fn value(&mut self, json: &str, room: usize, at: &Place) -> serde_json::Result<()> {
        match json.as_bytes()[0] {
            _ if json.len() <= room => self.kept += json,
            b'"' => self.text(json, room, at),
            b'[' if at.depth < MAX_DEPTH => {
                let items: Vec<&RawValue> = serde_json::from_str(json)?;
                let items = Vec::from_iter(items.iter().map(|item| (None, item.get())));
                self.kept.push('[');
                self.first_entries(&items, room, Unit::Items, at)?;
                self.kept.push(']');
            }
            b'{' if at.depth < MAX_DEPTH => {
                let Members(members) = serde_json::from_str(json)?;
                self.kept.push('{');
                match share(&members, room) {
                    Some(share) => self.entries(&members, share, at)?,
                    None => self.first_entries(&members, room, Unit::Members, at)?,
                }
                self.kept.push('}');
            }
            _ => {
                self.kept += "null";
                self.note(at, Unit::Bytes, 0, json.len());
            }
        }
        Ok(())
    }

    /// As many whole entries as fit, or else the first one, shortened.
    fn first_entries(
        &mut self,
        entries: &[Entry],
        room: usize,
        unit: Unit,
        at: &Place,
    ) -> serde_json::Result<()> {
        let mut used = 1;
        let whole = entries.iter().take_while(|entry| {
            used += frame(entry) + entry.1.len();
            used <= room
        });
        let left = entries.first().and_then(|first| room.checked_sub(frame(first) + 1));
        let kept = whole.count().max(usize::from(left.is_some()));
        if kept < entries.len() {
            self.note(at, unit, kept, entries.len());
        }
        let share = if kept > 1 { room } else { left.unwrap_or(0) };
        self.entries(&entries[..kept], share, at)
    }

    /// All of `entries`, each in at most `share` bytes.
    fn entries(&mut self, entries: &[Entry], share: usize, at: &Place) -> serde_json::Result<()> {
        let lists = entries.iter().filter(|(_, value)| value.starts_with('[')).count();
        for (index, (key, value)) in entries.iter().enumerate() {
            self.kept += if index == 0 { "" } else { "," };
            self.kept.extend(key.iter().flat_map(|key| [key, ":"]));
            let step = key
                .map_or_else(|| format!("[{index}]"), |key| format!(".{}", &key[1..key.len() - 1]));
            let is_page = at.depth == 0 && key.is_some() && lists == 1 && value.starts_with('[');
            let below = Place { path: at.path.clone() + &step, depth: at.depth + 1, is_page };
            self.value(value, share, &below)?;
        }
        Ok(())
    }

    /// Cuts between characters, so never inside an escape or a surrogate pair.
    fn text(&mut self, json: &str, room: usize, at: &Place) {
        let (mut position, mut end, mut kept, mut total) = (1, 1, 0, 0);
        while position < json.len() - 1 {
            position += match &json.as_bytes()[position..] {
                [
                    b'\\',
                    b'u',
                    b'd' | b'D',
                    b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                    _,
                    _,
                    b'\\',
                    b'u',
                    ..,
                ] => 12,
                [b'\\', b'u', ..] => 6,
                [b'\\', ..] => 2,
                _ => json.ceil_char_boundary(position + 1) - position,
            };
            total += 1;
            if position < room {
                (end, kept) = (position, total);
            }
        }
        self.kept.extend([&json[..end], "\""]);
        self.note(at, Unit::Characters, kept, total);
    }

    fn note(&mut self, at: &Place, unit: Unit, kept: usize, total: usize) {
        let path = at.path[..at.path.floor_char_boundary(MAX_PATH)].into();
        self.cuts.push(Cut { path, unit, kept, total, is_page: at.is_page && unit == Unit::Items });
    }
}

/// The bytes of an entry's key and punctuation.
fn frame((key, _): &Entry) -> usize {
    key.map_or(1, |key| key.len() + 2)
}

/// The room for each large member when the small ones stay whole, if that is enough to be useful.
fn share(members: &[Entry], room: usize) -> Option<usize> {
    let mut left = room.checked_sub(1 + members.iter().map(frame).sum::<usize>())?;
    let mut sizes = Vec::from_iter(members.iter().map(|(_, value)| value.len()));
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = left / (sizes.len() - index);
        if *size > share {
            return Some(share).filter(|share| *share >= MIN_SHARE);
        }
        left -= size;
    }
    Some(room)
}

/// An object's members in their order, with keys and values as they were written.
struct Members<'j>(Vec<Entry<'j>>);

impl<'j> Deserialize<'j> for Members<'j> {
    fn deserialize<D: Deserializer<'j>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'j> Visitor<'j> for Members<'j> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'j>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            self.0.push((Some(key.get()), value.get()));
        }
        Ok(self)
    }
}
