//! Tasks in both dialects, over typed handlers and over a REST API.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use toolcast_runtime::{NoInput, Product};

use crate::{
    client::{Client, Response, each},
    harness::{Running, answer},
    recorder::Recorder,
};

const PRODUCT: &str = "
asks:
  place: { message: Where to?, form: { city: string } }
jobs: { get: get, cancel: cancel, update: update, message: note, questions: needs, ttl: 1h, poll: 25ms }
tools:
  optional: { description: Make., effect: write, task: optional, output: json }
  required: { description: Make., effect: write, task: required, output: json }
  only: { description: Make., effect: write, task: only, output: json }
  get: { description: Get., effect: read, input: { id: string }, output: json }
  cancel: { description: Stop., effect: destroy, scope: write, input: { id: string }, output: json }
  update: { description: Answer., effect: write, input: { id: string, place?: json }, output: json }";

/// A product with one job, and a client of each dialect.
struct Shop {
    running: Running,
    job: Arc<Mutex<Value>>,
    modern: Client,
    older: Client,
}

impl Shop {
    async fn start() -> Self {
        let job =
            Arc::new(Mutex::new(json!({ "id": "j1", "status": "queued", "note": "Waiting" })));
        let change = |job: &Mutex<Value>, key: &str, value: Value| {
            let mut job = job.lock().unwrap();
            job[key] = value;
            Ok(job.clone())
        };
        let routes = ["optional", "required", "only", "get"].into_iter().fold(
            Product::of("shop", job.clone()),
            |routes, name| {
                routes.route(name, |job, _, _: NoInput| answer(Ok(job.lock().unwrap().clone())))
            },
        );
        let routes = routes
            .route("cancel", move |job, _, _: NoInput| {
                answer(change(job, "status", json!("cancelled")))
            })
            .route("update", move |job, _, input: Value| answer(change(job, "given", input)));
        let running = Running::typed(PRODUCT, routes.finish()).await;
        let (modern, older) = clients(&running);
        Self { running, job, modern, older }
    }

    fn set(&self, key: &str, value: impl Into<Value>) {
        self.job.lock().unwrap()[key] = value.into();
    }
}

fn clients(running: &Running) -> (Client, Client) {
    let capabilities =
        json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
    (running.client().capable(capabilities), running.client().speaking("2025-11-25"))
}

async fn create(client: &Client, tool: &str) -> Response {
    client.rpc("tools/call", json!({ "name": tool, "task": {} })).await
}

/// The parameters that name a new task.
async fn begin(client: &Client) -> Value {
    let result = create(client, "required").await.result();
    json!({ "taskId": result.get("task").unwrap_or(&result)["taskId"].as_str().unwrap() })
}

#[tokio::test]
async fn a_task_follows_its_job_in_the_extension() {
    let shop = Shop::start().await;
    let mut created = create(&shop.modern, "optional").await.result();
    let task = json!({ "taskId": created["taskId"].take() });
    created["_meta"].take();
    assert_eq!(
        created,
        json!({
            "resultType": "task", "taskId": null, "_meta": null, "status": "working", "statusMessage": "Waiting",
            "createdAt": "2027-01-31T09:00:00Z", "lastUpdatedAt": "2027-01-31T09:00:00Z",
            "ttlMs": 3_600_000, "pollIntervalMs": 25,
        })
    );
    assert_eq!(shop.modern.rpc("tasks/get", task.clone()).await.result()["status"], "working");
    shop.set("status", "completed");
    let done = shop.modern.rpc("tasks/get", task.clone()).await.result();
    assert_eq!(json!([done["resultType"], done["status"]]), json!(["complete", "completed"]));
    assert_eq!(done["result"]["structuredContent"], *shop.job.lock().unwrap());
    assert_eq!(shop.modern.rpc("tasks/result", task).await.refusal(), (404, -32601));
}

