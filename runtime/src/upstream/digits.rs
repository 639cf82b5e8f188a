//! Writing JSON without changing how its numbers are spelt.

use std::{collections::HashMap, io};

use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};

/// `value` as JSON. A number taken from the JSON text `source` is spelt as it is there, so `1.10`
/// and a 25-digit id survive. No other number has an exponent.
pub fn to_json(value: &impl Serialize, source: &str) -> serde_json::Result<String> {
    let mut json = Vec::new();
    value
        .serialize(&mut Serializer::with_formatter(&mut json, Spellings { source, known: None }))?;
    String::from_utf8(json).map_err(serde::ser::Error::custom)
}

struct Spellings<'s> {
    source: &'s str,
    /// By a float's bits, and found when first needed. `None` where two spellings are one float.
    known: Option<HashMap<u64, Option<&'s str>>>,
}

impl Formatter for Spellings<'_> {
    fn write_f64<W: ?Sized + io::Write>(&mut self, writer: &mut W, value: f64) -> io::Result<()> {
        match self.known.get_or_insert_with(|| spellings(self.source)).get(&value.to_bits()) {
            Some(Some(spelling)) => writer.write_all(spelling.as_bytes()),
            _ => write!(writer, "{value}"),
        }
    }
}

fn spellings(json: &str) -> HashMap<u64, Option<&str>> {
    let (mut in_string, mut escaped) = (false, false);
    let tokens = json.split(move |c: char| {
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        in_string || !(c.is_ascii_digit() || "+-.eE".contains(c))
    });
    let mut known = HashMap::new();
    // What fits 64 bits stays an integer, and is never written as a float.
    for token in
        tokens.filter(|token| token.parse::<i64>().is_err() && token.parse::<u64>().is_err())
    {
        if let Ok(value) = token.parse::<f64>() {
            let spelling = known.entry(value.to_bits()).or_insert(Some(token));
            spelling.take_if(|earlier| *earlier != token);
        }
    }
    known
}
