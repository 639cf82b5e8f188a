//! YAML as a person would write it: on one line where that fits, and folded where it does not.

use serde_json::Value;

const WIDTH: usize = 100;
/// YAML looks no more than 1,024 characters ahead for the colon, so a longer key needs a `?`.
const MAX_PLAIN_KEY: usize = 1000;

#[derive(Clone, Debug)]
pub enum Yaml {
    /// Written as it is: a number, a boolean or an alias.
    Bare(String),
    Text(String),
    List(Vec<Yaml>),
    /// On one line if it fits.
    Map(Entries),
    /// An entry to a line.
    Block(Entries),
}

pub type Entries = Vec<(String, Yaml)>;

pub fn entry(key: impl Into<String>, value: impl Into<Yaml>) -> (String, Yaml) {
    (key.into(), value.into())
}

impl From<&str> for Yaml {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Yaml {
    fn from(flag: bool) -> Self {
        Self::Bare(flag.to_string())
    }
}

impl From<Value> for Yaml {
    fn from(value: Value) -> Self {
        match value {
            Value::String(text) => Self::Text(text),
            Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Object(members) => {
                Self::Map(members.into_iter().map(|(k, v)| entry(k, v)).collect())
            }
            other => Self::Bare(other.to_string()),
        }
    }
}

impl Yaml {
    /// The value on one line, however long.
    pub fn flow(&self) -> String {
        let mut line = String::new();
        self.write_flow(&mut line, usize::MAX);
        line
    }

    /// Appends `key: value` and a line end, with the key at `indent`.
    pub fn write_entry(&self, key: &str, indent: usize, out: &mut String) {
        let mut start = out.len();
        pad(out, indent);
        write_text(key, false, out);
        if out.len() - start > MAX_PLAIN_KEY {
            out.insert_str(start + indent, "? ");
            out.push('\n');
            start = out.len();
            pad(out, indent);
        }
        out.push(':');
        self.write_value(start, indent + 2, out);
    }

    /// Continues the line that began at `start`. Further lines stand at `indent`.
    fn write_value(&self, start: usize, indent: usize, out: &mut String) {
        let end = out.len();
        out.push(' ');
        match self {
            Self::Text(text) => return write_prose(text, start, indent, out),
            Self::Bare(word) => return out.extend([word, "\n"]),
            Self::Block(entries) if !entries.is_empty() => {}
            _ if self.write_flow(out, (start + WIDTH).max(end + 3)) => return out.push('\n'),
            _ => {}
        }
        out.truncate(end);
        out.push('\n');
        match self {
            Self::Map(entries) | Self::Block(entries) => {
                entries.iter().for_each(|(key, value)| value.write_entry(key, indent, out));
            }
            Self::List(items)
                if items.iter().all(|it| matches!(it, Self::Text(_) | Self::Bare(_))) =>
            {
                let words = items.iter().enumerate().map(|(index, item)| {
                    let open = if index == 0 { "[" } else { "" };
                    let close = if index + 1 == items.len() { "]" } else { "," };
                    format!("{open}{}{close}", item.flow())
                });
                wrap(words, indent, out);
            }
            Self::List(items) => items.iter().for_each(|item| item.write_item(indent, out)),
            Self::Text(_) | Self::Bare(_) => {}
        }
    }

    fn write_item(&self, indent: usize, out: &mut String) {
        let start = out.len();
        pad(out, indent);
        out.push('-');
        let end = out.len();
        self.write_value(start, indent + 2, out);
        if out[end..].starts_with('\n') {
            out.replace_range(end..end + indent + 3, " ");
        }
    }

