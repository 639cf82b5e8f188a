//! Follows a page's events for the length of a job: answers what would block it, enforces the
//! request's bounds, and keeps track of the main frame.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::watch;
use url::Url;

use crate::{
    Error, Redirect, Request, Response, Source,
    cdp::Event,
    request::HTML_HOST,
    tab::{Events, Tab},
};

const MAX_REDIRECTS: usize = 20;

#[derive(Default)]
pub(crate) struct Progress {
    /// How many navigations the main frame has begun.
    pub navigations: usize,
    pub loaded: bool,
    /// How many grants of page time have run out.
    pub budgets_spent: usize,
    pub response: Option<Response>,
}

pub(crate) struct Watcher<'j> {
    tab: &'j Tab,
    request: &'j Request,
    progress: watch::Sender<Progress>,
    document: Option<Document>,
    committed: bool,
}

/// The main frame's latest request.
struct Document {
    id: String,
    url: Url,
    bytes: u64,
    redirects: Vec<Redirect>,
    /// Becomes the page's response only if it is shown, which a download never is.
    response: Option<Response>,
}

/// The fields that we read, of any event that we follow.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    request_id: String,
    frame_id: String,
    r#type: String,
    request: Option<Resource>,
    response: Option<Resource>,
    redirect_response: Option<Resource>,
    frame: Option<Resource>,
    data_length: u64,
    error_text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    id: String,
    url: String,
    status: u16,
    headers: BTreeMap<String, String>,
}

impl<'j> Watcher<'j> {
    pub fn new(tab: &'j Tab, request: &'j Request, progress: watch::Sender<Progress>) -> Self {
        Self { tab, request, progress, document: None, committed: false }
    }

    /// Resolves only when the job must fail.
    pub async fn run(mut self, mut events: Events) -> Error {
        while let Some(event) = events.recv().await {
            if let Err(error) = self.handle(&event) {
                return error;
            }
        }
        Error::ours("Chromium has gone")
    }

    fn handle(&mut self, event: &Event) -> Result<(), Error> {
        let params: Params = serde_json::from_str(event.params.get()).unwrap_or_default();
        let in_main_frame = params.frame_id == self.tab.main_frame;
        match event.method.as_str() {
            "Inspector.targetCrashed" => return Err(Error::PageCrashed),
            "Inspector.detached" => return Err(Error::Unreachable("it closed its own window")),
            "Page.javascriptDialogOpening" => {
                let accept = params.r#type == "beforeunload";
                self.tab.page.send("Page.handleJavaScriptDialog", json!({ "accept": accept }));
            }
            "Fetch.requestPaused" => self.admit(params, in_main_frame)?,
            "Network.requestWillBeSent" if in_main_frame && params.r#type == "Document" => {
                self.begin(params)?;
            }
            "Network.responseReceived" | "Network.dataReceived" | "Network.loadingFailed" => {
                self.receive(params)?;
            }
            "Page.frameNavigated" if params.frame.is_some_and(|f| f.id == self.tab.main_frame) => {
                if let Some(document) = &mut self.document {
                    self.committed = true;
                    let response = document.response.take();
                    self.progress.send_modify(|progress| {
                        progress.navigations += 1;
                        progress.loaded = false;
                        progress.response = response;
                    });
                }
            }
            "Page.frameStoppedLoading" if in_main_frame && self.committed => {
                self.progress.send_modify(|progress| progress.loaded = true);
            }
            "Emulation.virtualTimeBudgetExpired" => {
                self.progress.send_modify(|progress| progress.budgets_spent += 1);
            }
            _ => {}
        }
        Ok(())
    }

    /// Decides on a document's request before it is sent.
    fn admit(&self, params: Params, in_main_frame: bool) -> Result<(), Error> {
        let id = params.request_id;
        if in_main_frame {
            let url = parse(params.request)?;
            let host = url.host_str().unwrap_or_default();
            if let (Source::Html(html), HTML_HOST) = (&self.request.source, host) {
                let headers =
                    json!([{ "name": "Content-Type", "value": "text/html; charset=utf-8" }]);
                let params = json!({
                    "requestId": id, "responseCode": 200, "responseHeaders": headers,
                    "body": BASE64_STANDARD.encode(html),
                });
                self.tab.page.send("Fetch.fulfillRequest", params);
                return Ok(());
            }
            if self.request.bounds.as_ref().is_some_and(|bounds| !bounds.0(&url)) {
                // Left paused, the request would be let go when the tab closes.
                let params = json!({ "requestId": id, "errorReason": "Aborted" });
                self.tab.page.send("Fetch.failRequest", params);
                return Err(Error::OutOfBounds(url));
            }
        }
        self.tab.page.send("Fetch.continueRequest", json!({ "requestId": id }));
        Ok(())
    }

    fn begin(&mut self, params: Params) -> Result<(), Error> {
        let url = parse(params.request)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Error::UnsupportedScheme);
        }
        let shown = self.progress.borrow().response.clone();
        let redirects = match (self.document.take(), params.redirect_response, shown) {
            (Some(Document { url, redirects, .. }), Some(Resource { status, .. }), _)
            | (_, _, Some(Response { url, redirects, status, .. })) => {
                [redirects, vec![Redirect { url, status }]].concat()
            }
            _ => Vec::new(),
        };
        if redirects.len() > MAX_REDIRECTS {
            return Err(Error::TooManyRedirects);
        }
        self.document =
            Some(Document { id: params.request_id, url, bytes: 0, redirects, response: None });
        self.progress.send_modify(|progress| {
            progress.navigations += 1;
            progress.loaded = false;
        });
        Ok(())
    }

    fn receive(&mut self, params: Params) -> Result<(), Error> {
        let Some(document) = self.document.as_mut().filter(|it| it.id == params.request_id) else {
            return Ok(());
        };
        document.bytes += params.data_length;
        let max = self.request.max_response_bytes;
        if document.bytes > max {
            return Err(Error::TooLarge { what: "the page", max });
        }
        let connection = || self.tab.proxy.outcome(&document.url);
        if let Some(Resource { status, headers, .. }) = params.response
            && document.url.host_str() != Some(HTML_HOST)
        {
            if status >= 400 && !self.request.accept_error_status {
                return Err(Error::HttpStatus(status));
            }
            document.response = Some(Response {
                url: document.url.clone(),
                status,
                headers: headers.into_iter().map(|(k, v)| (k.to_ascii_lowercase(), v)).collect(),
                remote_address: connection().and_then(Result::ok),
                redirects: document.redirects.clone(),
            });
        }
        match (params.error_text.as_str(), &document.response) {
            ("", _) => Ok(()),
            // A download, or a navigation that another overtook, leaves the page as it was.
            ("net::ERR_ABORTED", _) if self.committed => Ok(()),
            (_, Some(response)) if response.status >= 400 => {
                Err(Error::HttpStatus(response.status))
            }
            (name, _) => {
                Err(connection().and_then(Result::err).unwrap_or_else(|| Error::from_network(name)))
            }
        }
    }
}

fn parse(request: Option<Resource>) -> Result<Url, Error> {
    request.and_then(|request| request.url.parse().ok()).ok_or(Error::UnsupportedScheme)
}
