//! Records a message, with what a test wants to know of it.

use ironfang_generated::types::EventType;
use mail_parser::{Address, Message, MessageParser, PartType, decoders::html::html_to_text};
use serde_json::{Value, json};
use toolcast_runtime::Result;

use crate::{
    hex,
    rig::{Rig, clipped, payload::Payload, resources::Resource},
};

const MAX_ITEMS: usize = 50;
const MAX_TEXT: usize = 1000;
const MAX_LINK_BYTES: usize = 4096;

impl Rig {
    pub(super) async fn take_mail(
        &self,
        inbox: &Resource,
        sender: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let mut data = MessageParser::default().parse(bytes).map_or(json!({}), |it| summary(&it));
        let identity = data["message_id"].is_string().then(|| hex::sha256(bytes));
        let (mut open, is_retry) = self.admit(inbox, identity).await?;
        (data["envelope_from"], data["retry"]) = (sender.into(), is_retry.into());
        let payload = Payload { body: bytes.into(), ..Payload::default() };
        open.append(EventType::EmailReceived, Some(inbox.label()), data, Some(&payload)).await?;
        open.commit().await.map(drop)
    }
}

fn summary(message: &Message) -> Value {
    let short = |text: &str| clipped(text, MAX_TEXT);
    let addresses = |field: Option<&Address>| {
        let all = field.into_iter().flat_map(|field| field.iter());
        Vec::from_iter(all.filter_map(|it| it.address().map(short)).take(MAX_ITEMS))
    };
    json!({
        "subject": message.subject().map(short),
        "from": addresses(message.from()).first(),
        "from_name": message.from().and_then(|from| from.first()?.name()).map(short),
        "to": addresses(message.to()),
        "cc": addresses(message.cc()),
        "message_id": message.message_id().map(short),
        "links": links(message),
        "attachments": message.attachment_count(),
    })
}

/// Each web address in the message's text and HTML, once, in order.
fn links(message: &Message) -> Vec<String> {
    let mut links = Vec::new();
    for part in message.text_bodies().chain(message.html_bodies()) {
        let (PartType::Text(text) | PartType::Html(text)) = &part.body else { continue };
        let is_html = matches!(part.body, PartType::Html(_));
        for word in text.split(|it: char| it.is_whitespace() || "<>\"".contains(it)) {
            let start = ["https://", "http://"].iter().filter_map(|scheme| word.find(scheme)).min();
            let Some((before, link)) = start.map(|start| word.split_at(start)) else { continue };
            if before.starts_with("xmlns") || link.len() > MAX_LINK_BYTES {
                continue;
            }
            let link = match before {
                _ if before.ends_with('\'') => link.split('\'').next().unwrap_or(link),
                _ if is_html && before.is_empty() => link,
                _ => without_punctuation(link),
            };
            let link = if is_html { unescaped(link) } else { link.into() };
            if !links.contains(&link) && links.len() < MAX_ITEMS && url::Url::parse(&link).is_ok() {
                links.push(link);
            }
        }
    }
    links
}

/// A link without the end of the sentence around it.
fn without_punctuation(link: &str) -> &str {
    let has_bracket = link.contains('(');
    link.trim_end_matches(|it| ".,;:!?]".contains(it) || (it == ')' && !has_bracket))
}

/// Decodes entities one at a time, since a bare `&` is as common in a link as `&amp;`.
fn unescaped(link: &str) -> String {
    let mut pieces = link.split('&');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| match piece.split_once(';') {
        Some((name, rest)) if !name.contains('=') => {
            all + html_to_text(&format!("&{name};")).trim() + rest
        }
        _ => all + "&" + piece,
    })
}
