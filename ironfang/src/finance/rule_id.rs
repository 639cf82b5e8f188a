//! How rule ids are taken apart, ordered and matched.

const MAX_SUGGESTIONS: usize = 5;
const MAX_EDITS: usize = 2;

/// A part of an id, without its case or its leading zeros. Numbers sort first, and by value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Number(u64),
    Word(String),
}

/// The runs of letters and of digits in `text`.
pub fn parts(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::as_bytes);
    words
        .flat_map(|word| word.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()))
        .flat_map(str::from_utf8)
}

/// Sorts `BR-9` before `BR-10`, and both before `BR-AE-01`.
pub fn natural_key(id: &str) -> Vec<Part> {
    parts(id)
        .map(|part| part.parse().map_or_else(|_| Part::Word(part.to_uppercase()), Part::Number))
        .collect()
}

/// The ids that someone who wrote `wanted` most probably meant.
pub fn nearest<'a>(wanted: &str, ids: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let wanted = Spelling::of(wanted);
    let scored: Vec<_> =
        ids.filter_map(|id| Some((wanted.distance(&Spelling::of(id))?, id))).collect();
    let least = scored.iter().map(|(distance, _)| distance).min();
    let best = scored.iter().filter(|(distance, _)| Some(distance) == least);
    best.map(|(_, id)| *id).take(MAX_SUGGESTIONS).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    /// Only punctuation or zeros differ: `BR-1` for `BR-01`.
    Formatting,
    /// One end is left off: `R120` for `PEPPOL-EN16931-R120`.
    Shortened,
    Edits(usize),
}

struct Spelling {
    key: Vec<Part>,
    letters: String,
}

impl Spelling {
    fn of(id: &str) -> Self {
        Self { key: natural_key(id), letters: parts(id).map(str::to_uppercase).collect() }
    }

    fn distance(&self, id: &Self) -> Option<Distance> {
        if self.key == id.key || self.letters == id.letters {
            return Some(Distance::Formatting);
        }
        if self.key.len() > 1 && (id.key.starts_with(&self.key) || id.key.ends_with(&self.key)) {
            return Some(Distance::Shortened);
        }
        let edits = strsim::osa_distance(&self.letters, &id.letters);
        (edits <= MAX_EDITS).then_some(Distance::Edits(edits))
    }
}
