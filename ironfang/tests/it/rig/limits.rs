//! What one run may hold.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::{Run, interactions, letter, list, mock, routed, server, verify};
use crate::database::{on_both_stores, select, tamper};

fn one_of_each() -> Value {
    let mut resources = mock(json!([{ "match": {}, "respond": { "status": 201 } }]));
    (resources["hook"], resources["inbox"]) = (routed()["hook"].take(), json!({ "type": "email" }));
    resources
}

#[tokio::test]
async fn a_run_takes_its_last_resource_fault_connector_and_replay_and_no_more() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    let (replay, fault) =
        (json!({ "event_id": run.hook("").await }), json!({ "resource": "hook", "type": "drop" }));
    for number in 1..64 {
        run.ok("resource.create", json!({ "name": format!("inbox{number}"), "type": "email" }))
            .await;
    }
    for _ in 0..16 {
        run.ok("connector.prepare", json!({})).await;
    }
    let nearly = r#""tallies":{"faults":199,"replays":199,"#;
    let statement =
        format!(r#"UPDATE rig_runs SET record = replace(record, '"tallies":{{', '{nearly}')"#);
    tamper(&server, &[], &statement).await;
    run.ok("event.replay", replay.clone()).await;
    run.ok("fault.add", json!({ "resource": "hook", "type": "duplicate" })).await;

    for (tool, arguments, words) in [
        ("resource.create", json!({ "name": "late", "type": "email" }), "64 resources"),
        ("connector.prepare", json!({}), "16 connectors"),
        ("event.replay", replay, "200 replays"),
        ("fault.add", fault, "200 faults"),
    ] {
        run.refused(tool, arguments, "run_limit_reached", words).await;
    }
}

#[tokio::test]
async fn traffic_beyond_a_limit_is_refused_and_not_counted() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, one_of_each()).await;
    let mail = |text: &str| {
        let message = letter(run.field("inbox", "email_address"), "Hello", text, "");
        run.mail(&message).map_err(|error| error.to_string())
    };
    let change = async |old: &str, new: &str| {
        let statement = format!("UPDATE rig_runs SET record = replace(record, '{old}', '{new}')");
        tamper(&server, &[], &statement).await;
    };
    assert!(mail(&"word word\n".repeat(1 << 20)).unwrap_err().contains("10 MiB"));
    assert_eq!(run.post("hook", &"x".repeat((1 << 20) + 1)).await.status(), 413);

    let (most, nearly) = (256 << 20, r#""tallies":{"emails":499,"mock calls":4999,"#);
    change(r#""tallies":{"#, nearly).await;
    change(r#""payload_bytes":0"#, &format!(r#""payload_bytes":{}"#, most - (1 << 20))).await;
    mail("").unwrap();
    assert!(mail("").unwrap_err().contains("500 emails"));
    assert_eq!(run.post("api", "").await.status(), 201);
    let refusal = run.post("api", "").await;
    assert_eq!(refusal.status(), 429);
    assert!(refusal.text().await.unwrap().contains("5000 mock calls"));

    run.hook(&"x".repeat(1 << 20)).await;
    assert!(run.post("hook", "").await.text().await.unwrap().contains("bytes of payloads"));
    assert_eq!(interactions(&client).await, 3);
}

on_both_stores!(a_burst_stops_exactly_at_the_allowance_and_records_500_refusals);
async fn a_burst_stops_exactly_at_the_allowance_and_records_500_refusals(store: &[&str]) {
    let server = server(store);
    let client = server.client().await;
    let respond = json!({ "status": 200, "body": "{{call}}", "template": true });
    let run = Run::with(&client, mock(json!([{ "match": {}, "respond": respond }]))).await;
    server.admin("usage allowance rig.interaction 45");

    let mut calls = Vec::<u32>::new();
    for _ in 0..18 {
        for reply in join_all((0..32).map(|_| run.post("api", ""))).await {
            match reply.status().as_u16() {
                200 => calls.push(reply.text().await.unwrap().parse().unwrap()),
                status => assert_eq!(status, 429),
            }
        }
    }
    calls.sort_unstable();
    assert_eq!(calls, Vec::from_iter(1..=45));
    assert_eq!(client.own_tally("rig.interaction").await, [45, 0]);
    assert_eq!(run.data("usage.refused").await.len(), 500);
}

#[tokio::test]
async fn a_bundle_of_a_longer_run_holds_its_first_ten_thousand_events_and_says_so() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, routed()).await;
    // With these a callback makes four events, and six more when the run ends with it unanswered.
    for mut fault in [
        json!({ "type": "duplicate", "copies": 5 }),
        json!({ "type": "delay", "delay": "1s" }),
        json!({ "type": "payload_mutation", "mutations": [{ "op": "truncate", "bytes": 1 }] }),
    ] {
        (fault["resource"], fault["persistent"]) = ("hook".into(), true.into());
        run.ok("fault.add", fault).await;
    }
    for _ in 0..25 {
        join_all((0..40).map(|_| run.hook("body"))).await;
    }
    run.ok("run.cancel", json!({})).await;

    let said = verify(&server, &run.bundle(&server).await).await.unwrap();
    assert!(said.contains("10006 events") && said.contains("the first 10000"), "{said}");
}

#[tokio::test]
async fn a_credential_is_kept_only_to_be_forwarded() {
    let server = server(&[]);
    let client = server.client().await;
    let mut resources = one_of_each();
    resources["sink"] = json!({ "type": "callback" });
    let run = Run::with(&client, resources).await;
    for name in ["api", "sink", "hook"] {
        let request = crate::harness::http().post(run.url(name, ""));
        request.bearer_auth("hunter2").header("x-password", "hunter2").send().await.unwrap();
    }

    let events = run.ok("event.list", json!({})).await;
    assert!(!events.to_string().contains("hunter2"));
    let query = "SELECT run_id, sequence FROM rig_payloads WHERE record LIKE '%hunter2%'";
    let kept = select(&server, &[], query).await;
    assert_eq!(
        Vec::from_iter(kept.iter().map(|it| it.1 as usize)),
        [list(&events["events"]).len()]
    );
}

#[tokio::test]
async fn a_connection_past_a_listeners_limit_is_told_to_return() {
    let server = server(&[]);
    let client = server.client().await;
    let run = Run::with(&client, one_of_each()).await;
    let web = url::Url::parse(&run.url("hook", "")).unwrap().authority().to_owned();
    for (address, refusal) in [(&*web, "HTTP/1.1 503"), (run.field("inbox", "smtp_server"), "421 ")]
    {
        let connect = |_| std::net::TcpStream::connect(address).unwrap();
        let mut open = Vec::from_iter((0..=256).map(connect));
        let answer = std::io::read_to_string(open.pop().unwrap()).unwrap();
        assert!(answer.starts_with(refusal), "{answer}");
    }
}
