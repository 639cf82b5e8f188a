//! Durations as people write them.

use std::{fmt, str::FromStr, time};

use serde::{Deserialize, Serialize};

const UNITS: [(&str, u64); 5] =
    [("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];

/// A whole number and a unit: `250ms`, `5s`, `30m`, `2h` or `7d`.
///
/// ```
/// let wait: toolcast_manifest::Duration = "90s".parse()?;
/// assert_eq!(std::time::Duration::from(wait).as_secs(), 90);
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Duration(u64);

impl Duration {
    /// The regular expression that every duration matches.
    pub const PATTERN: &str = "^[0-9]+(ms|s|m|h|d)$";

    /// A duration of this many milliseconds.
    pub const fn from_millis(millis: u64) -> Self {
        Self(millis)
    }

    /// A duration of this many seconds.
    pub const fn from_secs(secs: u64) -> Self {
        Self(secs.saturating_mul(1000))
    }

    /// The length in milliseconds.
    pub const fn as_millis(self) -> u64 {
        self.0
    }
}

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = text[..text.len() - unit.len()].parse::<u64>().ok();
        let scale = UNITS.iter().find(|(name, _)| *name == unit);
        let millis = count.zip(scale).and_then(|(count, (_, scale))| count.checked_mul(*scale));
        millis.map(Self).ok_or_else(|| "expected a duration such as 250ms, 5s, 30m or 2h".into())
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match UNITS.iter().find(|(_, scale)| self.0 >= *scale && self.0.is_multiple_of(*scale)) {
            Some((unit, scale)) => write!(f, "{}{unit}", self.0 / scale),
            None => f.write_str("0s"),
        }
    }
}

impl From<Duration> for time::Duration {
    fn from(duration: Duration) -> Self {
        Self::from_millis(duration.0)
    }
}

crate::serde_as_text!(Duration);
