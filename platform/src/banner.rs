//! What a server prints when it is ready.

use std::io::Write;

use tracing::Level;

use crate::{
    Listening, ServeOptions,
    monitor::{Format, Line},
};

pub fn print(listening: &Listening, options: &ServeOptions) {
    let (server, address) = (&listening.server, listening.address.to_string());
    let (catalog, url) = (server.catalog(), server.public_url());
    let manifest = &catalog.manifest;
    let has_tools =
        |product: &str| manifest.tools.iter().any(|tool| tool.operation.product == product);
    let off = manifest
        .products
        .iter()
        .filter(|product| has_tools(&product.name) && !server.is_enabled(&product.name));
    let off: Vec<&str> = off.map(|product| product.title.as_str()).collect();
    let is_embedded = !options.no_auth && options.outside.issuer.is_none();
    let is_exposed = !url.is_loopback() && url.as_str().starts_with("http:");
    let rows = [
        ("Endpoint", Some(url.endpoint())),
        ("Docs", Some(format!("{url}/docs/mcp"))),
        (
            "Connect",
            Some(format!(
                "claude mcp add --transport http {} {}",
                manifest.server.name,
                url.endpoint()
            )),
        ),
        ("Token", is_embedded.then(|| token_command(options))),
        ("Issuer", options.outside.issuer.clone()),
        ("Access", options.no_auth.then(|| "open to every program on this machine".into())),
        ("Listening", (!url.as_str().ends_with(&address)).then_some(address)),
        (
            "Warning",
            is_exposed.then(|| {
                "tokens will cross the network unencrypted; give an https --public-url".into()
            }),
        ),
        (
            "No handlers",
            (!off.is_empty())
                .then(|| format!("for the tools without `http` in {}", off.join(", "))),
        ),
    ];
    let notes =
        listening.setup.notes.iter().map(|(label, text)| (label.as_str(), Some(text.clone())));
    let rows = rows.into_iter().chain(notes).filter_map(|(label, text)| Some((label, text?)));
    let (title, version, tools) =
        (&manifest.server.title, &manifest.server.version, manifest.tools.len());
    let headline =
        format!("{title} {version} is serving {tools} tool{}", if tools == 1 { "" } else { "s" });
    let link = listening.owner_link.as_deref();
    let banner = match options.monitor.log_format {
        Format::Text => for_people(&headline, rows, link),
        Format::Json => for_programs(&headline, rows, link),
    };
    // A closed standard output is no reason to stop serving.
    _ = std::io::stdout().write_all(banner.as_bytes());
}

fn for_people<'a>(
    headline: &str,
    rows: impl Iterator<Item = (&'a str, String)>,
    owner_link: Option<&str>,
) -> String {
    let mut text: String = rows.map(|(label, text)| format!("  {label:<12}{text}\n")).collect();
    if let Some(link) = owner_link {
        text += &format!(
            "\nBefore you connect, choose a password for `owner`. This link works once:\n  {link}\n"
        );
    }
    format!("{headline}\n\n{text}\n")
}

/// One line like the log's, since a container's collector reads both streams as one.
fn for_programs<'a>(
    headline: &str,
    rows: impl Iterator<Item = (&'a str, String)>,
    owner_link: Option<&str>,
) -> String {
    let mut line = Line::start(String::new(), Format::Json, Level::INFO);
    line.text("message", headline);
    for (label, text) in rows.chain(owner_link.map(|link| ("Owner link", link.into()))) {
        line.text(&label.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "_"), &text);
    }
    line.finish()
}

/// This very program's `token` command, ready for a shell in the same folder.
fn token_command(options: &ServeOptions) -> String {
    let program = std::env::args().next().unwrap_or_default();
    shlex::try_join([&program, "token", "--data-dir", &options.store.data_dir.to_string_lossy()])
        .unwrap_or_default()
}
