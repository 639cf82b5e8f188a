//! A breadth-first crawl. Each visit is stored, so a later attempt goes on from where this one stops.

mod cookies;
mod fetcher;
mod robots;
mod scope;
mod sitemaps;
mod visitor;

use std::collections::{HashMap, HashSet, VecDeque};

use anyhow::Result;
use futures_util::future::join_all;
use ironfang_generated::types::SiteAudit;
use toolcast_platform::jobs::Failure;
use toolcast_runtime::Url;

use super::{
    audits,
    rules::{Judge, Verdict},
    sites::Site,
    visits::{self, Link, Outcome, Visit},
    worker::Auditor,
};
use fetcher::Fetcher;
use scope::Scope;
use visitor::Visitor;

const PAGES_AT_ONCE: u64 = 2;
const MAX_DISCOVERED: usize = 10_000;

pub struct Crawl<'a> {
    visitor: Visitor<'a>,
    /// The addresses still to visit, with their depths.
    waiting: VecDeque<(Url, u64)>,
    discovered: HashSet<Url>,
    /// What is known of each address that has been tried.
    tried: HashMap<Url, Link>,
    visits: i64,
    captured: u64,
    failed: u64,
    first_failure: Option<String>,
    /// Ends a crawl among endless addresses that give no page, and the checking of links.
    max_tried: usize,
}

impl<'a> Crawl<'a> {
    pub async fn resume(
        auditor: &'a Auditor,
        site: &'a Site,
        judge: &'a Judge,
        audit: &SiteAudit,
    ) -> Result<Self> {
        let fetcher = Fetcher::new(Scope(site), &auditor.platform.egress);
        let bound = usize::try_from(audit.page_bound)?;
        let listed = sitemaps::pages(&fetcher, bound).await;
        let mut crawl = Self {
            visitor: Visitor { auditor, judge, fetcher },
            waiting: VecDeque::new(),
            discovered: HashSet::new(),
            tried: HashMap::new(),
            visits: 0,
            captured: 0,
            failed: 0,
            first_failure: None,
            max_tried: 100 + 5 * bound,
        };
        crawl.discover(&[Scope(site).start()], 0);
        crawl.discover(&listed, 1);
        let mut connection = auditor.platform.store.pool().acquire().await?;
        while let Some(visit) = visits::get(&mut connection, audit.id, crawl.visits).await? {
            crawl.learn(&visit);
        }
        Ok(crawl)
    }

    /// Visits addresses until there are no more, or the audit has its bound of pages.
    pub async fn capture(&mut self, audit: &mut SiteAudit) -> Result<(), Failure> {
        loop {
            let batch = self.next(PAGES_AT_ONCE.min(audit.page_bound - self.captured));
            if batch.is_empty() {
                return Ok(());
            }
            let visitor = &self.visitor;
            let visits =
                Vec::from_iter(batch.into_iter().map(|(url, depth)| visitor.visit(url, depth)));
            for visit in join_all(visits).await {
                self.record(audit, &visit?).await?;
            }
        }
    }

    pub fn first_failure(&self) -> Option<&str> {
        self.first_failure.as_deref()
    }

    /// Judges a page's links, asking about those that the crawl did not reach.
    pub async fn check_links(&mut self, links: &[Url]) -> Verdict {
        let (mut broken, mut is_sure) = (Vec::new(), true);
        for url in links {
            if !self.tried.contains_key(url) && self.tried.len() < self.max_tried {
                self.tried.insert(url.clone(), self.visitor.fetcher.probe(url).await.link());
            }
            match self.tried.get(url) {
                Some(Link::Works) => {}
                Some(Link::Broken(why)) => broken.push(format!("{url} ({why})")),
                Some(Link::Unknown) | None => is_sure = false,
            }
        }
        match broken.len() {
            0 if is_sure => Verdict::Pass,
            0 => Verdict::Undecided,
            count => Verdict::fail(format!("Broken links: {count}."), Some(&broken.join("\n"))),
        }
    }

    fn next(&mut self, most: u64) -> Vec<(Url, u64)> {
        let mut batch: Vec<(Url, u64)> = Vec::new();
        while (batch.len() as u64) < most
            && self.tried.len() < self.max_tried
            && let Some((url, depth)) = self.waiting.pop_front()
        {
            if !self.tried.contains_key(&url) && batch.iter().all(|(taken, _)| *taken != url) {
                batch.push((url, depth));
            }
        }
        batch
    }

    async fn record(&mut self, audit: &mut SiteAudit, visit: &Visit) -> Result<()> {
        let mut transaction = self.visitor.auditor.platform.store.begin().await?;
        visits::add(&mut transaction, audit.id, self.visits, visit).await?;
        self.learn(visit);
        audit.captured_page_count = self.captured;
        audit.error_page_count = self.failed;
        audit.discovered_page_count = self.discovered.len() as u64;
        audits::update(&mut transaction, audit, None).await?;
        transaction.commit().await
    }

    fn learn(&mut self, visit: &Visit) {
        let link = match &visit.outcome {
            Outcome::Captured(page) => {
                self.captured += 1;
                self.discover(&page.links, visit.depth + 1);
                Link::Works
            }
            Outcome::Failed { reason, link } => {
                self.failed += 1;
                self.first_failure.get_or_insert_with(|| format!("at {}, {reason}", visit.url));
                link.clone()
            }
            Outcome::Redirected(page) => {
                self.discovered.insert(page.clone());
                self.waiting.push_front((page.clone(), visit.depth));
                Link::Works
            }
            Outcome::Skipped(link) => link.clone(),
        };
        self.tried.insert(visit.url.clone(), link);
        self.visits += 1;
    }

    fn discover(&mut self, urls: &[Url], depth: u64) {
        if depth > self.visitor.fetcher.scope.0.crawl_policy.max_depth {
            return;
        }
        for url in urls {
            if self.discovered.len() < MAX_DISCOVERED && self.discovered.insert(url.clone()) {
                self.waiting.push_back((url.clone(), depth));
            }
        }
    }
}
