//! `subscriptions/listen`: telling a client that a replaced catalog changed a list.

use futures_util::{StreamExt, stream};
use serde_json::{Map, Value, json};

use super::{
    MAX_WAIT, Reply, Request, Revision, RpcError, envelope,
    listings::{self, List},
    reply, tasks,
};
use crate::loaded::Loaded;

/// A filter's key, its notification, and the lists that it watches.
type Topic = (&'static str, &'static str, &'static [List]);

const TOPICS: [Topic; 3] = [
    ("toolsListChanged", "notifications/tools/list_changed", &[List::Tools]),
    ("promptsListChanged", "notifications/prompts/list_changed", &[List::Prompts]),
    (
        "resourcesListChanged",
        "notifications/resources/list_changed",
        &[List::Resources, List::Templates],
    ),
];

pub fn listen(request: &Request) -> Result<Reply, RpcError> {
    if !request.exchange.can_stream {
        return Err(RpcError::invalid_request("listening needs `Accept: text/event-stream`"));
    }
    let filter: Map<String, Value> = envelope::read("notifications", request.params.notifications)?;
    let offer = &request.exchange.loaded.listings.offer;
    if offer.tasks && filter.contains_key("taskIds") {
        tasks::require_extension(request)?;
    }
    let is_wanted = |(key, method, _): &Topic| {
        filter.get(*key) == Some(&Value::Bool(true))
            && offer.covers(method.trim_start_matches("notifications/"))
    };
    let topics: Vec<Topic> = TOPICS.into_iter().filter(is_wanted).collect();
    let meta = json!({ "io.modelcontextprotocol/subscriptionId": request.id });
    let agreed: Value = topics.iter().map(|(key, ..)| (*key, true)).collect();
    let first = reply::notification(
        "notifications/subscriptions/acknowledged",
        json!({ "_meta": meta, "notifications": agreed }),
    );
    let last = Reply::result(request.id, json!({ "resultType": "complete", "_meta": meta }))
        .body
        .into_message();

    let server = request.exchange.server.clone();
    let mut signal = server.0.changes.subscribe();
    // The catalog may have been replaced between this request's start and the subscription.
    signal.mark_changed();
    let changes =
        stream::unfold((signal, request.exchange.loaded.clone()), move |(mut signal, before)| {
            let (server, topics, meta) = (server.clone(), topics.clone(), meta.clone());
            async move {
                if signal.changed().await.is_err() || *signal.borrow() {
                    return None;
                }
                let now = server.0.loaded.load_full();
                let changed = topics
                    .iter()
                    .filter(|(.., lists)| lists.iter().any(|list| differs(*list, &before, &now)));
                let notices: Vec<_> = changed
                    .map(|(_, method, _)| reply::notification(method, json!({ "_meta": meta })))
                    .collect();
                Some((stream::iter(notices), (signal, now)))
            }
        });
    let changes = changes.flatten().take_until(tokio::time::sleep(MAX_WAIT));
    Ok(Reply::stream(stream::iter([first]).chain(changes).chain(stream::iter(last)).boxed()))
}

fn differs(list: List, before: &Loaded, now: &Loaded) -> bool {
    let items = |loaded| {
        listings::listed(loaded, Revision::LATEST, list).items.iter().map(|(_, item)| item.get())
    };
    items(before).ne(items(now))
}
