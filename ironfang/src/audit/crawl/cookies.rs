//! The cookies of one chain of redirects. Many sites set one, and redirect until it comes back.

use std::collections::{BTreeMap, HashMap};

use reqwest::{Response, header::SET_COOKIE};
use toolcast_runtime::Url;

/// By origin and name. Attributes are ignored, since a cookie goes back only to the origin that set it.
#[derive(Default)]
pub struct Cookies(HashMap<url::Origin, BTreeMap<String, String>>);

impl Cookies {
    pub fn keep(&mut self, response: &Response) {
        let lines = response.headers().get_all(SET_COOKIE).iter();
        let pairs = lines.filter_map(|line| line.to_str().ok()?.split(';').next()?.split_once('='));
        let kept = self.0.entry(response.url().origin()).or_default();
        kept.extend(pairs.map(|(name, value)| (name.trim().into(), value.trim().into())));
    }

    pub fn header(&self, url: &Url) -> Option<String> {
        let pairs = self.0.get(&url.origin())?.iter().map(|(name, it)| format!("{name}={it}"));
        pairs.reduce(|all, pair| format!("{all}; {pair}"))
    }
}
