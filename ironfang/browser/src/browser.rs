//! Keeps Chromium running, with a tab ready for the next job.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use tokio::{task::JoinHandle, time::timeout};
use toolcast_platform::AddressPolicy;

use crate::{
    Capture, Error, Request,
    chromium::{self, Chromium},
    hosts::AD_HOSTS,
    job::Job,
    tab::{Events, Tab},
};

/// A Chromium that takes longer than this to start, or to open a tab, is taken to have hung.
const PATIENCE: Duration = Duration::from_secs(45);

/// What the operator chooses.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Chromium's path or name. Without it, the usual names are looked for on `PATH`.
    pub program: Option<PathBuf>,
    /// The addresses that pages may reach.
    pub policy: AddressPolicy,
    /// The lower-case domains that `block_ads` refuses, with their subdomains. A built-in list by default.
    pub ad_hosts: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        let ad_hosts = AD_HOSTS.split_whitespace().map(str::to_owned).collect();
        Self { program: None, policy: AddressPolicy::default(), ad_hosts }
    }
}

/// One Chromium, started on first use and again after a crash, and stopped when this is dropped.
///
/// Any number of captures may run at once; limiting them is the caller's job.
pub struct Browser {
    launcher: Arc<Launcher>,
    ad_hosts: Arc<[String]>,
    spare: Mutex<Option<Opening>>,
}

type Opening = JoinHandle<Result<(Tab, Events), Error>>;

struct Launcher {
    program: Option<PathBuf>,
    policy: AddressPolicy,
    running: tokio::sync::Mutex<Option<Arc<Chromium>>>,
}

impl Browser {
    /// Looks for the program, but does not start it.
    pub fn new(settings: Settings) -> Self {
        let program = chromium::find(settings.program.as_deref());
        let launcher = Launcher { program, policy: settings.policy, running: Default::default() };
        let ad_hosts = settings.ad_hosts.into();
        Self { launcher: Arc::new(launcher), ad_hosts, spare: Mutex::default() }
    }

    /// The program that was found. Without one, every capture is [`Error::NotInstalled`].
    pub fn program(&self) -> Option<&Path> {
        self.launcher.program.as_deref()
    }

    /// Loads a page in a fresh context. Dropping the future cancels it and disposes of the context.
    pub async fn capture(&self, request: &Request) -> Result<Capture, Error> {
        let (url, viewport) = (request.url()?, request.viewport()?);
        let (tab, events) = self.take_tab().await?;
        if request.block_ads {
            tab.proxy.block_ads(self.ad_hosts.clone(), &url);
        }
        let job = Job { tab: &tab, request, url, viewport };
        let result = timeout(request.timeout, job.run(events)).await;
        let result = result.unwrap_or(Err(Error::Timeout));
        // A browser that is dying, or has hung, looks at first like a page that has.
        if matches!(result, Err(Error::Timeout | Error::PageCrashed))
            && !tab.chromium().answers().await
        {
            tab.chromium().kill();
            return Err(Error::ours("Chromium has stopped answering"));
        }
        // Opening a tab costs about as much as using one, so it is done between jobs.
        self.spare().get_or_insert_with(|| self.open_tab());
        result
    }

    async fn take_tab(&self) -> Result<(Tab, Events), Error> {
        let spare = self.spare().take();
        if let Some(spare) = spare
            && let Ok(Ok((tab, mut events))) = spare.await
            && is_alive(&mut events)
        {
            return Ok((tab, events));
        }
        self.open_tab().await.map_err(Error::ours)?
    }

    /// In a task of its own, since a context that is abandoned half made could not be disposed of.
    fn open_tab(&self) -> Opening {
        tokio::spawn(self.launcher.clone().open_tab())
    }

    fn spare(&self) -> std::sync::MutexGuard<'_, Option<Opening>> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Reads what happened to a tab while it waited.
fn is_alive(events: &mut Events) -> bool {
    let mut past = std::iter::from_fn(|| events.try_recv().ok());
    !past.any(|event| event.method.starts_with("Inspector.")) && !events.is_closed()
}

impl Launcher {
    async fn open_tab(self: Arc<Self>) -> Result<(Tab, Events), Error> {
        let chromium = self.chromium().await?;
        let opened = timeout(PATIENCE, Tab::open(chromium.clone(), self.policy.clone())).await;
        if opened.is_err() {
            chromium.kill();
        }
        opened.map_err(|_| Error::ours("Chromium has hung"))?
    }

    async fn chromium(&self) -> Result<Arc<Chromium>, Error> {
        let program = self.program.as_deref().ok_or(Error::NotInstalled)?;
        let mut running = self.running.lock().await;
        if let Some(chromium) = running.as_ref().filter(|chromium| !chromium.session.is_closed()) {
            return Ok(chromium.clone());
        }
        let started = timeout(PATIENCE, Chromium::start(program)).await;
        let chromium = started.map_err(|_| Error::ours("Chromium did not start in time"))??;
        Ok(running.insert(Arc::new(chromium)).clone())
    }
}
