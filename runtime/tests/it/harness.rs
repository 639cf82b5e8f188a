//! A server on loopback, with a test authenticator, gate and clock.

use std::{
    net::SocketAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::Router;
use serde_json::Value;
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    task::JoinHandle,
};
use toolcast_runtime::{
    Authenticator, BoxFuture, Builder, Call, Caller, Catalog, Denial, Error, Gate, Product, Record,
    Result, Server, Timestamp, manifest::Operation,
};

use crate::client::Client;

/// A product `shop` with one tool, `echo`, which needs the scope `read`.
pub const ECHO: &str =
    "tools: { echo: { description: Echo., effect: read, input: { text?: string }, output: json } }";

/// A catalog whose one product, `shop`, has no prefix. `server` and `product` add keys to each.
pub fn catalog(server: &str, product: &str) -> Catalog {
    let product = product.replace('\n', "\n    ");
    compile(&format!(
        "
catalog: 1
server: {{ name: shop, {server} }}
scopes: {{ read: {{ description: Read., first: true }}, write: Write., admin: Administer. }}
products:
  shop:
    prefix: false
    scope: read
    {product}
"
    ))
}

pub fn compile(source: &str) -> Catalog {
    let compiled = toolcast_codegen::compile("catalog.yaml", source);
    let compiled = compiled.unwrap_or_else(|report| panic!("{report}"));
    Catalog::new(compiled.manifest().clone(), compiled.documents())
}

/// A handler that answers at once.
pub fn answer<'a, T: Send + 'a>(outcome: Result<T>) -> BoxFuture<'a, Result<T>> {
    Box::pin(std::future::ready(outcome))
}

/// Handlers with these names, each of which answers with its arguments.
pub fn echoes(names: &[&'static str]) -> Product {
    let routes = names.iter().fold(Product::of("shop", ()), |routes, name| {
        routes.route(name, |(), _, input: Value| answer(Ok(input)))
    });
    routes.finish()
}

pub struct Running {
    pub server: Server,
    pub address: SocketAddr,
    /// `<name> <outcome>` for each call that the gate has recorded.
    pub records: mpsc::UnboundedReceiver<String>,
    now: Arc<Mutex<Timestamp>>,
    stop: oneshot::Sender<()>,
    serving: JoinHandle<()>,
}

impl Running {
    pub async fn echo() -> Self {
        Self::typed(ECHO, echoes(&["echo"])).await
    }

    pub async fn typed(product: &str, handlers: Product) -> Self {
        Self::start(catalog("", product), |builder| builder.product(handlers)).await
    }

    pub async fn start(catalog: Catalog, configure: impl FnOnce(Builder) -> Builder) -> Self {
        let (listener, address) = listen().await;
        let now = Arc::new(Mutex::new("2027-01-31T09:00:00Z".parse().unwrap()));
        let (clock, (log, records)) = (now.clone(), mpsc::unbounded_channel());
        let builder = Server::builder(catalog)
            .public_url(format!("http://{address}").parse().unwrap())
            .authenticator(Arc::new(Tokens::default()))
            .gate(Log(log))
            .clock(Arc::new(move || *clock.lock().unwrap()));
        let server = configure(builder).build().unwrap();
        let (served, (stop, stopped)) = (server.clone(), oneshot::channel());
        let serving = tokio::spawn(async move {
            served.serve(listener, Router::new(), async { _ = stopped.await }).await;
        });
        Self { server, address, records, now, stop, serving }
    }

    /// A 2026-07-28 client that acts for a person, with the scopes `read` and `write`.
    pub fn client(&self) -> Client {
        Client::new(self.address)
    }

    pub fn advance_clock(&self, seconds: u64) {
        *self.now.lock().unwrap() += Duration::from_secs(seconds);
    }

    pub fn recorded(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.records.try_recv().ok()).collect()
    }

    /// Asks the server to stop. The handle finishes when it has.
    pub fn stop(self) -> JoinHandle<()> {
        self.stop.send(()).unwrap();
        self.serving
    }
}

pub async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Fires every timer that is due within `seconds`, without waiting for it.
pub async fn skip_time(seconds: u64) {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(seconds)).await;
    tokio::time::resume();
}

/// Reads a token as a subject and its scopes, such as `alice,read,-write`. A `-` is withdrawn.
/// The subject `brief` is let in twice.
#[derive(Default)]
struct Tokens(AtomicUsize);

impl Authenticator for Tokens {
    fn authenticate<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Result<Arc<Caller>, Denial>> {
        let (subject, scopes) = token.split_once(',').unwrap_or((token, ""));
        let (withdrawn, scopes): (Vec<_>, _) =
            scopes.split(',').map(String::from).partition(|scope| scope.starts_with('-'));
        Box::pin(std::future::ready(match subject {
            "expired" => Err(Denial::invalid("The token has expired")),
            "revoked" => Err(Denial::Unauthorized("connection_revoked", "Disconnected")),
            "banned" => Err(Denial::Forbidden("client_blocked", "This client is blocked")),
            "brief" if self.0.fetch_add(1, Ordering::Relaxed) >= 2 => {
                Err(Denial::invalid("Revoked"))
            }
            "outage" => Err(Denial::Unavailable),
            _ => Ok(Arc::new(Caller {
                connection: subject.into(),
                subject: subject.into(),
                is_person: subject != "machine",
                scopes,
                withdrawn: withdrawn.iter().map(|scope| scope[1..].into()).collect(),
                ..Caller::default()
            })),
        }))
    }

    fn exchange<'a>(&'a self, caller: &'a Caller, to: &'a str) -> BoxFuture<'a, Result<String>> {
        answer(Ok(format!("{}@{to}", caller.subject)))
    }

    fn issuer(&self) -> &str {
        "https://issuer.test"
    }
}

struct Log(mpsc::UnboundedSender<String>);

impl Gate for Log {
    fn admit(&self, call: &Call, _: &Operation, _: std::time::Instant) -> Result<()> {
        match call.caller().subject.as_str() {
            "hasty" => Err(Error::new("rate_limited", "Slow down.").retryable(true)),
            "unlucky" => panic!("a fault in the gate"),
            _ => Ok(()),
        }
    }

    fn record(&self, record: &Record) {
        _ = self.0.send(format!("{} {}", record.name, record.outcome));
    }
}
