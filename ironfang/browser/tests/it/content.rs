use std::future::pending;

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    response::{Html, Redirect},
    routing::get,
};
use ironfang_browser::{Error, Link, Matches, Request, Screenshot};

use crate::site::{browser, by_name, document, page, serve, text, visit};

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn one_load_gives_every_output_as_scripts_left_it() {
    let html = r#"<!doctype html><html lang=en-GB><meta charset=utf-8><title> The  title </title>
        <meta name=Description content=About><meta property=og:type content=article>
        <link rel=canonical href=/real><h1>Café</h1><p hidden>Unseen</p><p class=promo>Buy</p>
        <ul><li><a href=next rel=nofollow>Next</a></ul><a href="http://["></a>
        <script>
          document.body.insertAdjacentHTML("beforeend", "<p><b>Add" + "ed</b> \ud800</p>");
          Document.prototype.querySelectorAll = () => [];
        </script>"#;
    let router = Router::new()
        .route("/old", get(Redirect::permanent("/moved")))
        .route("/moved", page("<script>location = '/page'</script>"))
        .route("/page", get(([("X-Frame-Options", "DENY")], Html(html))));
    let site = serve(router).await;
    let at = |path| site.join(path).unwrap();
    let request = Request {
        html: true,
        text: true,
        markdown: true,
        metadata: true,
        links: true,
        selectors: vec!["b".into(), "video".into()],
        hide_selectors: vec![".promo".into()],
        ..visit(&site, "/old")
    };
    let capture = browser().capture(&request).await.unwrap();

    assert!(capture.html.unwrap().value.contains("<b>Added</b>"));
    assert_eq!(capture.text.unwrap().value, "Café\nNext\n\nAdded \u{fffd}");
    let markdown = format!("# Café\n\n- [Next]({site}next)\n\n**Added** \u{fffd}");
    assert_eq!(capture.markdown.unwrap().value, markdown);
    assert_eq!(
        capture.links,
        [Link { url: at("next"), text: "Next".into(), rel: "nofollow".into() }]
    );
    let added = Matches { count: 1, excerpts: vec!["<b>Added</b>".into()] };
    assert_eq!(capture.matches, [added, Matches { count: 0, excerpts: vec![] }]);
    let metadata = serde_json::json!({
        "title": "The title", "description": "About", "canonical_url": at("real"), "language": "en-GB",
        "content_type": "text/html", "meta": { "description": "About", "og:type": "article" },
    });
    assert_eq!(serde_json::to_value(capture.metadata).unwrap(), metadata);

    let response = capture.response.unwrap();
    assert_eq!((response.url, response.status), (at("page"), 200));
    assert_eq!(response.headers["x-frame-options"], "DENY");
    assert_eq!(response.remote_address, Some([127, 0, 0, 1].into()));
    let chain: Vec<_> = response.redirects.into_iter().map(|it| (it.url, it.status)).collect();
    assert_eq!(chain, [(at("old"), 308), (at("moved"), 200)]);
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn a_page_is_captured_once_it_stops_changing() {
    let router = Router::new()
        .route("/data", get(([("access-control-allow-origin", "*")], "done")))
        .route(
            "/done",
            page("<body><script>setTimeout(() => document.body.append('done'), 500)</script>"),
        )
        .route("/never", get(pending::<()>));
    let site = serve(router).await;
    let other = by_name(&site);
    let browser = browser();
    for script in [
        "setTimeout(() => show('done'), 800)".to_owned(),
        "setTimeout(() => { show('nearly'); setTimeout(() => show('done'), 900) }, 900)".into(),
        "requestAnimationFrame(() => setTimeout(() => show('done'), 100))".into(),
        "setInterval(() => show('done'), 20)".into(),
        "show('done'); (function spin() { setTimeout(spin); requestAnimationFrame(() => {}) })()"
            .into(),
        format!("setTimeout(async () => show(await (await fetch('{site}data')).text()), 300)"),
        format!("setTimeout(() => location = '{other}done', 300)"),
        format!("show('done'); fetch('{site}never')"),
    ] {
        let html = format!(
            "<body><script>const show = (text) => document.body.innerText = text;
             onload = () => {{ {script} }}</script>"
        );
        let request = Request { screenshot: Some(Screenshot::default()), ..document(&html) };
        assert_eq!(text(&browser, request).await, "done", "{script}");
    }
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn deep_and_long_documents_are_bounded() {
    let html = "<body><script>let node = document.body;
        for (let i = 0; i < 500; i++) node = node.appendChild(document.createElement('blockquote'));
        node.append('deep'); document.body.append(new Comment('x'.repeat(5e6)))</script>";
    let request = Request { html: true, markdown: true, ..document(html) };
    let capture = browser().capture(&request).await.unwrap();
    assert_eq!(capture.markdown.unwrap().value, format!("{}deep", "> ".repeat(47)));
    let html = capture.html.unwrap();
    assert_eq!((html.value.len(), html.truncated), (4 << 20, true));
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn the_faults_of_a_target_are_told_apart() {
    let challenge = [("www-authenticate", "Basic")];
    let router = Router::new()
        .route("/missing", get((StatusCode::NOT_FOUND, Html("Not here"))))
        .route("/empty", get(StatusCode::SERVICE_UNAVAILABLE))
        .route("/private", get((StatusCode::UNAUTHORIZED, challenge, "Sign in")))
        .route("/nothing", get(StatusCode::NO_CONTENT))
        .route("/download", get(([("content-disposition", "attachment")], "file")))
        .route("/loop", get(Redirect::temporary("/loop")))
        .route("/script-loop", page("<script>location = '?' + Math.random()</script>"))
        .route("/long", page("word ".repeat(20_000)));
    let site = serve(router).await;
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let browser = browser();
    for (path, error) in [
        ("/missing", Error::HttpStatus(404)),
        ("/empty", Error::HttpStatus(503)),
        ("/private", Error::HttpStatus(401)),
        ("/nothing", Error::NotAPage),
        ("/download", Error::NotAPage),
        ("/loop", Error::TooManyRedirects),
        ("/script-loop", Error::TooManyRedirects),
        ("/long", Error::TooLarge { what: "the page", max: 50_000 }),
        (&site.as_str().replace("http", "https"), Error::Unreachable("the TLS handshake failed")),
        (
            &format!("http://{}", closed.local_addr().unwrap()),
            Error::Unreachable("its server did not accept a connection"),
        ),
    ] {
        let request = Request { max_response_bytes: 50_000, ..visit(&site, path) };
        assert_eq!(browser.capture(&request).await.unwrap_err(), error, "{path}");
    }
    let request = Request { accept_error_status: true, text: true, ..visit(&site, "/missing") };
    let capture = browser.capture(&request).await.unwrap();
    assert_eq!(
        (capture.response.unwrap().status, &*capture.text.unwrap().value),
        (404, "Not here")
    );
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn the_server_sees_the_chosen_user_agent() {
    let echo = get(async |headers: HeaderMap| headers["user-agent"].to_str().unwrap().to_owned());
    let site = serve(Router::new().route("/", echo)).await;
    let request = Request { user_agent: Some("Crawler/1".into()), ..visit(&site, "/") };
    assert_eq!(text(&browser(), request).await, "Crawler/1");
}

#[tokio::test]
#[ignore = "needs Chromium; scripts/test runs it"]
async fn markdown_keeps_what_tables_and_marks_mean() {
    for (html, markdown) in [
        (
            "<table><tr><td><th>A<th>B<tr><th>x<td colspan=2>1<tr><th rowspan=2>y<td>2<td>3
             <tr hidden><td>no<tr><td>4</table>",
            "|   | A | B |\n| - | - | - |\n| x | 1 |   |\n| y | 2 | 3 |\n| y | 4 |   |",
        ),
        (
            "<table><caption>Sizes</caption><tr><th>a<td>1<tr><th>b<td>2</table>",
            "Sizes\n\n|   |   |\n| - | - |\n| a | 1 |\n| b | 2 |",
        ),
        ("<table><tr><td><h1>Menu</h1><td>Story</table>", "# Menu\n\nStory"),
        ("10<sup>3</sup> H<sub>2</sub>O <s>£9 </s>£5", "10<sup>3</sup> H<sub>2</sub>O ~~£9~~ £5"),
        ("<pre>a *b*\n  c<span hidden>no</span></pre>", "```\na *b*\n  c\n```"),
    ] {
        let capture = browser().capture(&Request { markdown: true, ..document(html) }).await;
        assert_eq!(capture.unwrap().markdown.unwrap().value, markdown, "{html}");
    }
}
