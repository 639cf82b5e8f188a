//! Changes to whole words, lines and brackets, most of which leave YAML or JSON readable.

use std::{collections::BTreeSet, ops::Range};

use fastrand::Rng;

/// Words at the edge of what something takes, between spaces.
const ODD_WORDS: &str = "0 -1 1e999 0.5 18446744073709551616 -9223372036854775808 null true \
    type self Self crate String Option _ é 注文 a? a.b a-b A %2F %C3%A9 \\n \\u0000 \\ud83d '' [] {}";

/// Makes new inputs from old ones and from pieces of the seeds.
pub struct Mutator {
    /// The seeds' pieces of each of the [`KINDS`].
    pieces: [Vec<Vec<u8>>; 3],
}

type Finder = fn(&[u8]) -> Vec<Range<usize>>;
const KINDS: [Finder; 3] = [words, lines, brackets];

impl Mutator {
    /// Takes its pieces from `seeds`.
    pub fn new(seeds: &[Vec<u8>]) -> Self {
        let mut pieces = KINDS.map(|find| {
            let all = seeds.iter().flat_map(|seed| find(seed).into_iter().map(|at| &seed[at]));
            Vec::from_iter(BTreeSet::from_iter(all).into_iter().map(Vec::from))
        });
        pieces[0].extend(ODD_WORDS.split(' ').map(Vec::from));
        Self { pieces }
    }

    /// `input` with one piece replaced, added or removed. `seed` decides which.
    pub fn change(&self, input: &[u8], seed: u64) -> Vec<u8> {
        let mut random = Rng::with_seed(seed);
        let kind = random.usize(..KINDS.len());
        let places = KINDS[kind](input);
        let place = random.choice(&places).cloned().unwrap_or_default();
        let foreign = random.choice(&self.pieces[kind]).map_or(&[][..], Vec::as_slice);
        let new = match random.usize(..8) {
            0 => Vec::new(),
            1 => [foreign, &input[place.clone()]].concat(),
            2 | 3 => input[random.choice(&places).cloned().unwrap_or_default()].into(),
            _ => foreign.into(),
        };
        [&input[..place.start], &new, &input[place.end..]].concat()
    }
}

fn words(text: &[u8]) -> Vec<Range<usize>> {
    let is_letter = |byte: &u8| !b" \n:,{}[]\"'/".contains(byte);
    let runs = text.chunk_by(|a, b| is_letter(a) == is_letter(b));
    ranges(runs).filter(|run| is_letter(&text[run.start])).collect()
}

fn lines(text: &[u8]) -> Vec<Range<usize>> {
    ranges(text.split_inclusive(|byte| *byte == b'\n')).collect()
}

fn brackets(text: &[u8]) -> Vec<Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, byte) in text.iter().enumerate() {
        match byte {
            b'{' | b'[' => open.push(at),
            b'}' | b']' => found.extend(open.pop().map(|start| start..at + 1)),
            _ => {}
        }
    }
    found
}

/// Where each of a text's consecutive parts is.
fn ranges<'t>(parts: impl Iterator<Item = &'t [u8]>) -> impl Iterator<Item = Range<usize>> {
    parts.scan(0, |end, part| {
        *end += part.len();
        Some(*end - part.len()..*end)
    })
}
