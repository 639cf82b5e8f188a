//! Ranking tools against a request, by BM25 over weighted parts of each.

use foldhash::{HashMap, HashSet};
use toolcast_manifest::{Handler, Manifest, Operation, Tool};

use super::words;

/// BM25's usual constants: how fast repeats stop counting, and how much length counts against a tool.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// What a related word, or one that only starts the same, is worth beside the word itself.
const NEAR_MATCH: f32 = 0.6;

pub struct Index {
    /// Each word, with the tools that have it and how much it says about each.
    postings: HashMap<String, Vec<(usize, f32)>>,
    /// The words of each tool's summary.
    summaries: Vec<Vec<String>>,
}

impl Index {
    pub fn new(manifest: &Manifest) -> Self {
        let parts: Vec<_> = manifest.tools.iter().map(parts_of).collect();
        let average = |part: usize| {
            parts.iter().map(|tool| tool[part].1.len()).sum::<usize>() as f32 / parts.len() as f32
        };
        let averages: [f32; 5] = std::array::from_fn(average);
        let mut postings: HashMap<String, Vec<(usize, f32)>> = HashMap::default();
        for (index, tool) in parts.iter().enumerate() {
            let mut counts: HashMap<&str, f32> = HashMap::default();
            for ((weight, words), average) in tool.iter().zip(averages) {
                let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * words.len() as f32 / average;
                words.iter().for_each(|word| *counts.entry(word).or_default() += weight / length);
            }
            for (word, count) in counts {
                postings
                    .entry(word.into())
                    .or_default()
                    .push((index, count / (count + SATURATION)));
            }
        }
        let summaries = manifest.tools.iter().map(|tool| words::of(summary(&tool.operation)));
        Self { postings, summaries: summaries.collect() }
    }

    /// The positions of the tools that match any word of `query`, best first.
    pub fn rank(&self, query: &str) -> Vec<usize> {
        let asked = words::of(query);
        let mut scores = vec![0.0_f32; self.summaries.len()];
        let mut matched = HashSet::default();
        for word in &asked {
            self.scores(word, &mut matched).for_each(|(index, score)| scores[index] += score);
        }
        let mut ranked = Vec::from_iter((0..scores.len()).filter(|index| scores[*index] > 0.0));
        // A plural hints at a list. It orders the tools that were found, and finds no others.
        if words::has_plural(query) && !asked.iter().any(|word| word == "list") {
            self.scores("list", &mut matched).for_each(|(index, score)| scores[index] += score);
        }
        // A tool that does only what was asked beats one whose summary has other words too.
        for (score, summary) in scores.iter_mut().zip(&self.summaries) {
            let asked_for = summary.iter().filter(|word| matched.contains(word.as_str())).count();
            *score *= 1.0 + asked_for as f32 / summary.len().max(1) as f32;
        }
        ranked.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        ranked
    }

    /// What `word` is worth to each tool that has it. The forms that it matches join `matched`.
    fn scores<'a>(
        &'a self,
        word: &str,
        matched: &mut HashSet<&'a str>,
    ) -> impl Iterator<Item = (usize, f32)> {
        // A word counts once for each tool, in whichever form matches it best.
        let mut best: HashMap<usize, f32> = HashMap::default();
        for (known, postings) in &self.postings {
            let Some(closeness) = closeness(word, known) else { continue };
            matched.insert(known);
            for (index, worth) in postings {
                let score = best.entry(*index).or_default();
                *score = score.max(closeness * worth);
            }
        }
        let rarity = ((self.summaries.len() as f32 + 1.0) / (best.len() as f32 + 0.5)).ln();
        best.into_iter().map(move |(index, score)| (index, rarity * score))
    }
}

/// A tool's description up to its first full stop or line break.
pub fn summary(operation: &Operation) -> &str {
    let line = operation.description.lines().next().unwrap_or_default();
    line.find(". ").map_or(line, |stop| &line[..=stop])
}

fn closeness(asked: &str, known: &str) -> Option<f32> {
    if asked == known { Some(1.0) } else { words::are_related(asked, known).then_some(NEAR_MATCH) }
}

/// The words of each part of a tool, after what a word there is worth.
fn parts_of(Tool { operation, .. }: &Tool) -> [(f32, Vec<String>); 5] {
    let path = match &operation.handler {
        Handler::Http(binding) => {
            binding.target.path.iter().filter_map(toolcast_manifest::Part::text).collect()
        }
        _ => Vec::new(),
    };
    let summary = summary(operation);
    let fields: Vec<&str> = operation.fields().map(|(name, _)| name.as_str()).collect();
    [
        (1.5, words::of(&operation.name)),
        (1.5, words::of(&format!("{} {summary}", operation.title.as_deref().unwrap_or_default()))),
        (0.7, words::of(&path.join(" "))),
        (0.4, words::of(&operation.description[summary.len()..])),
        (0.1, words::of(&fields.join(" "))),
    ]
}
