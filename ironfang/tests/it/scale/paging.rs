//! The lists that nothing else bounds come a page at a time.

use serde_json::{Value, json};

use super::seed::{PAGE, webhook};
use crate::{
    database::on_both_stores,
    harness::{Client, column},
    render::server,
    site::Site,
};

/// The names on each page of two.
async fn pages(client: &Client, tool: &str, key: &str, mut arguments: Value) -> Vec<String> {
    let mut pages = Vec::new();
    arguments["limit"] = 2.into();
    loop {
        let page = client.ok(tool, arguments.clone()).await;
        pages.push(column(page[key].as_array().unwrap(), "name").join(" "));
        let Some(cursor) = page.get("next_cursor") else { return pages };
        arguments["cursor"] = cursor.clone();
    }
}

on_both_stores!(pages_give_each_row_once_and_newest_first);
async fn pages_give_each_row_once_and_newest_first(store: &[&str]) {
    let (site, server) = (Site::http().await, server(store));
    let client = server.client().await;
    std::fs::write(server.path("card.html"), PAGE).unwrap();
    let definition = json!({ "version": 1, "resources": { "hook": { "type": "callback" } } });
    let mut projects = Vec::new();
    for (number, name) in ["a", "b", "c", "d"].into_iter().enumerate() {
        server.admin(&format!("templates set {name} card.html"));
        client
            .ok("render.destination.create", json!({ "name": name, "url": webhook(&site) }))
            .await;
        let project = client.ok("rig.project.create", json!({ "slug": name, "name": name })).await;
        projects.push(project["project"]["id"].clone());
        let project_id = &projects[usize::from(number == 1)];
        let suite = json!({ "project_id": project_id, "slug": name, "definition": definition });
        client.ok("rig.suite.upsert", suite).await;
    }

    for (tool, key) in [
        ("render.destination.list", "destinations"),
        ("rig.project.list", "projects"),
        ("rig.suite.list", "suites"),
    ] {
        assert_eq!(pages(&client, tool, key, json!({})).await, ["d c", "b a"], "{tool}");
    }
    let within = json!({ "project_id": projects[0] });
    assert_eq!(pages(&client, "rig.suite.list", "suites", within.clone()).await, ["d c", "a"]);
    server.stranger().await.refused("rig.suite.list", within, "not_found", "project").await;

    let templates = async || pages(&client, "render.template.list", "templates", json!({})).await;
    assert_eq!(templates().await, ["d c", "b a", "sample"]);
    server.admin("templates set sample card.html");
    server.admin("templates remove b");
    assert_eq!(templates().await, ["d c", "a sample"]);
}
