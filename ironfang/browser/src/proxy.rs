//! One tab's only way to the network: a SOCKS5 proxy that connects to allowed addresses alone.
//!
//! With SOCKS5, Chromium leaves name lookups to the proxy and sends HTTP, TLS and WebSockets
//! through the same kind of tunnel, so there is one check and no HTTP to parse.

use std::{
    collections::HashMap,
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    net::{TcpListener, TcpStream, lookup_host},
    sync::Notify,
    task::JoinSet,
    time::timeout,
};
use toolcast_platform::AddressPolicy;
use url::Url;

use crate::{Error, hosts, request::HTML_HOST};

/// Chromium goes straight to loopback and link-local addresses unless it is told this.
pub(crate) const NO_BYPASS: &str = "<-loopback>";
const MAX_TRAFFIC_BYTES: u64 = 128 << 20;
const MAX_CONNECTIONS: usize = 128;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) fn url(address: SocketAddr) -> String {
    format!("socks5://{address}")
}

/// Dropping it closes its port and every connection.
pub(crate) struct Proxy {
    pub address: SocketAddr,
    shared: Arc<Shared>,
    _server: JoinSet<()>,
}

#[derive(Default)]
struct Shared {
    policy: AddressPolicy,
    ads: OnceLock<AdBlock>,
    outcomes: Mutex<HashMap<(String, u16), Result<IpAddr, Error>>>,
    traffic: AtomicU64,
    exhausted: Notify,
}

struct AdBlock {
    domains: Arc<[String]>,
    except: String,
}

impl Proxy {
    pub async fn start(policy: AddressPolicy) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let shared = Arc::new(Shared { policy, ..Shared::default() });
        let mut server = JoinSet::new();
        server.spawn(serve(listener, shared.clone()));
        Ok(Self { address, shared, _server: server })
    }

    pub fn block_ads(&self, domains: Arc<[String]>, page: &Url) {
        self.shared.ads.get_or_init(|| AdBlock { domains, except: bare_host(page).to_owned() });
    }

    /// What came of the latest attempt to connect to the server of `url`.
    pub fn outcome(&self, url: &Url) -> Option<Result<IpAddr, Error>> {
        let server = (bare_host(url).to_owned(), url.port_or_known_default()?);
        self.shared.outcomes.lock().ok()?.get(&server).cloned()
    }

    /// Resolves once the tab has used up its traffic.
    pub async fn exhausted(&self) -> Error {
        self.shared.exhausted.notified().await;
        Error::TooLarge { what: "the page with all that it loads", max: MAX_TRAFFIC_BYTES }
    }
}

fn bare_host(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

async fn serve(listener: TcpListener, shared: Arc<Shared>) {
    let mut tunnels = JoinSet::new();
    while let Ok((client, _)) = listener.accept().await {
        while tunnels.try_join_next().is_some() {}
        if tunnels.len() >= MAX_CONNECTIONS {
            tunnels.join_next().await;
        }
        tunnels.spawn(tunnel(client, shared.clone()));
    }
}

async fn tunnel(mut client: TcpStream, shared: Arc<Shared>) -> io::Result<()> {
    const fn reply(status: u8) -> [u8; 10] {
        [5, status, 0, 1, 0, 0, 0, 0, 0, 0]
    }

    client.set_nodelay(true)?;
    let (host, port) = handshake(&mut client).await?;
    let server = shared.connect(&host, port).await;
    if let Ok(mut outcomes) = shared.outcomes.lock() {
        let outcome = server.as_ref().map(|(_, address)| *address).map_err(Error::clone);
        outcomes.insert((host, port), outcome);
    }
    let Ok((mut server, _)) = server else {
        return client.write_all(&reply(2)).await;
    };
    server.set_nodelay(true)?;
    client.write_all(&reply(0)).await?;
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    tokio::try_join!(shared.relay(from_client, to_server), shared.relay(from_server, to_client))?;
    Ok(())
}

/// Reads the one request that Chromium makes (RFC 1928): CONNECT, with the host as text.
async fn handshake(client: &mut TcpStream) -> io::Result<(String, u16)> {
    async fn expect<const N: usize>(client: &mut TcpStream, wanted: [u8; N]) -> io::Result<()> {
        let mut found = [0; N];
        client.read_exact(&mut found).await?;
        if found == wanted { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    expect(client, [5, 1, 0]).await?;
    client.write_all(&[5, 0]).await?;
    expect(client, [5, 1, 0, 3]).await?;
    let mut host = vec![0; client.read_u8().await?.into()];
    client.read_exact(&mut host).await?;
    Ok((String::from_utf8(host).map_err(io::Error::other)?, client.read_u16().await?))
}

impl Shared {
    async fn connect(&self, host: &str, port: u16) -> Result<(TcpStream, IpAddr), Error> {
        let is_ad = self.ads.get().is_some_and(|ads| {
            host != ads.except && ads.domains.iter().any(|domain| hosts::is_within(host, domain))
        });
        if is_ad {
            return Err(Error::Unreachable("it leads to a blocked advertising host"));
        }
        let unknown = Error::Unreachable("its host name was not found");
        if host == HTML_HOST {
            return Err(unknown);
        }
        let mut error = Error::BlockedAddress;
        let found = lookup_host((host, port)).await.map_err(|_| unknown)?;
        for address in found.filter(|address| self.policy.allows(address.ip())) {
            match timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await {
                Ok(Ok(server)) => return Ok((server, address.ip())),
                _ => error = Error::Unreachable("its server did not accept a connection"),
            }
        }
        Err(error)
    }

    async fn relay(
        &self,
        mut from: impl AsyncRead + Unpin,
        mut to: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let mut buffer = vec![0; 32 << 10];
        while let length @ 1.. = from.read(&mut buffer).await? {
            if self.traffic.fetch_add(length as u64, Ordering::Relaxed) > MAX_TRAFFIC_BYTES {
                self.exhausted.notify_one();
                return Err(io::ErrorKind::QuotaExceeded.into());
            }
            to.write_all(&buffer[..length]).await?;
        }
        to.shutdown().await
    }
}
