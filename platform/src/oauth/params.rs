//! The parameters of a query or a form.

use super::OauthError;
use crate::store::words;

/// Clients send these out of habit. They are passed over, and never granted for being asked.
const OPENID_SCOPES: [&str; 4] = ["offline_access", "openid", "profile", "email"];

pub struct Params(Vec<(String, String)>);

impl Params {
    /// An empty value is an absent one, as OAuth says. So is one that no database could hold.
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs = url::form_urlencoded::parse(encoded).into_owned();
        Self(pairs.filter(|(_, value)| !value.is_empty() && !value.contains('\0')).collect())
    }

    pub fn all<'p>(&'p self, name: &'p str) -> impl Iterator<Item = &'p str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// A page's own field, where a missing one is as good as an empty one.
    pub fn field(&self, name: &'static str) -> &str {
        self.all(name).last().unwrap_or_default()
    }

    pub(super) fn optional(&self, name: &'static str) -> Result<Option<&str>, OauthError> {
        let mut values = self.all(name);
        let first = values.next();
        values.next().map_or(Ok(first), |_| Err(OauthError::request(format!("{name} is repeated"))))
    }

    pub(super) fn required(&self, name: &'static str) -> Result<&str, OauthError> {
        self.optional(name)?.ok_or_else(|| OauthError::request(format!("{name} is missing")))
    }

    pub(super) fn scopes(&self) -> Result<Vec<String>, OauthError> {
        Ok(words(self.optional("scope")?.unwrap_or_default()))
    }

    /// The scopes asked for, if any were. Each must be one of `allowed`.
    pub(super) fn scopes_within(
        &self,
        allowed: &[String],
    ) -> Result<Option<Vec<String>>, OauthError> {
        let asked = self.scopes()?;
        let is_wider =
            |scope: &&String| !allowed.contains(scope) && !OPENID_SCOPES.contains(&scope.as_str());
        if let Some(scope) = asked.iter().find(is_wider) {
            return Err(OauthError::new("invalid_scope", format!("{scope} was not granted")));
        }
        let kept = Vec::from_iter(allowed.iter().filter(|scope| asked.contains(scope)).cloned());
        Ok(Some(kept).filter(|kept| !kept.is_empty()))
    }
}
