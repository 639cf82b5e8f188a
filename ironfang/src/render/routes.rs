//! The two kinds of link that need no token, because they are signed.

use axum::{
    Json, Router,
    extract::{Path, RawQuery, State},
    http::{Method, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::json;
use toolcast_runtime::{Error, Result};

use super::{
    Render,
    output::{self, Output},
    signed_url,
};

/// A link's expiry and signature.
type Seal = Path<(String, String)>;

pub fn router(render: Render) -> Router {
    Router::new()
        .route("/v1/results/{expiry}/{signature}", get(download))
        .route("/v1/r/{expiry}/{signature}", get(render_now))
        .with_state(render)
}

async fn download(State(render): State<Render>, seal: Seal, query: RawQuery) -> Response {
    let answer = async {
        let id = verified(&render, output::LINK, seal, query, "job")?.parse()?;
        let job = render.queue.get(id).await.map_err(Error::internal)?;
        file(&render, &job.and_then(|job| job.output).ok_or_else(output::expired)?).await
    };
    answer.await.unwrap_or_else(refusal)
}

async fn render_now(
    State(render): State<Render>,
    method: Method,
    seal: Seal,
    query: RawQuery,
) -> Response {
    let answer = async {
        let request = verified(&render, signed_url::LINK, seal, query, "request")?;
        // A link checker gets no image, so it uses no allowance.
        if method == Method::HEAD {
            return Ok([(header::CONTENT_TYPE, "image/png")].into_response());
        }
        file(&render, &render.fetch(&request).await?).await
    };
    answer.await.unwrap_or_else(refusal)
}

/// The value of the query's `parameter`, if the link was signed with it and has not expired.
fn verified(
    Render { platform, .. }: &Render,
    purpose: &str,
    Path((expiry, signature)): Seal,
    RawQuery(query): RawQuery,
    parameter: &str,
) -> Result<String> {
    let query = query.unwrap_or_default();
    let found = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == parameter);
    let is_live = expiry.parse().is_ok_and(|expiry: i64| platform.store.now() <= expiry);
    found
        .map(|(_, value)| value.into_owned())
        .filter(|value| is_live && platform.is_signed(&[purpose, &expiry, value], &signature))
        .ok_or_else(|| Error::new("bad_signature", "The link has expired, or has been altered."))
}

async fn file(render: &Render, output: &Output) -> Result<Response> {
    let stream = render.platform.blobs.stream(&output.blob).await.map_err(Error::internal)?;
    let (length, body) = stream.ok_or_else(output::expired)?;
    let extension = output.content_type.rsplit('/').next().unwrap_or_default();
    let headers = [
        (header::CONTENT_TYPE, output.content_type.clone()),
        (header::CONTENT_LENGTH, length.to_string()),
        (header::CONTENT_DISPOSITION, format!("inline; filename=\"render.{extension}\"")),
        (header::CACHE_CONTROL, "private, no-store".into()),
        // The bytes are a stranger's, so a browser must neither guess their type nor run them.
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (header::CONTENT_SECURITY_POLICY, "script-src 'none'".into()),
    ];
    Ok((headers, body).into_response())
}

fn refusal(error: Error) -> Response {
    let error = toolcast_platform::outage::explain(error, true);
    if let Some(cause) = error.cause() {
        tracing::error!(cause, "cannot answer a signed link");
    }
    let status = match error.code() {
        "bad_signature" => StatusCode::FORBIDDEN,
        "not_found" => StatusCode::NOT_FOUND,
        "result_expired" => StatusCode::GONE,
        "paid_usage_paused" => StatusCode::PAYMENT_REQUIRED,
        "operation_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
        "bad_target" | "target_failed" | "invalid_arguments" => StatusCode::UNPROCESSABLE_ENTITY,
        code if code.ends_with("_unavailable") => StatusCode::SERVICE_UNAVAILABLE,
        "queue_full" | "concurrency_limit" | "target_rate_limited" => StatusCode::TOO_MANY_REQUESTS,
        code if code.ends_with("_exhausted") => StatusCode::TOO_MANY_REQUESTS,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let body = json!({ "error": { "code": error.code(), "message": error.message() } });
    (status, Json(body)).into_response()
}
