//! The pooled HTTP client. It follows no redirect and repeats no request by itself.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::Full;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::{TokioExecutor, TokioTimer},
};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};

use crate::SetupError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub type Client = legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

/// The system's certificates take a while to read, so they are read only if `needs_tls`.
pub fn new(needs_tls: bool, extra_ca: &[Vec<u8>]) -> Result<Client, SetupError> {
    let mut roots = RootCertStore::empty();
    if needs_tls {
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
    let tls =
        ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .map_err(|error| SetupError(error.to_string()))?
            .with_root_certificates(roots)
            .with_no_client_auth();
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_or_http()
        .enable_http1()
        .wrap_connector(tcp);
    Ok(legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector))
}
