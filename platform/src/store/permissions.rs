//! The permissions behind scopes.

use std::fmt;

use toolcast_runtime::manifest::Scope;

use super::words;

/// What a member may do.
#[derive(Clone, Debug, PartialEq)]
pub enum Permissions {
    /// Everything, including what a later catalog adds.
    All,
    Only(Vec<String>),
}

impl Permissions {
    /// The permission that every member has.
    pub const MEMBERSHIP: &str = "membership";

    pub(super) fn parse(text: &str) -> Self {
        if text == "*" { Self::All } else { Self::Only(words(text)) }
    }

    /// The permission behind a scope: the one that it names, or else its own name.
    pub fn needed_for(scope: &Scope) -> &str {
        scope.permission.as_deref().unwrap_or(&scope.name)
    }

    pub fn allow(&self, scope: &Scope) -> bool {
        let needed = Self::needed_for(scope);
        match self {
            Self::All => true,
            Self::Only(held) => {
                needed == Self::MEMBERSHIP || held.iter().any(|permission| permission == needed)
            }
        }
    }
}

impl fmt::Display for Permissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("*"),
            Self::Only(held) => f.write_str(&held.join(" ")),
        }
    }
}
