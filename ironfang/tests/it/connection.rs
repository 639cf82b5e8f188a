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
async fn a_product_that_is_not_built_is_reported_and_refused() {
    let server = Server::start();
    let client = server.client().await;

    let connection = client.call("ironfang.connection.get", json!({})).await.unwrap();
    let mut products = connection["products"].as_array().unwrap().clone();
    products.retain(|product| product["enabled"] == true);
    assert_eq!(column(&products, "name"), ["render", "finance", "rig"]);

    let error = client.call("audit.site.list", json!({})).await.unwrap_err();
    assert_eq!(error["error"], "product_not_enabled");
}
