//! Each request gets one well-formed answer with its own id, a notification gets none, and nothing
//! that a client sends is the server's fault.

use serde_json::{Value, json};
use toolcast_runtime::{BoxFuture, Call, Catalog, Product, Result, Server};

const CATALOG: &str = include_str!("../seeds/envelope.yaml");
const INTERNAL_ERROR: i64 = -32603;

thread_local! {
    static RUNTIME: tokio::runtime::Runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    static SERVER: Server = server();
}

pub fn seeds() -> Vec<Vec<u8>> {
    crate::lines(include_str!("../seeds/envelope.txt"))
}

pub fn check(input: &[u8]) -> bool {
    let line = input.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let (server, mut output) = (SERVER.with(Server::clone), Vec::new());
    RUNTIME.with(|runtime| runtime.block_on(server.serve_stdio(line, &mut output))).unwrap();
    let output = String::from_utf8(output).unwrap();
    // An id comes back as it was written, even one that is not Unicode or that no number can hold.
    let Ok(sent) = serde_json::from_slice::<Value>(line) else {
        output
            .lines()
            .for_each(|it| _ = serde_json::from_str::<serde::de::IgnoredAny>(it).unwrap());
        return false;
    };
    let Ok(messages) = output.lines().map(str::parse).collect::<Result<Vec<Value>, _>>() else {
        panic!("the answer is not JSON: {output}");
    };
    let answers = Vec::from_iter(messages.iter().filter(|it| it.get("method").is_none()));
    assert!(answers.len() <= 1, "{output}");
    for answer in answers.iter().flat_map(|it| it.as_array().map_or(vec![*it], Vec::from_iter)) {
        assert_eq!(answer["jsonrpc"], "2.0", "{output}");
        assert_ne!(answer["result"].is_object(), answer["error"]["code"].is_i64(), "{output}");
        assert_ne!(answer["error"]["code"], INTERNAL_ERROR, "{output}");
        assert_ne!(answer["result"]["structuredContent"]["error"], "internal_error", "{output}");
    }
    let is_message = sent["jsonrpc"] == "2.0" && sent["method"].is_string();
    // Of two members with one name, a reader may take either, or refuse the message.
    if !is_message || sent.to_string().len() != line.len() {
        return false;
    }
    match sent.get("id") {
        None => assert!(answers.is_empty(), "a notification was answered: {output}"),
        Some(id) if id.is_string() || id.is_i64() => {
            assert_eq!(answers.first().map(|answer| &answer["id"]), Some(id), "{output}")
        }
        Some(id) => assert!(id.is_number() || answers[0]["error"].is_object(), "{output}"),
    }
    answers.first().is_some_and(|answer| answer["result"].is_object())
}

fn server() -> Server {
    let manifest = toolcast_codegen::compile("catalog.yaml", CATALOG).unwrap().manifest().clone();
    assert!(manifest.products.iter().all(|product| product.upstream.is_none()));
    let product = Product::of("shop", ()).route("echo", echo).route("find", echo).finish();
    let builder = Server::builder(Catalog::new(manifest, Vec::new()));
    builder.product(product).without_authentication().build().unwrap()
}

fn echo<'a>(_: &'a (), _: &'a Call, input: Value) -> BoxFuture<'a, Result<Value>> {
    Box::pin(std::future::ready(Ok(json!({ "input": input }))))
}
