//! An HTTP reply, and the ways of sending it badly.

use std::{io, time::Duration};

use axum::http::{Response, StatusCode};
use http_body_util::Full;
use hyper::body::Bytes;
use serde_json::{Value, json};
use tokio::{io::AsyncWriteExt, net::TcpStream, time::Instant};
use toolcast_platform::outage;
use toolcast_runtime::Error;

/// How many pieces a second a throttled body is sent in.
const PIECES: usize = 20;

#[derive(Clone, Default)]
pub struct Reply {
    pub status: u32,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    pub delay: Duration,
    pub is_reset: bool,
    pub cut_at: Option<usize>,
    pub bytes_per_second: Option<usize>,
}

impl Reply {
    pub fn json(status: u32, body: &Value) -> Self {
        let headers = vec![("content-type".into(), "application/json".into())];
        Self { status, headers, body: body.to_string().into(), ..Self::default() }
    }

    pub fn error(status: u32, code: &str, message: &str) -> Self {
        Self::json(status, &json!({ "error": { "code": code, "message": message } }))
    }

    pub fn refusal(error: Error) -> Self {
        let error = outage::explain(error, false);
        crate::rig::log(&error);
        let status = match error.code() {
            "not_found" => 404,
            "run_not_active" => 410,
            "paid_usage_paused" => 402,
            "billing_temporarily_unavailable" | "service_unavailable" => 503,
            code if code == "run_limit_reached" || code.ends_with("_exhausted") => 429,
            _ => 500,
        };
        Self::error(status, error.code(), error.message())
    }

    /// Whether it is something that a correct HTTP server would refuse to send.
    pub fn needs_socket(&self) -> bool {
        self.is_reset
            || self.cut_at.is_some()
            || self.bytes_per_second.is_some()
            || self.status < 200
    }

    pub fn into_response(self) -> io::Result<Response<Full<Bytes>>> {
        let response = Response::builder().status(self.status_code());
        let response =
            self.headers.into_iter().fold(response, |it, (name, value)| it.header(name, value));
        response.body(self.body.into()).map_err(io::Error::other)
    }

    /// Writes it, faults and all, as the last thing on a connection.
    pub async fn write(self, mut stream: TcpStream, is_head: bool) -> io::Result<()> {
        if self.is_reset {
            return stream.set_zero_linger();
        }
        let mut head = format!("HTTP/1.1 {}\r\n", self.status_code());
        head.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        head += &format!("content-length: {}\r\nconnection: close\r\n\r\n", self.body.len());
        stream.write_all(head.as_bytes()).await?;
        let body = &self.body[..if is_head { 0 } else { self.cut_at.unwrap_or(self.body.len()) }];
        let Some(rate) = self.bytes_per_second else { return stream.write_all(body).await };
        let (started, mut sent) = (Instant::now(), 0);
        for piece in body.chunks(rate.div_ceil(PIECES)) {
            sent += piece.len();
            tokio::time::sleep_until(started + Duration::from_secs_f64(sent as f64 / rate as f64))
                .await;
            stream.write_all(piece).await?;
        }
        Ok(())
    }

    fn status_code(&self) -> StatusCode {
        let status = u16::try_from(self.status).ok().and_then(|it| StatusCode::from_u16(it).ok());
        status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}