#[tokio::test]
async fn the_older_dialects_result_blocks_until_the_job_ends() {
    let mut shop = Shop::start().await;
    let created = create(&shop.older, "optional").await.result()["task"].take();
    assert_eq!(
        json!([created["status"], created["ttl"], created["pollInterval"]]),
        json!(["working", 3_600_000, 25])
    );
    let task = json!({ "taskId": created["taskId"] });
    let older = shop.older.clone();
    let (response, ()) = tokio::join!(older.rpc("tasks/result", task.clone()), async {
        shop.running.recorded();
        for next in ["input_required", "completed"] {
            shop.running.records.recv().await;
            shop.set("status", next);
        }
    });
    assert_eq!(response.output()["status"], "completed");
    assert_eq!(response.result()["_meta"]["io.modelcontextprotocol/related-task"], task);
}

#[tokio::test]
async fn a_waiting_result_stops_when_its_token_is_refused() {
    let shop = Shop::start().await;
    let client = shop.older.token("brief,read");
    let task = begin(&client).await;
    assert_eq!(client.rpc("tasks/result", task.clone()).await.refusal(), (200, -32603));
    assert_eq!(client.rpc("tasks/result", task).await.status, 401);
}

#[tokio::test]
async fn a_stopping_server_does_not_wait_for_a_job() {
    let Shop { mut running, older, .. } = Shop::start().await;
    let task = begin(&older).await;
    running.recorded();
    let (response, ()) = tokio::join!(older.rpc("tasks/result", task), async {
        running.records.recv().await;
        running.stop().await.unwrap();
    });
    assert_eq!(response.refusal(), (200, -32603));
}

#[tokio::test]
async fn a_failed_job_is_a_tool_error_unless_the_fault_was_the_servers() {
    let shop = Shop::start().await;
    let task = begin(&shop.modern).await;
    shop.set("status", "failed");
    for (error, code) in
        [(json!("Jammed."), "job_failed"), (json!({ "code": "jam", "message": "Jammed." }), "jam")]
    {
        shop.set("error", error);
        let failure = json!({ "error": code, "message": "Jammed.", "retryable": false });
        let seen = shop.modern.rpc("tasks/get", task.clone()).await.result();
        assert_eq!(json!([seen["status"], seen["result"]["isError"]]), json!(["completed", true]));
        assert_eq!(seen["result"]["structuredContent"], failure);
        assert_eq!(shop.older.rpc("tasks/get", task.clone()).await.result()["status"], "failed");
        assert_eq!(shop.older.rpc("tasks/result", task.clone()).await.failure(), failure);
    }
    shop.set("error", json!({ "code": "internal_error" }));
    let seen = shop.modern.rpc("tasks/get", task.clone()).await.result();
    assert_eq!(json!([seen["status"], seen["error"]["code"]]), json!(["failed", -32603]));
    assert_eq!(shop.older.rpc("tasks/result", task).await.refusal(), (200, -32603));
}

#[tokio::test]
async fn cancelling_twice_is_an_error_only_in_the_older_dialect() {
    let mut shop = Shop::start().await;
    let task = begin(&shop.older).await;
    assert_eq!(shop.older.rpc("tasks/cancel", task.clone()).await.result()["status"], "cancelled");
    assert_eq!(shop.older.rpc("tasks/cancel", task.clone()).await.refusal(), (200, -32602));
    assert_eq!(shop.older.rpc("tasks/result", task.clone()).await.refusal(), (200, -32602));
    assert_eq!(shop.modern.rpc("tasks/cancel", task).await.result()["resultType"], "complete");
    assert_eq!(shop.running.recorded().iter().filter(|record| *record == "cancel ok").count(), 1);
}

