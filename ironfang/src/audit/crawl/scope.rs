//! Which addresses belong to a crawl, and which of them are the same page.

use toolcast_runtime::Url;
use url::Position;

use crate::audit::sites::Site;

const MAX_URL_BYTES: usize = 2048;

#[derive(Clone, Copy)]
pub struct Scope<'a>(pub &'a Site);

impl Scope<'_> {
    pub fn start(self) -> Url {
        self.normalise(&self.0.primary_url)
    }

    /// Whether it is on an allowed host, at the usual port or the site's own.
    pub fn has_host(self, url: &Url) -> bool {
        matches!(url.scheme(), "http" | "https")
            && self.0.crawl_policy.allowed_hosts.iter().any(|host| Some(&**host) == url.host_str())
            && (url.port().is_none() || url.port() == self.0.primary_url.port())
            && url.username().is_empty()
            && url.password().is_none()
    }

    /// The page that `url` names, if the policy lets it be crawled. The start always may be.
    pub fn page(self, url: &Url) -> Option<Url> {
        let policy = &self.0.crawl_policy;
        let url = self.has_host(url).then(|| self.normalise(url))?;
        let fits = |patterns: &[String]| patterns.iter().any(|it| matches(&plain(it), url.path()));
        let is_wanted = (policy.include_patterns.is_empty() || fits(&policy.include_patterns))
            && !fits(&policy.exclude_patterns)
            && url.as_str().len() <= MAX_URL_BYTES;
        // A start often redirects to itself on HTTPS, or on the `www.` twin.
        let is_start = || url[Position::BeforePath..] == self.start()[Position::BeforePath..];
        (is_wanted || is_start()).then_some(url)
    }

    fn normalise(self, url: &Url) -> Url {
        let policy = &self.0.crawl_policy;
        let name = |pair: &str| pair.split('=').next().unwrap_or_default().to_owned();
        let is_in = |names: &[String], pair: &str| names.iter().any(|it| matches(it, &name(pair)));
        let query = plain(url.query().unwrap_or_default());
        let mut pairs = Vec::from_iter(query.split('&').filter(|pair| {
            !pair.is_empty()
                && !is_in(&policy.ignored_parameters, pair)
                && policy.identity_parameters.as_ref().is_none_or(|names| is_in(names, pair))
        }));
        pairs.sort_by_cached_key(|pair| name(pair));
        let mut normal = url.clone();
        normal.set_path(&plain(url.path()));
        normal.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
        normal.set_fragment(None);
        normal
    }
}

/// One spelling of percent escapes: upper case, none that is needless, and all that are needed.
pub fn plain(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.as_bytes());
    while let [first, after @ ..] = rest {
        let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
        let escaped = digit(0).zip(digit(1)).filter(|_| *first == b'%');
        let byte = escaped.map_or(*first, |(high, low)| (high * 16 + low) as u8);
        let is_bare = escaped.is_none() && byte.is_ascii_graphic();
        if is_bare || byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            plain.push(byte.into());
        } else {
            plain.push_str(&format!("%{byte:02X}"));
        }
        rest = &after[if escaped.is_some() { 2 } else { 0 }..];
    }
    plain
}

/// Whether all of `text` fits `pattern`, in which `*` stands for any characters.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let Some(rest) = text.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    let rest = parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1));
    rest.is_some_and(|rest| rest.ends_with(last))
}
