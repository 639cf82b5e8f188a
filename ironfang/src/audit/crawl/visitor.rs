//! Visits one address: sees where it leads, and captures and judges the page if there is one.

use std::{collections::HashSet, time::Duration};

use ironfang_browser::{Capture, Error, ImageFormat, Request, Response, Screenshot, Source};
use ironfang_generated::errors::ErrorCode;
use serde_json::{Value, json};
use toolcast_platform::jobs::Failure;
use toolcast_runtime::{Url, Uuid};

use super::fetcher::{AGENT, Fetcher, Probe};
use crate::audit::{
    proof,
    rules::{Judge, RuleResult},
    visits::{Link, Outcome, Page, Visit},
    worker::Auditor,
};

const PAGE_TIMEOUT: Duration = Duration::from_secs(60);

type Seen = (Outcome, Vec<RuleResult>);

pub struct Visitor<'a> {
    pub auditor: &'a Auditor,
    pub judge: &'a Judge,
    pub fetcher: Fetcher<'a>,
}

impl Visitor<'_> {
    /// Fails only when the fault is the server's or a rule's, and not the page's.
    pub async fn visit(&self, url: Url, depth: u64) -> Result<Visit, Failure> {
        let (id, probe) = (Uuid::now_v7(), self.fetcher.probe(&url).await);
        let (outcome, results) = match probe {
            Probe::Page(page) if page == url => self.capture(id, &url).await?,
            other => self.without_capture(other, depth),
        };
        Ok(Visit { id, url, depth, at: self.auditor.platform.store.time(), outcome, results })
    }

    fn without_capture(&self, probe: Probe, depth: u64) -> Seen {
        let link = probe.link();
        let (reason, status) = match probe {
            Probe::Page(page) => return (Outcome::Redirected(page), Vec::new()),
            // What is not there is the fault of the page that links to it.
            Probe::Status(404 | 410) | Probe::Elsewhere(_) if depth > 0 => {
                return (Outcome::Skipped(link), Vec::new());
            }
            Probe::Status(status) => {
                (format!("it answered with HTTP status {status}"), Some(status))
            }
            Probe::Elsewhere(reason) | Probe::Broken(reason) => (reason.into(), None),
        };
        (Outcome::Failed { reason, link }, self.judge.uncaptured(status))
    }

    async fn capture(&self, id: Uuid, url: &Url) -> Result<Seen, Failure> {
        let scope = self.fetcher.scope;
        let request = Request { bounds: Some(self.fetcher.bounds().await), ..self.request(url) };
        self.fetcher.take_turn().await;
        let capture = match self.auditor.browser.capture(&request).await {
            Ok(capture) => capture,
            Err(Error::OutOfBounds(other)) => return Ok(self.led_to(url, &other)),
            Err(error) => return self.refused(error),
        };
        let Some(response) = &capture.response else { return self.refused(Error::NotAPage) };
        if scope.page(&response.url).as_ref() != Some(url) {
            return Ok(self.led_to(url, &response.url));
        }
        let mut known = HashSet::new();
        let links = capture.links.iter().filter_map(|link| scope.page(&link.url));
        let links = links.filter(|link| known.insert(link.clone())).collect();
        let page = Page { facts: facts(&capture, response), links };
        let results = self.judge.page(&capture, response);
        proof::keep_artefacts(&self.auditor.platform, id, capture).await?;
        Ok((Outcome::Captured(page), results))
    }

    /// A page that moved on to `other` is not captured, and `other` gets a visit of its own.
    fn led_to(&self, url: &Url, other: &Url) -> Seen {
        let page = self.fetcher.scope.page(other).filter(|page| page != url);
        (page.map_or(Outcome::Skipped(Link::Works), Outcome::Redirected), Vec::new())
    }

    fn request(&self, url: &Url) -> Request {
        let policy = &self.fetcher.scope.0.crawl_policy;
        Request {
            user_agent: Some(AGENT.into()),
            screenshot: Some(Screenshot { format: ImageFormat::Jpeg, ..Screenshot::default() }),
            html: true,
            text: true,
            metadata: true,
            links: true,
            selectors: self.judge.selectors(),
            max_response_bytes: policy.max_response_bytes,
            timeout: PAGE_TIMEOUT,
            ..Request::new(Source::Url(url.clone()))
        }
    }

    fn refused(&self, error: Error) -> Result<Seen, Failure> {
        let sentence = format!("The audit cannot go on: {error}.");
        let link = match error {
            Error::NotInstalled | Error::Unavailable => {
                return Err(Failure::Retry(ErrorCode::BrowserUnavailable.error(sentence), None));
            }
            Error::BadSelector(_) => {
                return Err(Failure::Final(ErrorCode::TargetFailed.error(sentence)));
            }
            Error::HttpStatus(status) => return Ok(self.without_capture(Probe::Status(status), 0)),
            Error::NotAPage => return Ok((Outcome::Skipped(Link::Works), Vec::new())),
            Error::TooLarge { .. } => Link::Works,
            _ => Link::Unknown,
        };
        Ok((Outcome::Failed { reason: error.to_string(), link }, Vec::new()))
    }
}

fn facts(capture: &Capture, response: &Response) -> Value {
    let mut headers = response.headers.clone();
    // Evidence is passed around, and a cookie may be a credential.
    headers.remove("set-cookie");
    let redirects =
        response.redirects.iter().map(|it| json!({ "url": it.url, "status": it.status }));
    json!({
        "final_url": response.url,
        "redirects": Vec::from_iter(redirects),
        "http_status": response.status,
        "headers": headers,
        "remote_address": response.remote_address,
        "metadata": capture.metadata,
        "browser": capture.browser_version,
        "truncated": ([&capture.html, &capture.text].into_iter().flatten().any(|it| it.truncated)),
    })
}
