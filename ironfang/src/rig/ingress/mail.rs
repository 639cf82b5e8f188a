//! Records a message, with what a test wants to know of it.

use ironfang_generated::types::EventType;
use mail_parser::{Address, Message, MessageParser};
use serde_json::{Value, json};
use toolcast_runtime::Result;

use super::{
    admission::{Intake, unless_broken},
    links::links,
};
use crate::{
    hex,
    rig::{Rig, clipped, payload::Payload, resources::Resource},
};

const MAX_ITEMS: usize = 50;
const MAX_TEXT: usize = 1000;

impl Rig {
    pub(super) async fn take_mail(
        &self,
        inbox: &Resource,
        sender: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let mut data = MessageParser::default().parse(bytes).map_or(json!({}), |it| summary(&it));
        let identity = data["message_id"].is_string().then(|| hex::sha256(bytes));
        let mut intake = Intake::begin(self, inbox, 1).await?;
        let admitted = unless_broken(intake.admit(inbox, identity).await)?;
        if let Ok(is_retry) = admitted {
            (data["envelope_from"], data["retry"]) = (sender.into(), is_retry.into());
            let payload = Payload { body: bytes.into(), ..Payload::default() };
            let label = Some(inbox.label());
            intake.open.append(EventType::EmailReceived, label, data, Some(&payload)).await?;
        }
        intake.commit().await.and(admitted.map(drop))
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
        "links": links(message, MAX_ITEMS),
        "attachments": message.attachment_count(),
    })
}
