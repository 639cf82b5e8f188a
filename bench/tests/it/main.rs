//! The benchmark compares right answers, and notices wrong ones. Nothing here is timed.

use std::{path::Path, time::Duration};

use clap::ValueEnum;
use serde_json::json;
use toolcast_bench::{
    case::{Case, Revision},
    client,
    lab::{Lab, Server},
    load::Sample,
    table,
};

async fn lab() -> Lab {
    let programs = Path::new(env!("CARGO_BIN_EXE_bench-toolcast")).parent().unwrap();
    Lab::open(programs, None).await.unwrap()
}

#[tokio::test]
async fn every_server_gives_the_right_answer_to_every_case() {
    let lab = lab().await;
    for &server in Server::value_variants() {
        for &case in Case::value_variants().iter().filter(|case| server.takes(**case)) {
            for &revision in Revision::value_variants() {
                if let Err(error) = lab.check(server, case, revision).await {
                    panic!("{server:?}, {case:?}, {revision:?}: {error:#}");
                }
            }
        }
    }
}

#[test]
fn a_wrong_answer_fails_the_check() {
    let expected = json!({ "structuredContent": { "total": 1 } });
    for (answer, fault) in [
        (json!({ "error": { "code": -32602 } }), "is an error"),
        (json!({ "result": { "structuredContent": { "total": 1 }, "isError": true } }), "an error"),
        (json!({ "result": { "structuredContent": { "total": 2 } } }), "is wrong"),
        (json!({ "result": {} }), "is wrong"),
    ] {
        let error = client::check(answer.to_string().as_bytes(), &expected).unwrap_err();
        assert!(error.to_string().contains(fault), "{answer}: {error}");
    }
}

#[tokio::test]
async fn a_refusal_or_a_tool_error_under_load_fails_the_run() {
    let lab = lab().await;
    for (right, wrong, fault) in [
        ("Bearer ", "Bearer x", "the status is 401"),
        ("\"quantity\":12", "\"quantity\":-1", "an answer changed under load"),
    ] {
        let mut checked = lab.check(Server::Toolcast, Case::Small, Revision::Latest).await.unwrap();
        let request = &mut checked.exchange.request;
        *request = str::from_utf8(request).unwrap().replace(right, wrong).into();
        let error = checked.measure(Duration::ZERO).await.err().expect(wrong);
        assert!(error.to_string().contains(fault), "{wrong}: {error}");
    }
}

#[test]
fn a_row_holds_medians_and_the_ratio_to_rmcp() {
    let run = |cpu_micros| Sample { cpu_micros, per_second: 5e4, p99_millis: 0.5, peak_mib: 9.0 };
    let servers = [
        (Server::Rmcp, [20.0, 18.0].map(run).into()),
        (Server::Floor, [9.0, 4.0, 5.0].map(run).into()),
    ];
    assert_eq!(
        table::rows(Case::Small, Revision::Latest, &servers),
        "| Small typed call, 2026-07-28 | rmcp | 19.0 | 18.0–20.0 | 1.00 | 50000 | 95% | 0.50 | 9.0 |\n\
         |  | axum, fixed reply | 5.0 | 4.0–9.0 | 3.80 | 50000 | 25% | 0.50 | 9.0 |\n"
    );
}
