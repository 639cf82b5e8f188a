//! What the protocol allows of a tool list, and clients are known to refuse.
//!
//! Each rule gives one warning, at the first tool that breaks it. The sources are in `docs/commands.md`.

use toolcast_manifest::{Manifest, Operation, Tool};

use super::{Diagnostic, Span};
use crate::{ident::PORTABLE_LENGTH, yaml::Node};

const MAX_TOOLS: usize = 128;
const MAX_ARGUMENT_NAME: usize = 64;
const PORTABLE: &str = "write `tool_names: portable` under `server`";

/// The warnings about a catalog that has no errors.
pub fn warnings(root: &Node, manifest: &Manifest) -> Vec<Diagnostic> {
    // Search mode lists only its own few tools, which every client accepts.
    if manifest.tools.first().is_some_and(Tool::is_search) {
        return Vec::new();
    }
    let products = root.get("products").and_then(Node::as_map).unwrap_or_default();
    let entries = products.iter().filter_map(|it| it.value.get("tools")?.as_map()).flatten();
    let tools: Vec<(Span, &Operation)> =
        entries.zip(&manifest.tools).map(|(entry, it)| (entry.key.span, &it.operation)).collect();
    let warn = |rule: &str, help: &str, offence: &dyn Fn(&Operation) -> Option<String>| {
        let mut found = tools.iter().filter_map(|(span, tool)| Some((*span, offence(tool)?)));
        let (span, first) = found.next()?;
        let others = match found.count() {
            0 => String::new(),
            1 => ", and 1 more tool".into(),
            count => format!(", and {count} more tools"),
        };
        Some(Diagnostic::warning(span, format!("{rule}: {first}{others}")).help(help))
    };
    let setting = |key| root.get("server")?.get(key);
    let (chose_names, server) = (setting("tool_names").is_some(), &manifest.server.name);
    let dotted = warn(
        "Claude Desktop refuses a server with a dot in a tool's name",
        &format!("{PORTABLE}, or `tool_names: dotted` to keep the dots"),
        &|tool| (!chose_names && tool.name.contains('.')).then(|| format!("`{}`", tool.name)),
    );
    let long = warn(
        &format!(
            "Cursor hides a tool whose name and its server's are over {PORTABLE_LENGTH} characters"
        ),
        &format!("shorten the name, or {PORTABLE}"),
        &|tool| {
            (server.len() + tool.name.len() > PORTABLE_LENGTH).then(|| format!("`{}`", tool.name))
        },
    );
    let arguments = warn(
        "Claude Code refuses a server with an argument named like this",
        &format!("use up to {MAX_ARGUMENT_NAME} ASCII letters, digits, `_`, `.` and `-`"),
        &|tool| {
            let (name, _) = tool.fields().find(|(name, _)| !is_portable_argument(name))?;
            Some(format!("`{name}` of `{}`", tool.name))
        },
    );
    let many = tools.get(MAX_TOOLS).map(|(span, _)| {
        let count = tools.len();
        let message = format!(
            "VS Code sends at most {MAX_TOOLS} tools in a request, and this catalog lists {count}"
        );
        Diagnostic::warning(*span, message)
            .help("write `search: true` under `server` to list a few search tools in their place")
    });
    [dotted, long, arguments, many].into_iter().flatten().collect()
}

fn is_portable_argument(name: &str) -> bool {
    name.len() <= MAX_ARGUMENT_NAME
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}
