//! The one place where catalog names become Rust identifiers or portable tool names.

use heck::{ToSnakeCase, ToUpperCamelCase};

/// The longest server name plus tool name that every known client accepts.
pub const PORTABLE_LENGTH: usize = 60;

/// A field's or method's name: `r#type`, `self_`, `_3d`.
pub fn member(name: &str) -> String {
    let snake = legal(&name.to_snake_case(), "_", "field");
    match snake.as_str() {
        "self" | "super" | "crate" => snake + "_",
        _ if is_keyword(&snake) => format!("r#{snake}"),
        _ => snake,
    }
}

/// A module's name, which is also its file's: `orders`, `mod_`, `types_`.
pub fn module(name: &str) -> String {
    // The generated root's own modules, and the files that mean something to Cargo.
    const TAKEN: [&str; 6] = ["types", "errors", "embedded", "lib", "main", "build"];
    let member = member(name);
    match member.strip_prefix("r#") {
        Some(keyword) => format!("{keyword}_"),
        None if TAKEN.contains(&member.as_str()) => member + "_",
        None => member,
    }
}

/// A type's or variant's name: `ScreenshotCreate`, `V720p`, `Self_`.
pub fn type_name(name: &str) -> String {
    let camel = legal(&name.to_upper_camel_case(), "V", "Value");
    if camel == "Self" { camel + "_" } else { camel }
}

/// The name of a type that is written in place, after what holds it: `OrderStatus`.
pub fn nested(parent: &str, part: &str) -> String {
    [parent, &type_name(part)].map(|name| name.trim_end_matches('_')).concat()
}

/// A variant's name. Signs are spelt out, since only they tell `+1` from `-1`, or `1.5` from `15`.
pub fn variant(value: &str) -> String {
    const SIGNS: [(char, &str); 7] = [
        ('+', " plus "),
        ('<', " less "),
        ('>', " greater "),
        ('=', " equal "),
        ('!', " not "),
        ('*', " star "),
        ('#', " hash "),
    ];
    let mut signed = value.strip_prefix('-').map_or(value.into(), |rest| format!("minus {rest}"));
    if value.parse::<f64>().is_ok() {
        signed = signed.replace('.', " point ");
    }
    type_name(&SIGNS.iter().fold(signed, |text, (sign, word)| text.replace(*sign, word)))
}

/// A tool name within `[a-zA-Z0-9_-]` that stays short enough beside the server's name.
pub fn portable(server: &str, name: &str) -> String {
    let plain = name.replace('.', "_");
    let room = PORTABLE_LENGTH.saturating_sub(server.len());
    if plain.len() <= room {
        return plain;
    }
    // FNV-1a: the name is published, so its hash must never change with the toolchain.
    let hash = name
        .bytes()
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{}_{hash:08x}", &plain[..plain.floor_char_boundary(room.saturating_sub(9))])
}

/// Drops what no identifier may hold, and puts `prefix` before a start that none may have.
fn legal(name: &str, prefix: &str, empty: &str) -> String {
    let kept: String = name.chars().filter(|c| unicode_ident::is_xid_continue(*c)).collect();
    match kept.chars().next() {
        None => empty.into(),
        Some(first) if unicode_ident::is_xid_start(first) => kept,
        Some(_) => format!("{prefix}{kept}"),
    }
}

fn is_keyword(name: &str) -> bool {
    // Asking the parser is slow, and most names have a sign that no keyword has.
    name.bytes().all(|byte| byte.is_ascii_lowercase())
        && (name == "gen" || syn::parse_str::<syn::Ident>(name).is_err())
}
