//! Choosing which operations to import.

use super::{
    names,
    yaml::{Yaml, entry},
};
use crate::{
    diagnostic::{choices, nearest},
    openapi::{Api, Error, Node, Operation},
};

/// An operation is chosen if it matches one value of each list that has any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// Tags, in any case.
    pub tags: Vec<String>,
    /// Globs, in which `*` stays within a segment and `**` does not.
    pub paths: Vec<String>,
    /// Methods, in any case.
    pub methods: Vec<String>,
    /// Values of `operationId`.
    pub operations: Vec<String>,
}

/// A list's name, its values, and whether one of them matches an operation.
type Criterion<'a> = (&'static str, &'a [String], fn(&str, &Operation) -> bool);

impl Filter {
    fn criteria(&self) -> [Criterion<'_>; 4] {
        [
            ("tag", &self.tags, |tag, it| match &it.tags[..] {
                [] => names::product(it) == tag,
                tags => tags.iter().any(|own| own.to_lowercase() == tag.to_lowercase()),
            }),
            ("path", &self.paths, |glob, it| matches_glob(glob, &it.path)),
            ("method", &self.methods, |method, it| it.method.eq_ignore_ascii_case(method)),
            ("operation", &self.operations, |id, it| it.id.as_deref() == Some(id)),
        ]
    }

    pub(super) fn chooses(&self, operation: &Operation) -> bool {
        self.criteria().iter().all(|(_, values, matches)| {
            values.is_empty() || values.iter().any(|value| matches(value, operation))
        })
    }

    /// Refuses a value that matches nothing, which is most likely a slip.
    pub(super) fn check(&self, api: &Api) -> Result<(), Error> {
        for (what, values, matches) in self.criteria() {
            let is_unmatched =
                |value: &&String| !api.operations.iter().any(|it| matches(value, it));
            let Some(value) = values.iter().find(is_unmatched) else { continue };
            let mut known = Vec::from_iter(api.operations.iter().flat_map(|it| match what {
                "tag" if it.tags.is_empty() => vec![names::product(it)],
                "tag" => it.tags.clone(),
                "path" => vec![it.path.clone()],
                "method" => vec![it.method.into()],
                _ => Vec::from_iter(it.id.clone()),
            }));
            known.sort();
            known.dedup();
            let hint = match nearest(value, &known) {
                Some(near) => format!("; did you mean `{near}`?"),
                None if known.is_empty() => String::new(),
                None => format!("; expected {}", choices(&known)),
            };
            return Err(Error(format!("--{what} {value} matches no operation{hint}")));
        }
        match api.operations.iter().any(|operation| self.chooses(operation)) {
            true => Ok(()),
            false if api.operations.is_empty() => {
                Err(Error("the description has no operations".into()))
            }
            false => Err(Error("no operation matches all the filters together".into())),
        }
    }

    pub(super) fn to_yaml(&self) -> Yaml {
        let stated = self.criteria().into_iter().filter(|(_, values, _)| !values.is_empty());
        Yaml::Map(
            stated.map(|(what, values, _)| entry(what, serde_json::Value::from(values))).collect(),
        )
    }

    pub(super) fn from_yaml(node: &Node) -> Self {
        let [tags, paths, methods, operations] =
            ["tag", "path", "method", "operation"].map(|key| node.texts(key));
        Self { tags, paths, methods, operations }
    }
}

fn matches_glob(glob: &str, path: &str) -> bool {
    let path = path.as_bytes();
    // Which lengths of the path the glob so far can match.
    let mut reached = Vec::from_iter((0..=path.len()).map(|length| length == 0));
    let mut rest = glob.as_bytes();
    while let [sign, after @ ..] = rest {
        let crosses = after.first() == Some(&b'*');
        if *sign == b'*' {
            for (at, byte) in path.iter().enumerate() {
                reached[at + 1] |= reached[at] && (crosses || *byte != b'/');
            }
        } else {
            for (at, byte) in path.iter().enumerate().rev() {
                reached[at + 1] = reached[at] && byte == sign;
            }
            reached[0] = false;
        }
        rest = after;
    }
    reached[path.len()]
}
