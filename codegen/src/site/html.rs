//! The reference's Markdown as HTML, cut at each heading for the page's navigation and filter.

use std::collections::HashMap;

use heck::ToKebabCase;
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

/// The sections of `markdown`, which starts with a heading.
pub fn sections(markdown: &str) -> Vec<Section> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut events = Parser::new_ext(markdown, options).peekable();
    let mut uses = HashMap::new();
    let mut sections = Vec::new();
    while let Some(Event::Start(Tag::Heading { level, id, .. })) = events.next() {
        let is_in_heading = |event: &Event| !matches!(event, Event::End(TagEnd::Heading(_)));
        let heading: Vec<Event> = events.by_ref().take_while(is_in_heading).collect();
        let id = unique(&id.map_or_else(|| slug(&heading), |id| id.into_string()), &mut uses);
        let heading = html(heading.into_iter());
        let is_in_body = |event: &Event| !matches!(event, Event::Start(Tag::Heading { .. }));
        let body = html(std::iter::from_fn(|| events.next_if(is_in_body)));
        sections.push(Section { id, level: level as u8, heading, body });
    }
    sections
}

/// The id of a heading in a catalog's own section.
fn slug(heading: &[Event]) -> String {
    let text = heading.iter().filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(&**text),
        _ => None,
    });
    text.collect::<String>().to_kebab_case()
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
