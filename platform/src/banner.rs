//! What a server prints when it is ready.

use std::{io::Write, net::SocketAddr};

use toolcast_runtime::Server;

use crate::ServeOptions;

pub fn print(server: &Server, address: SocketAddr, options: &ServeOptions) {
    let (catalog, url) = (server.catalog(), server.public_url());
    let manifest = &catalog.manifest;
    let mut connect =
        format!("claude mcp add --transport http {} {}", manifest.server.name, url.endpoint());
    if !options.no_auth {
        connect += &format!(" --header \"Authorization: Bearer $({})\"", token_command(options));
    }
    let has_tools =
        |product: &str| manifest.tools.iter().any(|tool| tool.operation.product == product);
    let off = manifest
        .products
        .iter()
        .filter(|product| has_tools(&product.name) && !server.is_enabled(&product.name));
    let off: Vec<&str> = off.map(|product| product.title.as_str()).collect();
    let rows = [
        ("Endpoint", url.endpoint()),
        ("Docs", format!("{url}/docs/mcp")),
        ("Connect", connect),
        (
            "Listening",
            if url.as_str().ends_with(&address.to_string()) {
                String::new()
            } else {
                address.to_string()
            },
        ),
        (
            "Access",
            if options.no_auth {
                "open to every program on this machine".into()
            } else {
                String::new()
            },
        ),
        ("Not enabled", off.join(", ")),
    ];
    let rows = rows
        .iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("  {label:<12}{text}\n"));
    let (title, version, tools) =
        (&manifest.server.title, &manifest.server.version, manifest.tools.len());
    let plural = if tools == 1 { "" } else { "s" };
    // A closed standard output is no reason to stop serving.
    _ = writeln!(
        std::io::stdout(),
        "{title} {version} is serving {tools} tool{plural}\n\n{}",
        rows.collect::<String>()
    );
}

/// This very program's `token` command, ready for a shell in the same folder.
fn token_command(options: &ServeOptions) -> String {
    let program = std::env::args().next().unwrap_or_default();
    let words = [program.as_str(), "token", "--data-dir", &options.data_dir.to_string_lossy()]
        .map(String::from);
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
