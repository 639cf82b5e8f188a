//! The parser's events as a tree, within limits. An alias shares its anchor's node, so a file that
//! would be too large is refused before any of it is expanded.

use std::{borrow::Cow, collections::HashMap, rc::Rc};

use granit_parser::{Event, Parser, ScalarStyle, ScanError};
use serde_json::Value;

use super::scalar;
use crate::diagnostic::Span;

pub const MAX_VALUES: usize = 2_000_000;
pub const MAX_TEXT: usize = 64 << 20;
pub const MAX_NESTING: usize = 64;

/// A node as it was written.
#[derive(Clone)]
pub struct Raw<'s> {
    pub shape: Shape<'s>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Shape<'s> {
    Null,
    Text(Cow<'s, str>),
    /// A boolean or a number, and its text.
    Value(Value, Cow<'s, str>),
    List(Rc<[Raw<'s>]>),
    /// Each key, then its value.
    Map(Rc<[Raw<'s>]>),
}

/// Why a file cannot be read.
pub enum Fault {
    Syntax(ScanError),
    SecondDocument(Span),
    AliasInsideAnchor(Span),
    UnknownTag(Span, String),
    TooDeep(Span),
    TooLarge,
}

/// How much YAML there is once its aliases are expanded.
#[derive(Clone, Copy, Default)]
pub struct Size {
    values: usize,
    text: usize,
}

/// Reads a file that follows others of the size `before`, and gives the size of them all.
pub fn parse(source: &str, before: Size) -> Result<(Raw<'_>, Size), Fault> {
    let mut builder = Builder { total: before, ..Builder::default() };
    for step in Parser::new_from_str(source) {
        let (event, span) = step.map_err(Fault::Syntax)?;
        let bytes = span.byte_range().unwrap_or_default();
        builder.take(event, Span { start: bytes.start, end: bytes.end })?;
    }
    let root = builder.root.unwrap_or(Raw { shape: Shape::Null, span: Span::default() });
    Ok((root, builder.total))
}

#[derive(Default)]
struct Builder<'s> {
    root: Option<Raw<'s>>,
    open: Vec<Collection<'s>>,
    anchors: HashMap<usize, Measured<'s>>,
    total: Size,
}

#[derive(Clone)]
struct Measured<'s> {
    node: Raw<'s>,
    size: Size,
    /// How many collections deep it goes.
    height: usize,
}

struct Collection<'s> {
    children: Vec<Raw<'s>>,
    span: Span,
    anchor: usize,
    height: usize,
    /// The total when it began.
    before: Size,
}

impl<'s> Builder<'s> {
    fn take(&mut self, event: Event<'s>, span: Span) -> Result<(), Fault> {
        if self.root.is_some() && event.is_node() {
            // A `---` with nothing after it does no harm.
            let is_empty = event.scalar().is_some() && span.start == span.end;
            return if is_empty { Ok(()) } else { Err(Fault::SecondDocument(span)) };
        }
        if let Some(tag) = event.tag().filter(|tag| !tag.is_yaml_core_schema()) {
            return Err(Fault::UnknownTag(span, tag.original()));
        }
        let is_list = matches!(event, Event::SequenceEnd { .. });
        let (measured, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let size = Size { values: 1, text: value.len() };
                self.grow(size, 0, span)?;
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let is_text = tag.map_or(!is_plain, |tag| tag.is_yaml_core_schema_tag("str"));
                let shape = match (!is_text).then(|| scalar::meaning(&value)).flatten() {
                    None => Shape::Text(value),
                    Some(Value::Null) => Shape::Null,
                    Some(meaning) => Shape::Value(meaning, value),
                };
                (Measured { node: Raw { shape, span }, size, height: 0 }, anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let anchored = self.anchors.get(&anchor_id).cloned();
                let anchored = anchored.ok_or(Fault::AliasInsideAnchor(span))?;
                self.grow(anchored.size, anchored.height, span)?;
                (anchored, 0)
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let (children, before) = (Vec::new(), self.total);
                self.grow(Size { values: 1, text: 0 }, 1, span)?;
                self.open.push(Collection { children, span, anchor: anchor_id, height: 0, before });
                return Ok(());
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(Collection { children, span, anchor, height, before }) = self.open.pop()
                else {
                    return Ok(());
                };
                let shape = if is_list { Shape::List } else { Shape::Map }(children.into());
                let Size { values, text } = self.total;
                let size = Size { values: values - before.values, text: text - before.text };
                (Measured { node: Raw { shape, span }, size, height: height + 1 }, anchor)
            }
            _ => return Ok(()),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.height = parent.height.max(measured.height);
                parent.children.push(measured.node);
            }
            None => self.root = Some(measured.node),
        }
        Ok(())
    }

    /// Makes room for a node at `span`.
    fn grow(&mut self, size: Size, height: usize, span: Span) -> Result<(), Fault> {
        self.total.values += size.values;
        self.total.text += size.text;
        if self.open.len() + height > MAX_NESTING {
            Err(Fault::TooDeep(span))
        } else if self.total.values > MAX_VALUES || self.total.text > MAX_TEXT {
            Err(Fault::TooLarge)
        } else {
            Ok(())
        }
    }
}
