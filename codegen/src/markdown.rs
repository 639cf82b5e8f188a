//! Catalog text as Markdown that shows exactly that text, for documents and doc comments alike.

/// `text` on one line, with everything escaped but its `` `code` `` spans.
pub fn escape(text: &str) -> String {
    let line = one_line(text);
    let mut pieces: Vec<&str> = line.split('`').collect();
    let is_code = |piece: &&str| !piece.is_empty();
    let paired = pieces.len() % 2 == 1
        && pieces.iter().skip(1).step_by(2).all(is_code)
        && pieces.get(1..pieces.len() - 1).unwrap_or_default().iter().all(is_code);
    if !paired {
        pieces = vec![&line];
    }
    let mut escaped = String::with_capacity(line.len());
    for (index, piece) in pieces.into_iter().enumerate() {
        if index % 2 == 1 {
            escaped.extend(["`", piece, "`"]);
        } else {
            escape_prose(piece, &mut escaped);
        }
    }
    escaped
}

/// Any `text` as one code span.
pub fn code(text: &str) -> String {
    let line = one_line(text);
    let longest_run = line.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || line.is_empty() { " " } else { "" };
    format!("{fence}{pad}{line}{pad}{fence}")
}

/// Whether `c` is a control character that could hide or reorder text.
pub fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace().filter(|word| !word.chars().all(is_hidden)) {
        if !line.is_empty() {
            line.push(' ');
        }
        line.extend(word.split(is_hidden));
    }
    line
}

fn escape_prose(text: &str, out: &mut String) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let next = chars.peek().copied().unwrap_or(' ');
        let special = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' => true,
            // Inside a word an underscore is never emphasis, and names are full of them.
            '_' => !(out.ends_with(char::is_alphanumeric) && next.is_alphanumeric()),
            '&' => next != ' ',
            '#' => next == ' ' || next == '#',
            '>' | '-' | '+' | '=' => out.is_empty(),
            '.' | ')' => next == ' ' && !out.is_empty() && out.bytes().all(|b| b.is_ascii_digit()),
            _ => false,
        };
        if special {
            out.push('\\');
        }
        out.push(c);
    }
}