#[tokio::test]
async fn each_level_of_support_treats_each_client_as_documented() {
    let shop = Shop::start().await;
    let kind = |response: Response| match &response.json["result"] {
        Value::Null => response.refusal().1.to_string(),
        result if result["resultType"] == "task" || result["task"].is_object() => "task".into(),
        _ => "job".into(),
    };
    for (tool, status, expected) in [
        ("get", "queued", ["job", "job", "-32601", "job", "job"]),
        ("optional", "queued", ["task", "job", "task", "job", "job"]),
        ("optional", "completed", ["job", "job", "task", "job", "job"]),
        ("required", "completed", ["task", "job", "task", "job", "job"]),
        ("only", "queued", ["task", "-32021", "task", "-32601", "-32601"]),
    ] {
        shop.set("status", status);
        let seen = [
            create(&shop.modern, tool).await,
            create(&shop.running.client(), tool).await,
            create(&shop.older, tool).await,
            shop.older.call(tool, json!({})).await,
            create(&shop.older.speaking("2025-06-18"), tool).await,
        ];
        assert_eq!(seen.map(kind), expected, "{tool} when {status}");
    }
    let listed = shop.older.list("tools/list").await;
    let support: Vec<_> =
        each(&listed["tools"], "execution").iter().map(|it| it["taskSupport"].as_str()).collect();
    assert_eq!(support[..4], [Some("optional"), Some("optional"), Some("required"), None]);
}

#[tokio::test]
async fn a_call_that_makes_no_job_fails_in_a_form_that_its_client_can_read() {
    let shop = Shop::start().await;
    let params = json!({ "name": "required", "task": {}, "arguments": { "extra": 1 } });
    assert_eq!(
        shop.modern.rpc("tools/call", params.clone()).await.failure()["error"],
        "invalid_arguments"
    );
    let response = shop.older.rpc("tools/call", params).await;
    assert_eq!(response.refusal(), (200, -32602));
    assert_eq!(response.json["error"]["data"]["error"], "invalid_arguments");
}

#[tokio::test]
async fn a_task_is_its_connections_alone_and_needs_its_tools_scopes() {
    let shop = Shop::start().await;
    let task = begin(&shop.modern).await;
    let forged = json!({ "taskId": format!("X{}", &task["taskId"].as_str().unwrap()[1..]) });
    for client in [&shop.modern, &shop.older] {
        for method in ["tasks/get", "tasks/cancel"] {
            assert_eq!(
                client.token("bob,read,write").rpc(method, task.clone()).await.refusal(),
                (200, -32602)
            );
            assert_eq!(client.rpc(method, forged.clone()).await.refusal(), (200, -32602));
        }
        assert_eq!(client.token("alice").rpc("tasks/get", task.clone()).await.status, 403);
        let response = client.token("alice,read").rpc("tasks/cancel", task.clone()).await;
        assert!(response.header("www-authenticate").ends_with(r#"scope="read write""#));
    }
    assert_eq!(shop.running.client().rpc("tasks/get", task).await.refusal(), (400, -32021));
    assert_eq!(shop.job.lock().unwrap()["status"], "queued");
}

#[tokio::test]
async fn a_task_expires() {
    let shop = Shop::start().await;
    let task = begin(&shop.modern).await;
    shop.running.advance_clock(3600);
    shop.modern.rpc("tasks/get", task.clone()).await.result();
    shop.running.advance_clock(1);
    assert_eq!(shop.modern.rpc("tasks/get", task).await.refusal(), (200, -32602));
}

#[tokio::test]
async fn a_jobs_questions_are_answered_through_update() {
    let shop = Shop::start().await;
    let task = begin(&shop.modern).await;
    let update = async |place: Value| {
        let responses = json!({ "place": place, "other": { "action": "decline" } });
        shop.modern
            .rpc("tasks/update", json!({ "taskId": task["taskId"], "inputResponses": responses }))
            .await
    };
    let accept = |city: Value| json!({ "action": "accept", "content": { "city": city } });
    update(accept(json!("Early"))).await.result();
    assert_eq!(shop.job.lock().unwrap()["given"], Value::Null);

    shop.set("status", "input_required");
    shop.set("needs", ["place"]);
    let waiting = shop.modern.rpc("tasks/get", task.clone()).await.result();
    assert_eq!(waiting["inputRequests"]["place"]["params"]["message"], "Where to?");
    let unable =
        shop.modern.capable(json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } }));
    assert_eq!(unable.rpc("tasks/get", task.clone()).await.refusal(), (400, -32021));

    assert_eq!(update(accept(json!(5))).await.refusal(), (200, -32602));
    update(accept(json!("Hull"))).await.result();
    assert_eq!(
        shop.job.lock().unwrap()["given"],
        json!({ "id": "j1", "place": { "city": "Hull" } })
    );
    update(json!({ "action": "decline" })).await.result();
    assert_eq!(shop.job.lock().unwrap()["status"], "cancelled");
}

