//! One capture: load the page, let it settle, and take the outputs.

use std::time::Duration;

use serde_json::json;
use tokio::{sync::watch, time::timeout};
use url::Url;

use crate::{
    Capture, Error, Request, Source,
    cdp::Failure,
    output,
    request::Viewport,
    tab::{Events, Tab, World},
    watcher::{Progress, Watcher},
};

/// A page has settled once its document stays the same for this long on its own clock, which
/// jumps to the next timer whenever the page has nothing to run and no request to wait for.
const QUIET_MILLISECONDS: u32 = 1000;
/// A page that never stops changing is captured after this many such periods.
const MAX_PERIODS: usize = 5;
/// One that keeps a request open, and so holds its clock, is captured after this much real time.
const MAX_SETTLING: Duration = Duration::from_secs(5);

pub(crate) struct Job<'j> {
    pub tab: &'j Tab,
    pub request: &'j Request,
    pub url: Url,
    pub viewport: Viewport,
}

impl Job<'_> {
    pub async fn run(&self, events: Events) -> Result<Capture, Error> {
        let (sender, progress) = watch::channel(Progress::default());
        // Events come first, since they explain a command that failed.
        tokio::select! {
            biased;
            error = self.tab.proxy.exhausted() => Err(error),
            error = Watcher::new(self.tab, self.request, sender).run(events) => Err(error),
            result = self.capture(progress) => Ok(result?),
        }
    }

    async fn capture(&self, mut progress: watch::Receiver<Progress>) -> Result<Capture, Failure> {
        self.navigate().await?;
        progress.wait_for(|progress| progress.loaded).await.map_err(Error::ours)?;
        // A script may move to another page at any moment, and then that is the one to capture.
        loop {
            let navigations = progress.borrow().navigations;
            let mut moves = progress.clone();
            let attempt = tokio::select! {
                biased;
                _ = moves.wait_for(|now| now.navigations != navigations) => None,
                result = self.capture_document(&mut progress) => Some(result),
            };
            if let Some(result) = attempt {
                return Ok(Capture {
                    response: progress.borrow().response.clone(),
                    browser_version: self.tab.chromium().version.clone(),
                    ..result?
                });
            }
            while !progress.borrow().loaded {
                self.pass_time(&mut progress, |progress| progress.loaded).await?;
            }
        }
    }

    async fn navigate(&self) -> Result<(), Failure> {
        let Self { tab, request, .. } = self;
        let user_agent = request.user_agent.clone();
        let user_agent =
            user_agent.unwrap_or_else(|| request.device.user_agent(&tab.chromium().version));
        let mut setup = vec![
            tab.page.run("Emulation.setUserAgentOverride", json!({ "userAgent": user_agent })),
        ];
        if self.viewport.handheld {
            let params = json!({ "enabled": true, "maxTouchPoints": 5 });
            setup.push(tab.page.run("Emulation.setTouchEmulationEnabled", params));
        }
        if request.bounds.is_some() || matches!(request.source, Source::Html(_)) {
            let params = json!({ "patterns": [{ "resourceType": "Document" }] });
            setup.push(tab.page.run("Fetch.enable", params));
        }
        tab.resize(self.viewport).await?;
        for step in setup {
            step.await?;
        }
        // The events tell how it went, in more detail than the answer.
        tab.page.run("Page.navigate", json!({ "url": self.url })).await.map(drop)
    }

    async fn capture_document(
        &self,
        progress: &mut watch::Receiver<Progress>,
    ) -> Result<Capture, Failure> {
        let world = self.tab.isolated_world().await?;
        match timeout(MAX_SETTLING, self.settle(&world, progress)).await {
            Ok(settled) => settled?,
            Err(_) => {
                let params = json!({ "policy": "pause" });
                self.tab.page.run("Emulation.setVirtualTimePolicy", params).await?;
            }
        }
        output::take(self, &world).await
    }

    async fn settle(
        &self,
        world: &World<'_>,
        progress: &mut watch::Receiver<Progress>,
    ) -> Result<(), Failure> {
        let screenshot = self.request.screenshot.as_ref();
        let whole_page = self.request.pdf.is_some()
            || screenshot.is_some_and(|it| it.full_page || it.selector.is_some());
        let changed = || world.call::<bool>(include_str!("scripts/changed.js"), json!(whole_page));
        changed().await?;
        for _ in 0..MAX_PERIODS {
            self.pass_time(progress, |_| false).await?;
            if !changed().await? {
                break;
            }
        }
        Ok(())
    }

    /// Runs the page's clock for one quiet period, after which it stands still.
    async fn pass_time(
        &self,
        progress: &mut watch::Receiver<Progress>,
        enough: fn(&Progress) -> bool,
    ) -> Result<(), Failure> {
        let spent = progress.borrow().budgets_spent;
        let params = json!({
            "policy": "pauseIfNetworkFetchesPending",
            "budget": QUIET_MILLISECONDS,
            "maxVirtualTimeTaskStarvationCount": 100,
        });
        self.tab.page.run("Emulation.setVirtualTimePolicy", params).await?;
        let done = progress.wait_for(|now| now.budgets_spent > spent || enough(now)).await;
        Ok(done.map(drop).map_err(Error::ours)?)
    }
}
