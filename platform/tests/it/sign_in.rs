//! Passwords, sessions and the pages' defences.

use serde_json::json;

use crate::support::{DAY, PASSWORD, Running, Store};

on_both_stores!(
    the_owners_link_works_once_and_there_is_no_default_password,
    a_link_expires_is_replaced_and_ends_other_sessions,
    a_session_ends_on_sign_out_or_after_twelve_hours,
    guessing_is_throttled_whatever_address_is_claimed,
    a_trusted_proxy_says_whose_guess_it_is,
    a_form_from_elsewhere_changes_nothing,
    signing_in_leads_only_to_our_own_pages,
    pages_cannot_be_framed_and_show_a_clients_text_as_text,
);

async fn the_owners_link_works_once_and_there_is_no_default_password(store: Store) {
    let running = Running::start(&store, "").await;
    let (link, mut browser) = (running.owner_link.clone().unwrap(), running.browser());
    for guess in ["", "owner", PASSWORD] {
        browser.sign_in("owner", guess).await.expect("400 refused");
    }
    let mut second = running.browser();
    let (page, second_page) = (browser.open(&link).await, second.open(&link).await);
    browser.choose_password(&page, "too short").await.expect("400 refused").says("12 to 256");
    browser.submit(&page, "/password", &[("password", PASSWORD)]).await.says("differ");
    browser.choose_password(&page, PASSWORD).await.expect("303 ok");
    browser.open("/account").await.says("Signed in as");
    second.choose_password(&second_page, "another long password").await.expect("410 refused");
    running.get(&link).await.expect("410 refused");
    second.sign_in(" Owner ", PASSWORD).await.expect("303 ok");

    running.stop().await;
    assert_eq!(Running::start(&store, "").await.owner_link, None);
}

async fn a_link_expires_is_replaced_and_ends_other_sessions(store: Store) {
    let running = Running::start(&store, "").await;
    let link =
        async || store.run("admin people link owner").await.lines().last().unwrap().to_owned();
    let expired = link().await;
    running.get(running.owner_link.as_ref().unwrap()).await.expect("410 refused");
    store.advance(DAY);
    running.get(&expired).await.expect("410 refused");

    let (mut first, mut second) = (running.browser(), running.browser());
    for (browser, password) in [(&mut first, PASSWORD), (&mut second, "another long password")] {
        let page = browser.open(&link().await).await;
        browser.choose_password(&page, password).await.expect("303 ok");
    }
    first.sign_in("owner", PASSWORD).await.expect("400 refused");
}

async fn a_session_ends_on_sign_out_or_after_twelve_hours(store: Store) {
    let running = Running::start(&store, "").await;
    let is_signed_in = async |cookie: &str| {
        let mut browser = running.browser();
        browser.cookie = cookie.into();
        browser.open("/account").await.text.contains("Signed in as")
    };
    let mut owner = running.owner().await;
    let (page, first) = (owner.open("/account").await, owner.cookie.clone());
    owner.submit(&page, "/sign-out", &[]).await.expect("303 ok");
    assert!(!is_signed_in(&first).await);

    let planted = owner.cookie.clone();
    owner.sign_in("owner", PASSWORD).await.expect("303 ok");
    assert!(!is_signed_in(&planted).await);
    store.advance(DAY / 2 - 1);
    assert!(is_signed_in(&owner.cookie).await);
    store.advance(1);
    assert!(!is_signed_in(&owner.cookie).await);
}

async fn try_from(running: &Running, forwarded_for: &str, password: &str) -> u16 {
    let mut browser = running.browser();
    browser.headers.push(("x-forwarded-for", forwarded_for.into()));
    browser.sign_in("owner", password).await.status
}

async fn guessing_is_throttled_whatever_address_is_claimed(store: Store) {
    let running = Running::start(&store, "").await;
    running.owner().await;
    for attempt in 0..5 {
        assert_eq!(try_from(&running, "192.0.2.9", PASSWORD).await, 303);
        assert_eq!(try_from(&running, &format!("192.0.2.{attempt}"), "guess").await, 400);
    }
    let refused = running.browser().sign_in("owner", PASSWORD).await.expect("429 refused");
    assert_eq!(refused.header("retry-after"), "900");
    store.advance(900);
    assert_eq!(try_from(&running, "192.0.2.9", PASSWORD).await, 303);
}

