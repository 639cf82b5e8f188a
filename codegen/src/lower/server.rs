//! The `server` section.

use std::collections::HashSet;

use toolcast_manifest::{Manifest, PublicUrl, RuntimeCode, ServerInfo};

use crate::{
    diagnostic::Located,
    lower::read::{Keys, Reader},
    yaml::Node,
};

const KEYS: &[&str] = &[
    "name",
    "title",
    "version",
    "description",
    "about",
    "instructions",
    "url",
    "website",
    "registry_name",
    "tool_names",
    "page_size",
    "list_changes",
    "listing",
    "search",
];
const MAX_NAME: usize = 40;
const MAX_DESCRIPTION: usize = 100;
const PAGE_SIZE: usize = 1000;

#[derive(Default)]
pub struct Server {
    pub info: ServerInfo,
    pub url: PublicUrl,
    pub portable_names: bool,
    /// Where search mode is switched on.
    pub search: Option<crate::diagnostic::Span>,
}

pub fn read(read: Reader, node: Option<&Node>) -> Server {
    let Some(node) = node else { return Server::default() };
    let keys = read.keys(node, KEYS);
    keys.required("name", "add a short one, such as `name: shop`");
    let name = keys.located("name").and_then(|name| brand(read, name)).unwrap_or_default();
    let title = keys.text("title").unwrap_or_else(|| name.clone());
    let url: PublicUrl = keys.parse("url").unwrap_or_default();
    if let (Some(node), Err(cause)) = (keys.get("url"), PublicUrl::of_server(url.as_str())) {
        read.error(node.span, "this is an endpoint, not a server's URL", cause);
    }
    let styles = [("dotted", false), ("portable", true)];
    let portable_names =
        keys.get("tool_names").and_then(|node| read.choice(node, "style", &styles));
    let listings = [("all", false), ("granted", true)];
    let granted_only = keys.get("listing").and_then(|node| read.choice(node, "listing", &listings));
    let info = ServerInfo {
        lists_granted_only: granted_only.unwrap_or(false),
        version: keys.text("version").unwrap_or_else(|| "0.1.0".into()),
        description: description(read, &keys, &title),
        about: keys.text("about"),
        instructions: keys.text("instructions").unwrap_or_default(),
        website: keys.parse::<PublicUrl>("website").map(|url| url.to_string()),
        registry_name: registry_name(read, &keys, &url, &name),
        page_size: page_size(read, &keys).unwrap_or(PAGE_SIZE),
        list_changes: keys.flag("list_changes"),
        name,
        title,
    };
    let search = keys.get("search").filter(|_| keys.flag("search")).map(|node| node.span);
    Server { info, url, search, portable_names: portable_names.unwrap_or(false) }
}

/// Adds what depends on the products: default instructions, and the runtime's codes that can occur.
pub fn complete(manifest: &mut Manifest) {
    if manifest.server.instructions.is_empty() {
        let offered: HashSet<&String> =
            manifest.tools.iter().map(|tool| &tool.operation.product).collect();
        let products = manifest.products.iter().filter(|product| offered.contains(&product.name));
        let lines = products.map(|product| match &product.description {
            Some(description) => {
                format!("{} (`{}*`): {description}", product.title, product.prefix)
            }
            None => format!("{} (`{}*`)", product.title, product.prefix),
        });
        let all: Vec<String> =
            [manifest.server.description.clone()].into_iter().chain(lines).collect();
        manifest.server.instructions = all.join("\n");
    }
    for &code in RuntimeCode::ALL {
        if can_occur(code, manifest)
            && manifest.errors.iter().all(|error| error.code != code.as_str())
        {
            manifest.errors.push(code.describe());
        }
    }
}

fn can_occur(code: RuntimeCode, manifest: &Manifest) -> bool {
    use RuntimeCode as Code;
    let confirms = manifest.tools.iter().any(|tool| tool.confirm.is_some());
    let writes = manifest.tools.iter().any(|tool| tool.effect != toolcast_manifest::Effect::Read);
    let mut upstreams = manifest.products.iter().filter_map(|product| product.upstream.as_ref());
    match code {
        Code::InvalidArguments
        | Code::NotFound
        | Code::ProductNotEnabled
        | Code::Timeout
        | Code::Internal
        | Code::Unavailable
        | Code::ConnectionRevoked
        | Code::TenantAccessLost
        | Code::RateLimited
        | Code::ConcurrencyLimit
        | Code::ToolDisabled => true,
        Code::PersonRequired => manifest.operations().any(|operation| operation.people_only),
        Code::IdempotencyConflict => writes,
        Code::BillingUnavailable => writes || !manifest.meters.is_empty(),
        Code::AllowanceExhausted
        | Code::PaidUsagePaused
        | Code::AccountBudgetExhausted
        | Code::ProductBudgetExhausted
        | Code::ConnectionBudgetExhausted
        | Code::OperationTooLarge => !manifest.meters.is_empty(),
        Code::JobFailed => manifest.has_tasks(),
        Code::Declined => confirms,
        Code::ClientCannotAnswer => {
            confirms || manifest.products.iter().any(|product| !product.asks.is_empty())
        }
        Code::UpstreamUnauthorized
        | Code::UpstreamRejected
        | Code::UpstreamRateLimited
        | Code::UpstreamUnavailable
        | Code::UpstreamInvalidReply
        | Code::ResultTooLarge => upstreams.next().is_some(),
    }
}

fn brand(read: Reader, name: Located<String>) -> Option<String> {
    let text = &name.value;
    let legal = text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    if legal
        && text.starts_with(char::is_alphabetic)
        && !text.ends_with('-')
        && text.len() <= MAX_NAME
    {
        return Some(name.value);
    }
    let help = format!(
        "use up to {MAX_NAME} lower-case letters, digits and hyphens, from a letter; `title` takes any text"
    );
    read.refuse(name.span, format!("`{text}` cannot be the server's name"), help)
}

fn description(read: Reader, keys: &Keys, title: &str) -> String {
    let Some(text) = keys.located("description") else {
        return format!("The {title} MCP server.").chars().take(MAX_DESCRIPTION).collect();
    };
    let length = text.value.chars().count();
    if length > MAX_DESCRIPTION {
        let message = format!(
            "this description has {length} characters, and the MCP registry takes {MAX_DESCRIPTION}"
        );
        read.error(text.span, message, "move the rest to `about`");
    }
    text.value
}

fn registry_name(read: Reader, keys: &Keys, url: &PublicUrl, name: &str) -> String {
    let Some(text) = keys.located("registry_name") else {
        let host = if url.address().is_some() { "localhost" } else { url.host() };
        return format!("{}/{name}", host.rsplit('.').collect::<Vec<_>>().join("."));
    };
    match text.value.split_once('/') {
        Some((namespace, server)) => {
            read.spelling(&text.part(namespace), "a registry namespace", ".-");
            read.spelling(&text.part(server), "a name in the registry", "._-");
        }
        None => read.error(
            text.span,
            "a registry name needs one slash",
            "write it as `com.example/shop`",
        ),
    }
    text.value
}

fn page_size(read: Reader, keys: &Keys) -> Option<usize> {
    let node = keys.get("page_size")?;
    let size = usize::try_from(read.count(node)?).ok().filter(|size| *size > 0);
    size.or_else(|| read.expected(node, "1 or more"))
}
