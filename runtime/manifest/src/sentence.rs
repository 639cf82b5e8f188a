//! Text with arguments in it, for prompts and confirmations.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Text in which `{name}` stands for an argument, and `{{` and `}}` for braces.
///
/// ```
/// let sentence: toolcast_manifest::Sentence = "Delete {name}?".parse()?;
/// assert_eq!(sentence.fill(&serde_json::json!({ "name": "{x}" })), "Delete {x}?");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Sentence {
    /// Each run of text, with the argument that follows it.
    runs: Vec<(String, Option<String>)>,
}

impl Sentence {
    /// The arguments it names.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().filter_map(|(_, variable)| variable.as_deref())
    }

    /// The text with each argument in its place. An absent one leaves nothing.
    pub fn fill(&self, arguments: &Value) -> String {
        let mut filled = String::new();
        for (text, variable) in &self.runs {
            filled += text;
            match variable.as_ref().and_then(|name| arguments.get(name)) {
                Some(Value::String(text)) => filled += text,
                Some(other) => filled += &other.to_string(),
                None => {}
            }
        }
        filled
    }
}

impl FromStr for Sentence {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let (mut runs, mut text) = (Vec::new(), String::new());
        while let Some(at) = rest.find(['{', '}']) {
            text += &rest[..at];
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                text += brace;
                rest = after;
            } else if let ("{", Some((name, after))) = (brace, after.split_once('}')) {
                runs.push((std::mem::take(&mut text), Some(name.into())));
                rest = after;
            } else {
                return Err(format!("a lone `{brace}`; write `{brace}{brace}` for a brace"));
            }
        }
        runs.push((text + rest, None));
        Ok(Self { runs })
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (text, variable) in &self.runs {
            f.write_str(&text.replace('{', "{{").replace('}', "}}"))?;
            if let Some(name) = variable {
                write!(f, "{{{name}}}")?;
            }
        }
        Ok(())
    }
}

crate::serde_as_text!(Sentence);