const REST: &str = "
jobs:
  { get: get, cancel: cancel, id: job.id, state: job.state, result: job.report, updated_at: job.at,
    status: { completed: done, cancelled: [stopped, aborted] } }
tools:
  required: { description: Make., http: POST /jobs, task: required }
  get: { description: Get., http: 'GET /jobs/{id}', input: { id: integer } }
  cancel: { description: Stop., http: 'DELETE /jobs/{id}', input: { id: integer } }";

fn rest_job(state: &str) -> String {
    let rest = r#""at":"2027-01-31T11:00:00+01:00","report":[1.10]"#;
    format!(r#"{{"job":{{"id":9007199254741001,"state":"{state}",{rest}}}}}"#)
}

#[tokio::test]
async fn a_rest_triple_is_a_task_with_no_code() {
    let (mut upstream, running) = Recorder::behind(REST).await;
    let (modern, older) = clients(&running);
    upstream.reply_json(202, rest_job("new"));
    let task = begin(&modern).await;
    upstream.reply_json(200, rest_job("done"));
    let done = modern.rpc("tasks/get", task.clone()).await.result();
    assert_eq!(done["lastUpdatedAt"], "2027-01-31T10:00:00Z");
    assert_eq!(done["result"]["content"][0]["text"], "[1.10]");
    upstream.reply_json(200, rest_job("done"));
    assert_eq!(older.rpc("tasks/result", task.clone()).await.output(), json!({ "result": [1.1] }));
    let get = "GET /v1/jobs/9007199254741001";
    assert_eq!(upstream.lines(), ["POST /v1/jobs", get, get]);

    upstream.reply_json(200, rest_job("busy"));
    modern.rpc("tasks/cancel", task.clone()).await.result();
    assert_eq!(upstream.lines(), [get, "DELETE /v1/jobs/9007199254741001"]);
    upstream.reply_json(404, "");
    assert_eq!(modern.rpc("tasks/get", task).await.refusal(), (200, -32602));
}

#[tokio::test]
async fn the_older_dialects_cancel_waits_to_see_how_the_job_ended() {
    let (upstream, running) = Recorder::behind(REST).await;
    let (_, older) = clients(&running);
    upstream.reply_json(202, rest_job("new"));
    let task = begin(&older).await;
    for (last, expected) in
        [("aborted", json!(["cancelled", null])), ("done", json!([null, -32602]))]
    {
        for state in ["busy", "stopping", "stopping", last] {
            upstream.reply_json(200, rest_job(state));
        }
        let reply = older.rpc("tasks/cancel", task.clone()).await.json;
        assert_eq!(json!([reply["result"]["status"], reply["error"]["code"]]), expected);
    }
}

#[tokio::test]
async fn a_reply_that_is_no_job_makes_no_task() {
    let (upstream, running) = Recorder::behind(REST).await;
    for (media_type, body) in [("application/json", "{}"), ("text/plain", "Started")] {
        upstream.reply(202, &[("content-type", media_type)], body);
        assert_eq!(
            create(&clients(&running).0, "required").await.failure()["error"],
            "upstream_invalid_reply"
        );
    }
}
