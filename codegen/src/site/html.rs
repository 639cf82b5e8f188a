//! The reference's Markdown as HTML, cut at each heading for the page's navigation and filter.

use std::collections::HashMap;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};
use serde::Serialize;

/// A heading, and what follows it up to the next one.
#[derive(Serialize)]
pub struct Section {
    id: String,
    level: u8,
    /// The heading's content, as HTML.
    heading: String,
    body: String,
}

/// The sections of `markdown`, which starts with a heading and gives each an id.
pub fn sections(markdown: &str) -> Vec<Section> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut events = Parser::new_ext(markdown, options).peekable();
    let mut uses = HashMap::new();
    let mut sections = Vec::new();
    while let Some(Event::Start(Tag::Heading { level, id, .. })) = events.next() {
        let id = unique(id.as_deref().unwrap_or_default(), &mut uses);
        let is_in_heading = |event: &Event| !matches!(event, Event::End(TagEnd::Heading(_)));
        let heading = html(events.by_ref().take_while(is_in_heading));
        let is_in_body = |event: &Event| !matches!(event, Event::Start(Tag::Heading { .. }));
        let body = html(std::iter::from_fn(|| events.next_if(is_in_body)));
        sections.push(Section { id, level: level as u8, heading, body });
    }
    sections
}

/// Resources may share a name. No name has a colon, so a numbered id is never another's.
fn unique(id: &str, uses: &mut HashMap<String, usize>) -> String {
    match *uses.entry(id.into()).and_modify(|count| *count += 1).or_insert(1) {
        1 => id.into(),
        count => format!("{id}:{count}"),
    }
}

fn html<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut html = String::new();
    push_html(&mut html, events);
    html
}
