//! The parameters of a query or a form.

use super::OauthError;
use crate::store::words;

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

    /// The scopes asked for, once each. Refresh tokens need no asking, so `offline_access` is dropped.
    pub(super) fn scopes(&self) -> Result<Vec<String>, OauthError> {
        let (mut scopes, mut seen) =
            (words(self.optional("scope")?.unwrap_or_default()), std::collections::HashSet::new());
        scopes.retain(|scope| scope != "offline_access" && seen.insert(scope.clone()));
        Ok(scopes)
    }
}
