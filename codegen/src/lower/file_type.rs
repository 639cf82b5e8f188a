//! The built-in `file` type.

use crate::{
    diagnostic::{Located, Span},
    types::{Count, Field, Group, Kind, Object, TextFormat, Type},
};

const MAX_NAME: u64 = 255;
/// More than a request can hold, so the request's own limit is the one that a caller meets.
const MAX_CONTENTS: u64 = 16 << 20;

/// `{ name?, media_type?, and exactly one of text and base64 }`, as if written at `span`.
pub fn kind(span: Span) -> Kind {
    let located = |name: &str| Located { value: name.into(), span };
    let field = |(name, format, max)| Field {
        name: located(name),
        rust_name: None,
        ty: Type::new(Kind::Text { format, length: Count::unpublished(max), pattern: None }, span),
        optional: true,
        default: None,
        fill: false,
        mcp_header: None,
    };
    let fields = [
        ("name", TextFormat::Plain, MAX_NAME),
        ("media_type", TextFormat::Plain, MAX_NAME),
        ("text", TextFormat::Plain, MAX_CONTENTS),
        ("base64", TextFormat::Base64, MAX_CONTENTS),
    ];
    let members = vec!["text".into(), "base64".into()];
    let groups = vec![Group { name: located("contents"), members, required: true }];
    Kind::Object(Object { fields: fields.map(field).into(), groups, others: None, is_file: true })
}