async fn a_trusted_proxy_says_whose_guess_it_is(store: Store) {
    let running = Running::start(&store, "--trusted-proxy 127.0.0.1,10.0.0.0/8").await;
    running.owner().await;
    for guesser in ["192.0.2.1", "2001:db8::1"].repeat(5) {
        assert_eq!(try_from(&running, guesser, "guess").await, 400);
    }
    for (forwarded_for, status) in [
        ("192.0.2.1", 429),
        ("192.0.2.1:50000", 429),
        ("192.0.2.2, 192.0.2.1", 429),
        ("192.0.2.1, 10.0.0.7", 429),
        ("2001:db8::ffff", 429),
        ("192.0.2.2", 303),
        ("2001:db8:0:1::1", 303),
    ] {
        assert_eq!(try_from(&running, forwarded_for, PASSWORD).await, status, "{forwarded_for}");
    }
}

async fn a_form_from_elsewhere_changes_nothing(store: Store) {
    let running = Running::start(&store, "").await;
    let (mut owner, mut stranger) = (running.owner().await, running.person("stranger").await);
    let app = running.app().await;
    let tokens = app.connect(&mut owner, &[]).await;
    app.connect(&mut stranger, &[]).await;
    let connection = running.caller(tokens.access()).await["connection"].take();
    let fields = [("decision", "allow"), ("connection", connection.as_str().unwrap())];
    let link = store.run("admin people link owner").await;
    for (address, route) in [
        (app.authorize_url(&[]).as_str(), "/authorize"),
        ("/account", "/disconnect"),
        ("/account", "/sign-out"),
        (link.lines().last().unwrap(), "/password"),
    ] {
        let (own, theirs) = (owner.open(address).await, stranger.open(address).await);
        owner.submit(&theirs, route, &fields).await.expect("403 refused");
        owner
            .submit(&own, route, &[fields[0], fields[1], ("csrf", "")])
            .await
            .expect("403 refused");
        owner.headers.push(("sec-fetch-site", "same-site".into()));
        owner.submit(&own, route, &fields).await.expect("403 refused");
        owner.headers.clear();
    }
    let (page, login) =
        (running.get("/account").await, [("login", "owner"), ("password", PASSWORD)]);
    running.browser().submit(&page, "/sign-in", &login).await.expect("403 refused");
    running.caller(tokens.access()).await;
}

async fn signing_in_leads_only_to_our_own_pages(store: Store) {
    let running = Running::start(&store, "").await;
    running.owner().await;
    for next in ["https://evil.test/", "//evil.test/oauth/authorize?", "/oauth/authorize?\r\nx: y"]
    {
        let mut browser = running.browser();
        let page = browser.open("/account").await;
        let fields = [("login", "owner"), ("password", PASSWORD), ("next", next)];
        assert_eq!(browser.submit(&page, "/sign-in", &fields).await.header("location"), "/account");
    }
}

async fn pages_cannot_be_framed_and_show_a_clients_text_as_text(store: Store) {
    let running = Running::start(&store, "").await;
    let markup = "\"><script>{{ 7*7 }}";
    let app = running.app_with(json!({ "client_name": format!("{markup}\u{202e}\u{1b}") })).await;
    let mut owner = running.owner().await;
    app.connect(&mut owner, &[]).await;
    let pages = [
        app.ask(&[]).await,
        owner.open(&app.authorize_url(&[("state", markup)])).await,
        owner.open("/account").await,
        running.browser().sign_in(markup, "guess").await,
    ];
    for page in &pages {
        assert!(page.text.contains("&quot;&gt;&lt;script&gt;{{ 7*7 }}"), "{}", page.text);
        assert!(!page.text.contains("<script") && !page.text.contains(['\u{202e}', '\u{1b}']));
        assert!(page.header("set-cookie").ends_with("; HttpOnly; SameSite=Lax"));
    }
    for page in pages.iter().chain([&running.get("/oauth/authorize").await]) {
        assert!(page.text.contains("Example Shop</title>"), "{}", page.text);
        let policy = page.header("content-security-policy");
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        let headers = ["x-frame-options", "referrer-policy", "cache-control"];
        assert_eq!(headers.map(|name| page.header(name)), ["DENY", "no-referrer", "no-store"]);
    }
}
