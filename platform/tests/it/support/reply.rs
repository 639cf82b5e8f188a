//! A response, read to its end.

use reqwest::{RequestBuilder, header::HeaderMap};
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let text = response.text().await.unwrap();
        Self { status, headers, json: serde_json::from_str(&text).unwrap_or_default(), text }
    }

    /// The status and the error code, be it OAuth's, the endpoint's or a tool's: `200 ok`, `400 invalid_grant`.
    pub fn verdict(&self) -> String {
        let places =
            ["/error/data/error", "/error/code", "/error", "/result/structuredContent/error"];
        let usual = if self.status < 400 { "ok" } else { "refused" };
        let code = places.iter().find_map(|place| self.json.pointer(place));
        let code = code.map(Value::to_string).or_else(|| self.sent_back("error"));
        format!("{} {}", self.status, code.as_deref().unwrap_or(usual).trim_matches('"'))
    }

    #[track_caller]
    pub fn expect(self, verdict: &str) -> Self {
        assert_eq!(self.verdict(), verdict, "{}", self.shown());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.shown().contains(words), "no `{words}` in {}", self.shown());
        self
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn field(&self, name: &str) -> &str {
        self.json[name].as_str().unwrap_or_else(|| panic!("no {name} in {}", self.text))
    }

    pub fn access(&self) -> &str {
        self.field("access_token")
    }

    /// A parameter of the redirect back to a client.
    pub fn sent_back(&self, name: &str) -> Option<String> {
        let (_, query) = self.header("location").split_once('?')?;
        let mut pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    fn shown(&self) -> &str {
        self.text.split_once("<body").map_or(&self.text, |(_, body)| body)
    }
}
