//! The pooled HTTP client. It follows no redirect and repeats no request by itself.

use std::{
    sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak},
    time::Duration,
};

use axum::BoxError;
use bytes::Bytes;
use hyper::{Request, StatusCode, Uri, http::response::Parts};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use tower_service::Service;

use super::connection::Connection;
use crate::SetupError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A connection that is idle at two sweeps in a row is closed, before a load balancer would drop it.
const SWEEP_INTERVAL: Duration = Duration::from_secs(25);

/// Clones share their connections.
#[derive(Clone)]
pub struct Client(Arc<Pool>);

struct Pool {
    connector: HttpsConnector<HttpConnector>,
    /// The most recently used is last.
    idle: Mutex<Vec<Idle>>,
    sweeper: Once,
}

struct Idle {
    /// A URL of the origin that it is connected to.
    url: Uri,
    connection: Box<Connection>,
    is_stale: bool,
}

/// Why no whole reply came.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The request never left.
    #[error("cannot connect")]
    Unsent(#[source] BoxError),
    #[error("the exchange failed")]
    Broken(#[source] BoxError),
    #[error("the reply is too large")]
    TooLarge,
}

impl Client {
    /// The system's certificates take a while to read, so they are read only if `needs_tls`.
    pub fn new(needs_tls: bool, extra_ca: &[Vec<u8>]) -> Result<Self, SetupError> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls(needs_tls, extra_ca)?)
            .https_or_http()
            .enable_http1()
            .wrap_connector(tcp);
        Ok(Self(Arc::new(Pool { connector, idle: Mutex::default(), sweeper: Once::new() })))
    }

    /// The reply's head, and its body if that is within the `limit` for its status.
    pub async fn send(
        &self,
        request: Request<Bytes>,
        limit: impl FnOnce(StatusCode) -> usize,
    ) -> Result<(Parts, Result<Bytes, Fault>), Fault> {
        let mut taken = match self.0.take(request.uri()) {
            Some(idle) => idle,
            None => Box::pin(self.connect(request.uri().clone())).await.map_err(Fault::Unsent)?,
        };
        let reply = taken.connection.exchange(request, limit).await;
        if taken.connection.is_reusable() {
            self.0.idle().push(Idle { is_stale: false, ..taken });
        }
        reply
    }

    async fn connect(&self, url: Uri) -> Result<Idle, BoxError> {
        self.0.sweeper.call_once(|| _ = tokio::spawn(sweep(Arc::downgrade(&self.0))));
        let stream = self.0.connector.clone().call(url.clone()).await?;
        Ok(Idle { url, connection: Box::new(Connection::new(stream)), is_stale: false })
    }
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Idle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, url: &Uri) -> Option<Idle> {
        let is_there =
            |it: &Idle| it.url.scheme() == url.scheme() && it.url.authority() == url.authority();
        let next = || {
            let mut idle = self.idle();
            idle.iter().rposition(is_there).map(|position| idle.remove(position))
        };
        std::iter::from_fn(next).find_map(|mut it| it.connection.is_quiet().then_some(it))
    }
}

async fn sweep(pool: Weak<Pool>) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(pool) = pool.upgrade() else { return };
        pool.idle().retain_mut(|idle| !std::mem::replace(&mut idle.is_stale, true));
    }
}

fn tls(needs_roots: bool, extra_ca: &[Vec<u8>]) -> Result<ClientConfig, SetupError> {
    let mut roots = RootCertStore::empty();
    if needs_roots {
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    }
    for pem in extra_ca {
        let (added, _) =
            roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
        if added == 0 {
            return Err(SetupError(
                "the extra certificate authority holds no PEM certificate".into(),
            ));
        }
    }
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    Ok(ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(|error| SetupError(error.to_string()))?
        .with_root_certificates(roots)
        .with_no_client_auth())
}
