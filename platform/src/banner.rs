//! What a server prints when it is ready.

use std::io::Write;

use crate::{Listening, ServeOptions};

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
    let mut text: String = rows
        .into_iter()
        .chain(notes)
        .filter_map(|(label, text)| Some(format!("  {label:<12}{}\n", text?)))
        .collect();
    if let Some(link) = &listening.owner_link {
        text += &format!(
            "\nBefore you connect, choose a password for `owner`. This link works once:\n  {link}\n"
        );
    }
    let (title, version, tools) =
        (&manifest.server.title, &manifest.server.version, manifest.tools.len());
    let banner = format!(
        "{title} {version} is serving {tools} tool{}\n\n{text}\n",
        if tools == 1 { "" } else { "s" }
    );
    // A closed standard output is no reason to stop serving.
    _ = std::io::stdout().write_all(banner.as_bytes());
}

/// This very program's `token` command, ready for a shell in the same folder.
fn token_command(options: &ServeOptions) -> String {
    let program = std::env::args().next().unwrap_or_default();
    shlex::try_join([&program, "token", "--data-dir", &options.store.data_dir.to_string_lossy()])
        .unwrap_or_default()
}
