//! A fresh browser context with one page and its own proxy, good for one job.

use std::sync::Arc;

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::mpsc;
use toolcast_platform::AddressPolicy;

use crate::{
    Device, Error,
    cdp::{Event, Failure, Session},
    chromium::Chromium,
    proxy::{self, Proxy},
    request::Viewport,
};

pub(crate) type Events = mpsc::UnboundedReceiver<Event>;

pub(crate) struct Tab {
    pub page: Session,
    pub main_frame: String,
    pub proxy: Proxy,
    context: Context,
}

/// Disposed of when dropped, with whatever the page opened, stored or left running.
struct Context {
    id: String,
    chromium: Arc<Chromium>,
}

impl Drop for Context {
    fn drop(&mut self) {
        let params = json!({ "browserContextId": self.id });
        self.chromium.session.send("Target.disposeBrowserContext", params);
    }
}

/// The one identifier in an answer.
#[derive(Deserialize)]
struct Created<T> {
    #[serde(alias = "browserContextId", alias = "targetId")]
    #[serde(alias = "sessionId", alias = "executionContextId")]
    id: T,
}

impl Tab {
    pub async fn open(
        chromium: Arc<Chromium>,
        policy: AddressPolicy,
    ) -> Result<(Self, Events), Error> {
        let proxy = Proxy::start(policy).await.map_err(Error::ours)?;
        let browser = chromium.session.clone();
        let params = json!({ "proxyServer": proxy::url(proxy.address), "proxyBypassList": proxy::NO_BYPASS });
        let Created { id } = browser.call("Target.createBrowserContext", params).await?;
        let context = Context { id, chromium };

        let params = json!({ "behavior": "deny", "browserContextId": context.id });
        let no_downloads = browser.run("Browser.setDownloadBehavior", params);
        let params = json!({ "url": "about:blank", "browserContextId": context.id });
        let Created { id: main_frame } = browser.call("Target.createTarget", params).await?;
        let params = json!({ "targetId": main_frame, "flatten": true });
        let Created { id } = browser.call("Target.attachToTarget", params).await?;
        let (page, events) = browser.page(id);

        let tab = Self { page, main_frame, proxy, context };
        tokio::try_join!(
            no_downloads,
            tab.page.run("Inspector.enable", json!({})),
            tab.page.run("Page.enable", json!({})),
            // Chromium would otherwise keep a copy of every response for us.
            tab.page.run(
                "Network.enable",
                json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1 })
            ),
            tab.resize(Device::default().viewport()),
        )?;
        Ok((tab, events))
    }

    pub fn chromium(&self) -> &Chromium {
        &self.context.chromium
    }

    pub async fn resize(&self, viewport: Viewport) -> Result<(), Failure> {
        let Viewport { width, height, scale, handheld } = viewport;
        let params = json!({
            "width": width, "height": height, "screenWidth": width, "screenHeight": height,
            "deviceScaleFactor": scale, "mobile": handheld,
        });
        self.page.run("Emulation.setDeviceMetricsOverride", params).await.map(drop)
    }

    /// A world in the current document that the page's scripts can neither see nor alter.
    pub async fn isolated_world(&self) -> Result<World<'_>, Failure> {
        let params = json!({ "frameId": self.main_frame, "worldName": "ironfang" });
        let Created { id } = self.page.call("Page.createIsolatedWorld", params).await?;
        Ok(World { page: &self.page, id })
    }
}

pub(crate) struct World<'t> {
    page: &'t Session,
    id: i64,
}

impl World<'_> {
    /// Calls a JavaScript function. `argument` travels as data, and is never part of the source.
    pub async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        argument: Value,
    ) -> Result<T, Failure> {
        #[derive(Deserialize)]
        struct Reply<T> {
            result: Returned<T>,
        }
        #[derive(Deserialize)]
        struct Returned<T> {
            value: Option<T>,
            description: Option<String>,
        }

        let params = json!({
            "functionDeclaration": function.trim_end().trim_end_matches(';'),
            "executionContextId": self.id,
            "arguments": [{ "value": argument }],
            "awaitPromise": true,
            "returnByValue": true,
        });
        let Reply { result } = self.page.call("Runtime.callFunctionOn", params).await?;
        result.value.ok_or_else(|| Failure::Protocol(result.description.unwrap_or_default()))
    }
}
