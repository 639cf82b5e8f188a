//! A crawl policy, as the operator gives it.

use clap::{Args, value_parser};
use ironfang_generated::types::CrawlPolicy;
use toolcast_runtime::Url;

pub const MAX_PAGES: u64 = 1000;

/// What is left out stays as it is. A list is replaced, and '' empties it.
#[derive(Args)]
pub struct PolicyOptions {
    /// A host to crawl besides the URL's own [default: its twin with or without www.]
    #[arg(long = "host", value_name = "HOST", value_parser = host)]
    hosts: Option<Vec<String>>,
    /// Crawl only the paths that match, such as '/docs/*'
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    include: Option<Vec<String>>,
    /// Never crawl the paths that match
    #[arg(long, value_name = "PATTERN", value_parser = pattern)]
    exclude: Option<Vec<String>>,
    /// A query parameter that does not make a different page [default: utm_*, gclid, fbclid]
    #[arg(long, value_name = "NAME")]
    ignore_parameter: Option<Vec<String>>,
    /// The only query parameters that do make a different page; '*' for all [default: *]
    #[arg(long, value_name = "NAME")]
    identity_parameter: Option<Vec<String>>,
    /// Whether to obey robots.txt [default: true]
    #[arg(long, value_name = "BOOL")]
    respect_robots: Option<bool>,
    /// The most pages in one audit [default: 200]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_PAGES))]
    max_pages: Option<u64>,
    /// How many links from the start to go [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(0..=100))]
    max_depth: Option<u64>,
    /// The crawler's most requests a second [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=100))]
    requests_per_second: Option<u64>,
    /// The largest page [default: 8388608]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1024..=16 << 20))]
    max_response_bytes: Option<u64>,
}

pub fn standard(url: &Url) -> CrawlPolicy {
    let twin = url
        .domain()
        .map(|name| name.strip_prefix("www.").map_or_else(|| format!("www.{name}"), String::from));
    CrawlPolicy {
        allowed_hosts: Vec::from_iter(twin),
        include_patterns: Vec::new(),
        exclude_patterns: Vec::new(),
        ignored_parameters: ["utm_*", "gclid", "fbclid"].map(String::from).into(),
        identity_parameters: None,
        respect_robots: true,
        max_pages: 200,
        max_depth: 5,
        requests_per_second: 5,
        max_response_bytes: 8 << 20,
    }
}

impl PolicyOptions {
    pub fn over(self, old: CrawlPolicy, url: &Url) -> CrawlPolicy {
        let filled =
            |list: Vec<String>| Vec::from_iter(list.into_iter().filter(|it| !it.is_empty()));
        let own = url.host_str().unwrap_or_default();
        let mut allowed_hosts = self.hosts.map_or(old.allowed_hosts, filled);
        allowed_hosts.retain(|host| host != own);
        allowed_hosts.insert(0, own.into());
        CrawlPolicy {
            allowed_hosts,
            include_patterns: self.include.map_or(old.include_patterns, filled),
            exclude_patterns: self.exclude.map_or(old.exclude_patterns, filled),
            ignored_parameters: self.ignore_parameter.map_or(old.ignored_parameters, filled),
            identity_parameters: (self.identity_parameter.map(filled))
                .or(old.identity_parameters)
                .filter(|names| *names != ["*"]),
            respect_robots: self.respect_robots.unwrap_or(old.respect_robots),
            max_pages: self.max_pages.unwrap_or(old.max_pages),
            max_depth: self.max_depth.unwrap_or(old.max_depth),
            requests_per_second: self.requests_per_second.unwrap_or(old.requests_per_second),
            max_response_bytes: self.max_response_bytes.unwrap_or(old.max_response_bytes),
        }
    }
}

fn host(text: &str) -> Result<String, &'static str> {
    if text.is_empty() {
        return Ok(String::new());
    }
    let host = url::Host::parse(text).ok().filter(|_| !text.contains('*'));
    host.map(|host| host.to_string()).ok_or("give one host alone, such as shop.example.com")
}

fn pattern(text: &str) -> Result<String, &'static str> {
    let is_path = text.is_empty() || text.starts_with(['/', '*']);
    is_path.then(|| text.into()).ok_or("a pattern is a whole path, so it starts with / or *")
}
