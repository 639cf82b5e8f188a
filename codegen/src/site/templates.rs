//! The template engine, set up so that catalog text is escaped unless a template says otherwise.

use minijinja::{
    AutoEscape, Environment, Error, Output, State, UndefinedBehavior, Value, context,
    syntax::SyntaxConfig,
    value::{Rest, Serde},
};

use super::{Custom, html::Section, reference::Reference};
use crate::markdown;

macro_rules! embed {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("templates/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &embed![
    "reference.md.j2",
    "connect.md.j2",
    "authentication.md.j2",
    "tasks.md.j2",
    "operations.md.j2",
    "errors.md.j2",
    "macros.md.j2",
    "llms.txt.j2",
    "page.html.j2",
];

/// The templates, with one catalog's reference as their context.
pub struct Templates {
    environment: Environment<'static>,
    reference: Value,
}

/// The templates that a catalog may replace.
pub fn template_names() -> Vec<&'static str> {
    SOURCES.iter().map(|(name, _)| *name).collect()
}

impl Templates {
    pub fn new(reference: &Reference, custom: &Custom) -> Result<Self, Error> {
        let mut environment = environment()?;
        for (name, source) in SOURCES {
            let own = custom.templates.iter().find(|(replaced, _)| replaced == name);
            if let Some((_, own)) = own {
                environment.add_template_owned(format!("builtin/{name}"), *source)?;
                environment.add_template_owned(*name, own.clone())?;
            } else {
                environment.add_template(name, source)?;
            }
        }
        let own_sections = custom.sections.iter().cloned().map(Value::from_safe_string);
        environment.add_global("own_sections", own_sections.collect::<Vec<_>>());
        Ok(Self { environment, reference: Serde(reference).into() })
    }

    /// The reference as a Markdown file.
    pub fn reference(&self) -> Result<String, Error> {
        self.render("reference.md.j2", context! { web => false })
    }

    /// The reference as Markdown with heading ids, folds and relative links.
    pub fn reference_for_web(&self) -> Result<String, Error> {
        self.render("reference.md.j2", context! { web => true })
    }

    pub fn web_page(&self, sections: &[Section], own_style: &str) -> Result<String, Error> {
        let (style, script) =
            ([include_str!("page.css"), own_style].concat(), include_str!("page.js"));
        self.render("page.html.j2", context! { sections => Serde(sections), style, script })
    }

    pub fn llms_txt(&self) -> Result<String, Error> {
        self.render("llms.txt.j2", context! {})
    }

    fn render(&self, name: &str, extra: Value) -> Result<String, Error> {
        let context = context! { ..extra, ..self.reference.clone() };
        Ok(tidy(&self.environment.get_template(name)?.render(context)?))
    }
}

fn environment() -> Result<Environment<'static>, Error> {
    let mut environment = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
    environment.set_syntax(syntax.build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|name| match name.ends_with(".html.j2") {
        true => AutoEscape::Html,
        false => AutoEscape::Custom("markdown".into()),
    });
    environment.set_formatter(write_escaped);
    environment.add_filter("code", |text: &str| Value::from_safe_string(markdown::code(text)));
    environment.add_filter("codes", codes);
    environment.add_filter("first_sentence", first_sentence);
    environment.add_function("row", row);
    Ok(environment)
}

fn write_escaped(out: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    match state.auto_escape() {
        AutoEscape::Html => minijinja::escape_formatter(out, state, value),
        _ => Ok(out.write_str(&to_markdown(value))?),
    }
}

fn to_markdown(value: &Value) -> String {
    if value.is_safe() { value.to_string() } else { markdown::escape(&value.to_string()) }
}

/// A table row. A bar ends a cell even inside a code span, so it is escaped last.
fn row(cells: Rest<Value>) -> Value {
    let cells = cells.iter().map(|cell| to_markdown(cell).trim().replace('|', r"\|"));
    Value::from_safe_string(format!("| {} |", cells.collect::<Vec<_>>().join(" | ")))
}

fn codes(names: Vec<String>) -> Value {
    let spans: Vec<String> = names.iter().map(|name| markdown::code(name)).collect();
    Value::from_safe_string(spans.join(", "))
}

fn first_sentence(text: &str) -> String {
    let mut stops = text.match_indices(". ").map(|(at, _)| text.split_at(at + 1));
    let first = stops.find(|(_, rest)| rest[1..].starts_with(char::is_uppercase));
    first.map_or(text, |(sentence, _)| sentence).into()
}

/// Leaves one blank line between blocks, so that templates can be generous with them.
fn tidy(text: &str) -> String {
    let blocks = text.split("\n\n").map(|block| block.trim_matches('\n'));
    blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}
