//! What was probably meant.

/// Words of JSON Schema, OpenAPI and programming languages, each with the catalog's own.
const HABITS: &[(&str, &str)] = &[
    ("bool", "boolean"),
    ("int", "integer"),
    ("str", "string"),
    ("text", "string"),
    ("float", "number"),
    ("double", "number"),
    ("uri", "url"),
    ("datetime", "timestamp"),
    ("date-time", "timestamp"),
    ("any", "json"),
    ("minimum", "min"),
    ("minlength", "min"),
    ("minitems", "min"),
    ("maximum", "max"),
    ("maxlength", "max"),
    ("maxitems", "max"),
    ("regex", "pattern"),
    ("desc", "description"),
    ("arguments", "input"),
    ("parameters", "input"),
    ("params", "input"),
    ("inputschema", "input"),
    ("outputschema", "output"),
    ("returns", "output"),
    ("delete", "destroy"),
];

/// Comparing two names takes the product of their lengths.
const MAX_NAME: usize = 64;
const MAX_COMPARED: usize = 2000;

/// The known name that `name` is most likely a slip for.
pub fn nearest<'k>(name: &str, known: &'k [impl AsRef<str>]) -> Option<&'k str> {
    if name.len() > MAX_NAME {
        return None;
    }
    let (lower, known) = (name.to_lowercase(), known.iter().map(AsRef::as_ref));
    let habit = HABITS.iter().find(|(word, _)| *word == lower);
    let allowed = (name.chars().count() / 3).max(1);
    let by_habit = habit.and_then(|(_, ours)| known.clone().find(|candidate| candidate == ours));
    by_habit.or_else(|| {
        known
            .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed * 4)
            .take(MAX_COMPARED)
            .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
            .filter(|(distance, _)| *distance <= allowed)
            .min_by_key(|(distance, candidate)| (*distance, strsim::osa_distance(name, candidate)))
            .map(|(_, candidate)| candidate)
    })
}

/// "`a`, `b` or `c`", cut short if there are very many.
pub fn choices(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 24;
    let mut all: Vec<String> =
        names.iter().take(SHOWN).map(|n| format!("`{}`", n.as_ref())).collect();
    if names.len() > SHOWN {
        all.push(format!("one of {} more", names.len() - SHOWN));
    }
    match all.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => all.concat(),
    }
}
