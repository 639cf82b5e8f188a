use std::{
    io::ErrorKind,
    net::{SocketAddr, TcpListener, UdpSocket},
    sync::Arc,
};

use axum::{Router, extract::Path, response::Redirect, routing::get};
use ironfang_browser::{Bounds, Browser, Error, Request, Settings};
use tokio::sync::{Notify, mpsc};

use crate::site::{browser, by_name, document, page, serve, settings, text, visit};

/// Sockets outside the policy. The system queues whatever reaches them.
struct Forbidden {
    address: SocketAddr,
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Forbidden {
    fn new() -> Self {
        let tcp = TcpListener::bind("127.0.0.2:0").unwrap();
        let address = tcp.local_addr().unwrap();
        let udp = UdpSocket::bind(address).unwrap();
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        Self { address, tcp, udp }
    }

    fn assert_untouched(&self) {
        assert_eq!(self.tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(self.udp.recv(&mut [0; 2048]).unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}

/// Sends each kind of traffic to `?HOST`, and holds back the load event until each has ended.
const TRAFFIC: &str = include_str!("traffic.html");

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn no_kind_of_traffic_reaches_a_forbidden_address() {
    let forbidden = Forbidden::new();
    let (sender, mut arrivals) = mpsc::unbounded_channel();
    let done = Arc::new(Notify::new());
    let hold = done.clone();
    let redirect =
        async |Path(host): Path<String>| Redirect::to(&format!("http://{host}/hit/redirect"));
    let router = Router::new()
        .route("/", page(TRAFFIC))
        .route("/via/{host}", get(redirect))
        .route("/hit/{kind}", get(async move |Path(kind): Path<String>| sender.send(kind).unwrap()))
        .route("/hold", get(async move || hold.notified().await))
        .route("/done", get(async move || done.notify_one()));
    let site = serve(router).await;
    let browser = browser();

    // Aimed at an open address, the same page shows that it does send what it claims to.
    text(&browser, visit(&site, &format!("/?{}", site.authority()))).await;
    let mut kinds: Vec<String> = std::iter::from_fn(|| arrivals.try_recv().ok()).collect();
    kinds.sort();
    kinds.dedup();
    let sent = "events fetch frame image redirect script shared-worker socket style worker";
    assert_eq!(kinds.join(" "), sent);

    let seen = text(&browser, visit(&site, &format!("/?{}", forbidden.address))).await;
    assert_eq!(seen.trim(), "ended");
    forbidden.assert_untouched();
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_page_cannot_be_at_a_forbidden_address_or_lead_to_one() {
    let forbidden = Forbidden::new();
    let target = format!("http://{}/", forbidden.address);
    let port = forbidden.address.port();
    let router = Router::new()
        .route("/redirect", get(Redirect::to(&target)))
        .route("/script", page(format!("<script>location = '{target}'</script>")))
        .route("/refresh", page(format!("<meta http-equiv=refresh content='0;{target}'>")));
    let site = serve(router).await;
    let browser = browser();
    let mapped = format!("http://[::ffff:127.0.0.2]:{port}/");
    for path in
        [&target, &target.replace("http", "https"), &mapped, "/redirect", "/script", "/refresh"]
    {
        let error = browser.capture(&visit(&site, path)).await.unwrap_err();
        assert_eq!(error, Error::BlockedAddress, "{path}");
    }
    forbidden.assert_untouched();

    let closed = Browser::new(Settings::default());
    for site in [by_name(&site), site] {
        assert_eq!(closed.capture(&visit(&site, "/")).await.unwrap_err(), Error::BlockedAddress);
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn local_files_and_other_schemes_are_refused() {
    let script = tempfile::NamedTempFile::with_suffix(".js").unwrap();
    std::fs::write(&script, "document.write('secret')").unwrap();
    let file = format!("file://{}", script.path().display());
    let site = serve(Router::new().route("/", get(Redirect::to(&file)))).await;
    let browser = browser();
    for path in [&file, "data:text/html,x", "about:blank", &format!("view-source:{site}"), "/"] {
        let error = browser.capture(&visit(&site, path)).await.unwrap_err();
        assert_eq!(error, Error::UnsupportedScheme, "{path}");
    }
    let html = format!("kept<script src={file}></script><script>location = '{file}'</script>");
    assert_eq!(text(&browser, document(&html)).await, "kept");
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn the_main_frame_stays_within_its_bounds() {
    let (sender, mut arrivals) = mpsc::unbounded_channel();
    let other = Router::new().route("/", get(async move || sender.send(()).unwrap()));
    let other = by_name(&serve(other).await);
    let router = Router::new()
        .route("/redirect", get(Redirect::to(other.as_str())))
        .route(
            "/script",
            page(format!("<script>setTimeout(() => location = '{other}', 99)</script>")),
        )
        .route("/frame", page(format!("framed<iframe src={other}></iframe>")));
    let site = serve(router).await;
    let bounds = Bounds(std::sync::Arc::new(|url| url.host_str() == Some("127.0.0.1")));
    let confined = |path| Request { bounds: Some(bounds.clone()), ..visit(&site, path) };
    let browser = browser();
    for path in [other.as_str(), "/redirect", "/script"] {
        let error = browser.capture(&confined(path)).await.unwrap_err();
        assert_eq!(error, Error::OutOfBounds(other.clone()), "{path}");
    }
    assert_eq!(text(&browser, confined("/frame")).await, "framed");
    assert_eq!(std::iter::from_fn(|| arrivals.try_recv().ok()).count(), 1);
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn ad_hosts_are_blocked_on_request_unless_they_are_the_page() {
    let ads = by_name(&serve(Router::new().route("/", get("document.write(' advert')"))).await);
    let site =
        serve(Router::new().route("/", page(format!("news<script src={ads}></script>")))).await;
    let browser = Browser::new(Settings { ad_hosts: vec!["localhost".into()], ..settings() });
    for (site, block_ads, seen) in [
        (&site, false, "news advert"),
        (&site, true, "news"),
        (&by_name(&site), true, "news advert"),
    ] {
        assert_eq!(text(&browser, Request { block_ads, ..visit(site, "/") }).await, seen);
    }
}
