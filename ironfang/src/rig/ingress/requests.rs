//! Records a callback or a mock call, and decides its reply.

use std::collections::BTreeMap;

use ironfang_generated::types::{EventType, ResourceType};
use serde_json::json;
use toolcast_runtime::Result;

use super::{Reply, admission::Intake};
use crate::{
    hex,
    rig::{clipped, connector::Parcel, mock, payload::Payload, resources::Resource},
};

/// A header whose name holds one of these is forwarded, but not shown on the timeline.
const SECRET_HEADERS: [&str; 9] = [
    "authorization",
    "cookie",
    "api-key",
    "api_key",
    "apikey",
    "token",
    "secret",
    "password",
    "credential",
];

impl Intake<'_> {
    pub async fn take_request(
        &mut self,
        resource: &Resource,
        mut request: Payload,
    ) -> Result<Reply> {
        let key = request.header("idempotency-key").or_else(|| request.header("webhook-id"));
        let identity = key.map(|key| {
            json!([key, request.method, request.path, request.query, hex::sha256(&request.body)])
                .to_string()
        });
        let is_retry = self.admit(resource, identity).await?;
        let mut data = json!({
            "method": request.method, "path": request.path_or_root(), "query": request.query,
            "content_type": request.header("content-type"), "headers": shown_headers(&request),
            "retry": is_retry,
        });
        let (open, label) = (&mut self.open, Some(resource.label()));
        let is_mock = resource.plan.r#type == ResourceType::MockHttp;
        let answer = is_mock.then(|| mock::answer(open, &resource.plan, &request));
        // Headers hold credentials, and only forwarding needs them again.
        if resource.plan.route.is_none() {
            request.headers.clear();
        }
        let Some((mut reply, choice)) = answer else {
            let event =
                open.append(EventType::CallbackReceived, label, data, Some(&request)).await?;
            if let Some(parcel) = Parcel::of(resource, &event) {
                open.forward(resource, parcel, &request).await?;
            }
            return Ok(Reply::json(
                200,
                &json!({ "event_id": event.id, "sequence": event.sequence }),
            ));
        };
        for (key, value) in choice.as_object().into_iter().flatten() {
            data[key] = value.clone();
        }
        data["status"] = reply.status.into();
        data["response_bytes"] = reply.body.len().into();
        data["response_sha256"] = hex::sha256(&reply.body).into();
        let event =
            open.append(EventType::MockRequestReceived, label, data, Some(&request)).await?;
        open.disturb(resource, event.id, &mut reply).await?;
        Ok(reply)
    }
}

fn shown_headers(request: &Payload) -> BTreeMap<&str, String> {
    let shown = |name: &str| match SECRET_HEADERS.iter().any(|secret| name.contains(secret)) {
        true => "[redacted]".into(),
        false => clipped(&request.header(name).unwrap_or_default(), 1024),
    };
    request.headers.iter().map(|(name, _)| (name.as_str(), shown(name))).collect()
}