    /// Returns whether `out` stayed within `limit` bytes. It gives up as soon as it does not.
    fn write_flow(&self, out: &mut String, limit: usize) -> bool {
        match self {
            Self::Bare(word) => out.push_str(word),
            Self::Text(text)
                if limit != usize::MAX && (text.len() > WIDTH || text.contains('\n')) =>
            {
                return false;
            }
            Self::Text(text) => write_text(text, true, out),
            Self::List(items) => {
                out.push('[');
                for (index, item) in items.iter().enumerate() {
                    out.push_str(if index == 0 { "" } else { ", " });
                    if !item.write_flow(out, limit) {
                        return false;
                    }
                }
                out.push(']');
            }
            Self::Map(entries) | Self::Block(entries) => {
                out.push('{');
                for (index, (key, value)) in entries.iter().enumerate() {
                    out.push_str(if index == 0 { " " } else { ", " });
                    write_text(key, true, out);
                    out.push_str(": ");
                    if !value.write_flow(out, limit) {
                        return false;
                    }
                }
                out.push_str(if entries.is_empty() { "}" } else { " }" });
            }
        }
        out.len() <= limit
    }
}

fn write_prose(text: &str, start: usize, indent: usize, out: &mut String) {
    let can_be_a_block = text.trim() == text && text.chars().all(|c| c == '\n' || is_printable(c));
    let is_long = |line: &str| line.matches(' ').nth(1).is_some() && indent + line.len() > WIDTH;
    let overflows = match text.contains('\n') {
        true => text.split('\n').any(is_long),
        false => text.matches(' ').nth(1).is_some() && out.len() - start + text.len() > WIDTH,
    };
    let has_layout = ["  ", " \n", "\n "].iter().any(|spacing| text.contains(spacing));
    if can_be_a_block && overflows && !has_layout {
        out.push_str(">-");
        // In folded text a line end reads as a space, and an empty line as a line end.
        for line in text.split('\n') {
            out.push('\n');
            if !line.is_empty() {
                wrap(line.split(' '), indent, out);
            }
        }
    } else if can_be_a_block && text.contains('\n') {
        out.push_str("|-\n");
        for line in text.split('\n') {
            pad(out, if line.is_empty() { 0 } else { indent });
            out.extend([line, "\n"]);
        }
    } else {
        write_text(text, false, out);
        out.push('\n');
    }
}

fn wrap(words: impl Iterator<Item = impl AsRef<str>>, indent: usize, out: &mut String) {
    let mut column = 0;
    for word in words {
        let word = word.as_ref();
        if column > 0 && column + 1 + word.len() > WIDTH.max(indent + 40) {
            out.push('\n');
            column = 0;
        }
        let gap = if column == 0 { indent } else { 1 };
        pad(out, gap);
        out.push_str(word);
        column += gap + word.len();
    }
    out.push('\n');
}

fn pad(out: &mut String, spaces: usize) {
    out.extend(std::iter::repeat_n(' ', spaces));
}

fn write_text(text: &str, in_flow: bool, out: &mut String) {
    if is_plain(text, in_flow) {
        out.push_str(text);
    } else if text.contains(['\\', '"']) && text.chars().all(is_printable) {
        out.extend(["'", &text.replace('\'', "''"), "'"]);
    } else {
        out.push('"');
        for c in text.chars() {
            match c {
                '"' | '\\' => out.extend(['\\', c]),
                '\n' => out.push_str("\\n"),
                c if is_printable(c) => out.push(c),
                c => out.push_str(&format!("\\u{:04x}", u32::from(c))),
            }
        }
        out.push('"');
    }
}

/// Whether YAML 1.1 and 1.2 both read this as the same text without quotes.
fn is_plain(text: &str, in_flow: bool) -> bool {
    const WORDS: [&str; 12] =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let inner = text.strip_suffix('?').unwrap_or(text);
    let is_syntax = text.ends_with(|c: char| c == ':' || c.is_whitespace())
        || text.contains(": ")
        || text.contains(" #")
        || (in_flow && inner.contains([',', '[', ']', '{', '}', '?']))
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    !is_syntax
        && text.starts_with(|c: char| c.is_alphabetic() || "_/$(".contains(c))
        && text.chars().all(is_printable)
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}
