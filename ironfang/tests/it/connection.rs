//! `ironfang.connection.get`, and the products that it reports.

use rmcp::model::ProtocolVersion;
use serde_json::json;

use crate::harness::{Server, column};

#[tokio::test]
async fn the_tool_and_its_resource_describe_the_token() {
    let server = Server::start();
    let options = ["--org", "acme", "--scope", "ironfang:mcp"];
    let client = server.connect(ProtocolVersion::V_2026_07_28, &options).await;

    let connection = client.call("ironfang.connection.get", json!({})).await.unwrap();
    assert_eq!(connection["organisation"]["name"], "acme");
    assert_eq!(connection["scopes"], json!(["ironfang:mcp"]));
    assert_eq!(client.read("ironfang://connection").await.unwrap(), connection);
}

#[tokio::test]
async fn every_product_is_enabled() {
    let server = Server::start();
    let client = server.client().await;

    let connection = client.call("ironfang.connection.get", json!({})).await.unwrap();
    let mut products = connection["products"].as_array().unwrap().clone();
    products.retain(|product| product["enabled"] == true);
    assert_eq!(column(&products, "name"), ["render", "audit", "finance", "rig"]);
}
