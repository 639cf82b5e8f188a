//! Results that are not JSON: text, media, embedded resources, links and prompt messages.

use serde::{Deserialize, Serialize};

/// The result of a tool or resource that declares no `output`.
///
/// ```
/// # use toolcast_runtime::{Block, Content};
/// # let png = vec![0];
/// let plain: Content = "Done.".into();
/// let mixed = Content(vec![Block::text("The chart:"), Block::image("image/png", png)]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Content(pub Vec<Block>);

/// One piece of content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    /// Plain text.
    Text(String),
    /// An image's media type and bytes.
    Image(String, Vec<u8>),
    /// A sound's media type and bytes.
    Audio(String, Vec<u8>),
    /// A resource's contents.
    Resource {
        /// Where it is from. If absent, the URI that is being read, or one that names the tool.
        uri: Option<String>,
        /// Its media type.
        mime_type: String,
        /// Its text or bytes.
        payload: Payload,
    },
    /// A resource that the client may read.
    Link {
        /// Where it is.
        uri: String,
        /// What to call it.
        name: String,
    },
}

/// A resource's text or bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Payload {
    /// Text.
    Text(String),
    /// Bytes, which travel as base64.
    Bytes(Vec<u8>),
}

impl Block {
    /// Plain text.
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    /// An image.
    pub fn image(mime_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::Image(mime_type.into(), bytes.into())
    }

    /// A sound.
    pub fn audio(mime_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::Audio(mime_type.into(), bytes.into())
    }

    /// An embedded resource that holds text.
    pub fn resource(uri: &str, mime_type: &str, text: impl Into<String>) -> Self {
        Self::Resource {
            uri: Some(uri.into()),
            mime_type: mime_type.into(),
            payload: Payload::Text(text.into()),
        }
    }

    /// A file of any other kind.
    pub fn bytes(mime_type: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::Resource {
            uri: None,
            mime_type: mime_type.into(),
            payload: Payload::Bytes(bytes.into()),
        }
    }

    /// A link to a resource.
    pub fn link(uri: &str, name: &str) -> Self {
        Self::Link { uri: uri.into(), name: name.into() }
    }
}

impl<T: Into<Block>> From<T> for Content {
    fn from(block: T) -> Self {
        Self(vec![block.into()])
    }
}

impl From<String> for Block {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Block {
    fn from(text: &str) -> Self {
        Self::text(text)
    }
}

/// The result of a prompt.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Messages(pub Vec<Message>);

/// One turn of a prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    /// Who speaks.
    pub role: Role,
    /// What they say.
    pub content: Block,
}

/// A side of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The person.
    User,
    /// The model.
    Assistant,
}

impl Message {
    /// A turn of the person's.
    pub fn user(content: impl Into<Block>) -> Self {
        Self { role: Role::User, content: content.into() }
    }

    /// A turn of the model's.
    pub fn assistant(content: impl Into<Block>) -> Self {
        Self { role: Role::Assistant, content: content.into() }
    }
}

impl From<Message> for Messages {
    fn from(message: Message) -> Self {
        Self(vec![message])
    }
}
