//! The flaws that were found in a description.

use std::{collections::BTreeSet, fmt};

use super::{Place, Places};
use crate::diagnostic::printable;

const MAX_WARNINGS: usize = 10_000;

/// A flaw that was repaired or skipped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    /// The file that holds it.
    pub file: String,
    /// Its line, from 1.
    pub line: u32,
    /// Its JSON pointer within the file.
    pub pointer: String,
    /// What is wrong, and what was done about it.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n  --> {}:{} #{}", self.message, self.file, self.line, self.pointer)
    }
}

/// Flaws as they are found. Each is kept once, however many references lead to it.
#[derive(Default)]
pub struct Flaws(BTreeSet<(Place, String)>);

impl Flaws {
    pub fn add(&mut self, place: Place, message: &str) {
        if self.0.len() < MAX_WARNINGS {
            self.0.insert((place, printable(message)));
        } else if self.0.len() == MAX_WARNINGS {
            let message = format!("there are over {MAX_WARNINGS} flaws, and no more are reported");
            self.0.insert((place, message));
        }
    }

    pub fn locate(&self, places: &Places) -> Vec<Warning> {
        Vec::from_iter(self.0.iter().map(|(place, message)| {
            let pointer = places.keys(*place).fold(String::new(), |rest, key| {
                format!("/{}{rest}", printable(&key).replace('~', "~0").replace('/', "~1"))
            });
            let (file, line) = (printable(places.file(*place)), places.line(*place));
            Warning { file, line, pointer: printable(&pointer), message: message.clone() }
        }))
    }
}
