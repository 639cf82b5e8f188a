//! One line of the log. Whatever its values hold, it stays one line with the same fields.

use std::{
    cell::RefCell,
    fmt::{self, Write},
    time::SystemTime,
};

use clap::ValueEnum;
use tracing::Level;

/// A longer value is cut, so that no caller's text can fill the log.
const MAX_VALUE_BYTES: usize = 8 << 10;

/// The form of each line of the log.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

pub struct Line {
    out: String,
    format: Format,
}

impl Line {
    /// Starts a line with the time and the level, reusing the memory of `out`.
    pub fn start(mut out: String, format: Format, level: Level) -> Self {
        let (open, between, close) = match format {
            Format::Text => ("", " ", ""),
            Format::Json => ("{\"time\":\"", "\",\"level\":\"", "\""),
        };
        out.clear();
        out.push_str(open);
        push_time(&mut out);
        out.extend([between, level.as_str(), close]);
        Self { out, format }
    }

    pub fn text(&mut self, name: &str, value: &str) {
        self.quoted(name, |out| out.push_str(value));
    }

    pub fn formatted(&mut self, name: &str, value: &dyn fmt::Debug) {
        self.quoted(name, |out| _ = write!(out, "{value:?}"));
    }

    pub fn number(&mut self, name: &str, value: impl itoa::Integer) {
        self.name(name);
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    pub fn finish(mut self) -> String {
        self.out.push_str(if self.format == Format::Json { "}\n" } else { "\n" });
        self.out
    }

    fn name(&mut self, name: &str) {
        let (before, after) = if self.format == Format::Json { (",\"", "\":") } else { (" ", "=") };
        self.out.push_str(before);
        self.out.push_str(name);
        self.out.push_str(after);
    }

    fn quoted(&mut self, name: &str, write: impl FnOnce(&mut String)) {
        let is_bare = self.format == Format::Text && name == "message";
        if is_bare {
            self.out.push(' ');
        } else {
            self.name(name);
            self.out.push('"');
        }
        let start = self.out.len();
        write(&mut self.out);
        escape(&mut self.out, start);
        if !is_bare {
            self.out.push('"');
        }
    }
}

/// Makes the end of `out` the inside of a JSON string, with nothing that a terminal or a viewer acts on.
fn escape(out: &mut String, start: usize) {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
    let value = &out.as_bytes()[start..];
    // With no early exit, this is compiled to vector instructions.
    if value.len() <= MAX_VALUE_BYTES && value.iter().fold(true, |all, it| all & is_plain(*it)) {
        return;
    }
    let value = out.split_off(start);
    let (kept, cut) = value.split_at(value.floor_char_boundary(MAX_VALUE_BYTES));
    for c in kept.chars() {
        // Line and paragraph separators, and the marks that change the direction of text.
        let moves_text = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        match c {
            '"' | '\\' | '\n' => out.extend(c.escape_default()),
            _ if c.is_control() || moves_text => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
    }
    if !cut.is_empty() {
        out.push('…');
    }
}

/// RFC 3339 in UTC, to the microsecond. Each thread works out the date once a second.
fn push_time(out: &mut String) {
    thread_local!(static SECOND: RefCell<(u64, String)> = RefCell::default());
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    _ = SECOND.try_with(|cached| {
        let (second, text) = &mut *cached.borrow_mut();
        if *second != now.as_secs() {
            let time = jiff::Timestamp::from_second(now.as_secs().cast_signed());
            (*second, *text) = (now.as_secs(), time.unwrap_or_default().to_string());
        }
        out.push_str(text.trim_end_matches('Z'));
    });
    // The leading 1 keeps the zeros.
    out.extend([".", &itoa::Buffer::new().format(1_000_000 + now.subsec_micros())[1..], "Z"]);
}
