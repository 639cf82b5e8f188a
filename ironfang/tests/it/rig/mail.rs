//! The SMTP listener.

use serde_json::json;

use super::{Run, interactions, letter, server};

#[tokio::test]
async fn a_message_gives_its_subject_sender_and_links_and_a_retry_counts_once() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, json!({ "inbox": { "type": "email" } })).await;
    let to = run.field("inbox", "email_address").replace('@', "+tag@");
    let long = format!("https://shop.example/confirm?token={}&é=1", "x".repeat(200));
    let plain = format!("Confirm at {long}.\n.\n.dot (https://shop.example/help)");
    let html = format!(
        "<a href=\"{}\">Go</a> <a href='https://shop.example/a?b=1&c=2'>Stop</a>",
        long.replace('&', "&amp;")
    );
    let message = letter(&to, "Bienvenue à bord", &plain, &html);
    run.mail(&message).unwrap();
    run.mail(&message).unwrap();

    let mail = run.data("email.received").await;
    assert_eq!(
        (&mail[0]["subject"], &mail[0]["from"]),
        (&json!("Bienvenue à bord"), &json!("shop@example.com"))
    );
    assert_eq!(
        mail[0]["links"],
        json!([long, "https://shop.example/help", "https://shop.example/a?b=1&c=2"])
    );
    assert_eq!([&mail[0]["retry"], &mail[1]["retry"]], [false, true]);
    assert_eq!(interactions(&client).await, 1);
    let (bundle, sent) = (run.bundle(&server).await, message.formatted());
    assert!(bundle.windows(sent.len()).any(|bytes| bytes == sent));
}

#[tokio::test]
async fn the_links_of_html_are_only_those_that_a_reader_could_follow() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, json!({ "inbox": { "type": "email" } })).await;
    let html = r#"<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0//EN" "http://shop.example/a.dtd">
        <html xmlns="http://shop.example/xhtml"><link href="https://shop.example/a.css">
        <style>@import url(https://shop.example/font);</style><img src="https://shop.example/logo">
        <a href="mailto:help@shop.example">Help</a>
        <A data-href="https://shop.example/no" class=button
           HREF = " https://shop.example/confirm?a=1&amp;b=2. ">Confirm</A>
        <a href=https://shop.example/bare>Bare</a><p>Or paste https://shop.example/p?a=1&amp;b=2.</p>
        <p>&lt;https://shop.example/last&gt;&nbsp;now"#;
    run.mail(&letter(run.field("inbox", "email_address"), "Hello", "", html)).unwrap();
    let links = ["confirm?a=1&b=2.", "bare", "p?a=1&b=2", "last"];
    let links = links.map(|it| format!("https://shop.example/{it}"));
    assert_eq!(run.data("email.received").await[0]["links"], json!(links));
}

#[tokio::test]
async fn mail_is_taken_only_for_a_live_inbox_with_allowance_left() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, json!({ "inbox": { "type": "email" } })).await;
    let inbox = run.field("inbox", "email_address");
    let refused = |to: &str, words: &str| {
        let error = run.mail(&letter(to, "Hello", "", "")).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    };
    refused("someone@elsewhere.test", "does not relay");
    refused("abc@inbox.rig.test", "no such address");
    server.admin("usage allowance rig.interaction 0");
    refused(inbox, "4.2.2 free_allowance_exhausted");
    run.ok("run.cancel", json!({})).await;
    refused(inbox, "run_not_active");
    assert_eq!(run.data("usage.refused").await.len(), 1);
    assert!(run.data("email.received").await.is_empty());
}
