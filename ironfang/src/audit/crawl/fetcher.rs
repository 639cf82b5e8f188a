//! The crawler's own requests: guarded, paced, and never to where the policy or robots.txt forbids.

use std::{collections::HashMap, sync::Arc, time::Duration};

use ironfang_browser::Bounds;
use reqwest::{
    Method, Response, StatusCode,
    header::{CONTENT_TYPE, COOKIE, LOCATION, USER_AGENT},
};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};
use toolcast_platform::Egress;
use toolcast_runtime::Url;

use super::{cookies::Cookies, robots::Robots, scope::Scope};
use crate::audit::visits::Link;

pub const AGENT: &str =
    concat!("Mozilla/5.0 (compatible; IronfangAudit/", env!("CARGO_PKG_VERSION"), ")");
const MAX_REDIRECTS: usize = 10;
const MAX_ROBOTS_BYTES: usize = 500 << 10;
const TIMEOUT: Duration = Duration::from_secs(30);

/// Why something could not be fetched.
type Fault = &'static str;

pub struct Fetcher<'a> {
    pub scope: Scope<'a>,
    egress: &'a Egress,
    robots: Mutex<HashMap<url::Origin, Result<Arc<Robots>, Fault>>>,
    /// When the last request started, and the gap between two.
    pace: Mutex<(Option<Instant>, Duration)>,
}

/// Where an address leads.
pub enum Probe {
    /// To a page of HTML, at this normalised address.
    Page(Url),
    /// To something that is not to be audited, for this reason.
    Elsewhere(&'static str),
    Status(u16),
    Broken(Fault),
}

impl Probe {
    pub fn link(&self) -> Link {
        match self {
            // A login may open these to a visitor.
            Self::Page(_) | Self::Elsewhere(_) | Self::Status(401 | 403) => Link::Works,
            Self::Status(429) => Link::Unknown,
            Self::Status(status) => Link::Broken(format!("HTTP status {status}")),
            Self::Broken(fault) => Link::Broken((*fault).into()),
        }
    }
}

impl<'a> Fetcher<'a> {
    pub fn new(scope: Scope<'a>, egress: &'a Egress) -> Self {
        let gap =
            Duration::from_micros(1_000_000 / scope.0.crawl_policy.requests_per_second.max(1));
        Self { scope, egress, robots: Mutex::default(), pace: Mutex::new((None, gap)) }
    }

    /// Follows redirects a step at a time, so that each can be refused before it is requested.
    pub async fn probe(&self, url: &Url) -> Probe {
        self.follow(url.clone()).await.unwrap_or_else(Probe::Broken)
    }

    async fn follow(&self, mut url: Url) -> Result<Probe, Fault> {
        let mut cookies = Cookies::default();
        for _ in 0..=MAX_REDIRECTS {
            let Some(page) = self.scope.page(&url) else {
                return Ok(Probe::Elsewhere("it redirects outside the allowed hosts and patterns"));
            };
            if !self.is_allowed(&url).await? {
                return Ok(Probe::Elsewhere("robots.txt forbids it"));
            }
            // Some servers answer HEAD wrongly, so only GET can show a fault.
            let response = match self.send(Method::HEAD, &url, &mut cookies).await {
                Ok(response) if response.status().as_u16() < 400 => response,
                _ => self.send(Method::GET, &url, &mut cookies).await?,
            };
            let kind = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
            let is_html = kind.is_none_or(|kind| kind.to_lowercase().contains("html"));
            match (redirect(&response), response.status().as_u16()) {
                (Some(next), _) => url = next,
                (None, status @ 400..) => return Ok(Probe::Status(status)),
                _ if is_html => return Ok(Probe::Page(page)),
                _ => return Ok(Probe::Elsewhere("it is not a page of HTML")),
            }
        }
        Err("it redirects too many times")
    }

    pub async fn is_allowed(&self, url: &Url) -> Result<bool, Fault> {
        Ok(self.scope.has_host(url)
            && (!self.scope.0.crawl_policy.respect_robots || self.robots(url).await?.allows(url)))
    }

    pub async fn robots(&self, url: &Url) -> Result<Arc<Robots>, Fault> {
        let mut known = self.robots.lock().await;
        if let Some(robots) = known.get(&url.origin()) {
            return robots.clone();
        }
        let file = url.join("/robots.txt").map_err(|_| "it is not a web address")?;
        // RFC 9309 has its redirects followed to any host.
        let robots = match self.file(file, MAX_ROBOTS_BYTES, |_| true).await {
            Ok(bytes) => {
                Ok(Arc::new(Robots::parse(&String::from_utf8_lossy(&bytes.unwrap_or_default()))))
            }
            Err(_) => Err("its server gave no usable answer when asked for robots.txt"),
        };
        if let Ok(robots) = &robots
            && self.scope.0.crawl_policy.respect_robots
        {
            let (_, gap) = &mut *self.pace.lock().await;
            *gap = robots.delay.max(*gap);
        }
        known.insert(url.origin(), robots.clone());
        robots
    }

    /// Where a page may take the browser. An origin whose robots.txt is not yet known is refused.
    pub async fn bounds(&self) -> Bounds {
        let (site, known) = (self.scope.0.clone(), self.robots.lock().await.clone());
        Bounds(Arc::new(move |url| {
            let robots = known.get(&url.origin()).and_then(|it| it.as_ref().ok());
            Scope(&site).page(url).is_some()
                && (!site.crawl_policy.respect_robots || robots.is_some_and(|it| it.allows(url)))
        }))
    }

    /// The first `most` bytes of a file, or `None` if there is none at an address that `is_allowed`.
    pub async fn file(
        &self,
        mut url: Url,
        most: usize,
        is_allowed: impl Fn(&Url) -> bool,
    ) -> Result<Option<Vec<u8>>, Fault> {
        let mut cookies = Cookies::default();
        for _ in 0..=MAX_REDIRECTS {
            if !is_allowed(&url) {
                break;
            }
            let mut response = self.send(Method::GET, &url, &mut cookies).await?;
            let status = response.status();
            match redirect(&response) {
                Some(next) => url = next,
                None if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
                    return Err("its server is failing");
                }
                None if !status.is_success() => break,
                None => {
                    let mut body = Vec::new();
                    while body.len() < most
                        && let Some(chunk) =
                            response.chunk().await.map_err(|_| "it was cut short")?
                    {
                        body.extend_from_slice(&chunk[..chunk.len().min(most - body.len())]);
                    }
                    return Ok(Some(body));
                }
            }
        }
        Ok(None)
    }

    /// Waits until the site may be asked again.
    pub async fn take_turn(&self) {
        let (last, gap) = &mut *self.pace.lock().await;
        if let Some(last) = last {
            sleep_until(*last + *gap).await;
        }
        *last = Some(Instant::now());
    }

    async fn send(
        &self,
        method: Method,
        url: &Url,
        cookies: &mut Cookies,
    ) -> Result<Response, Fault> {
        let request = self.egress.request(method, url.clone());
        let mut request =
            request.map_err(|_| "it is at an address that this server may not connect to")?;
        if let Some(cookies) = cookies.header(url) {
            request = request.header(COOKIE, cookies);
        }
        self.take_turn().await;
        let sent = request.header(USER_AGENT, AGENT).timeout(TIMEOUT).send().await;
        sent.inspect(|response| cookies.keep(response))
            .map_err(|_| "its server gave no usable answer")
    }
}

fn redirect(response: &Response) -> Option<Url> {
    let location =
        response.headers().get(LOCATION).filter(|_| response.status().is_redirection())?;
    response.url().join(&String::from_utf8_lossy(location.as_bytes())).ok()
}
