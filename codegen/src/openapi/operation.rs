//! Paths and their operations.

use std::collections::HashSet;

use super::{Node, Operation, Reader};

const METHODS: [&str; 8] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE"];
const MAX_OPERATIONS: usize = 100_000;
const MAX_VARIABLES: usize = 32;

impl Reader<'_, '_> {
    /// The operations, and how many more could not be read.
    pub(super) fn operations(&mut self) -> (Vec<Operation>, usize) {
        let (mut operations, mut skipped, mut routes) = (Vec::new(), 0, HashSet::new());
        let root = self.root.clone();
        let sections = ["paths", "x-ms-paths"].into_iter().filter_map(|key| root.get(key));
        let sections = Vec::from_iter(sections.filter_map(|it| self.files.mapping(it, "section")));
        for (path, item) in sections.iter().filter_map(Node::as_map).flatten() {
            if path.starts_with("x-") || item.is_null() {
                continue;
            }
            let Some(item) = self.files.mapping(item, "path") else {
                skipped += 1;
                continue;
            };
            if !self.afford(&item) {
                break;
            }
            let path = format!("/{}", path.trim().trim_start_matches('/'));
            for (key, node) in item.as_map().unwrap_or_default() {
                let Some(method) = METHODS.iter().find(|it| it.eq_ignore_ascii_case(key)) else {
                    continue;
                };
                let fault = if routes.len() >= MAX_OPERATIONS {
                    Some(format!("operations after the first {MAX_OPERATIONS} are left out"))
                } else if !routes.insert((method, path.clone())) {
                    Some(format!("{method} {path} is described twice, so this one is left out"))
                } else {
                    None
                };
                let node = match fault {
                    Some(message) => {
                        self.files.warn(node, message);
                        None
                    }
                    None => self.files.mapping(node, "operation").filter(|it| self.afford(it)),
                };
                match node {
                    Some(node) => operations.push(self.operation(method, &path, &item, &node)),
                    None => skipped += 1,
                }
            }
        }
        (operations, skipped)
    }

    fn operation(
        &mut self,
        method: &'static str,
        path: &str,
        item: &Node,
        node: &Node,
    ) -> Operation {
        let declared = self.declared_parameters(item, node);
        let security = node.get("security").or(self.root.get("security")).cloned();
        let security = security.filter(|it| self.afford(it));
        let security = security.as_ref().and_then(Node::as_list).unwrap_or_default().iter();
        let security = Vec::from_iter(security.map(|together| {
            together.as_map().unwrap_or_default().iter().map(|(name, _)| name.to_string()).collect()
        }));
        Operation {
            method,
            path: path.into(),
            id: node.text("operationId").map(String::from),
            summary: self.prose(node, "summary").or_else(|| self.prose(item, "summary")),
            description: self.prose(node, "description"),
            tags: node.texts("tags"),
            deprecated: node.flag("deprecated"),
            server: self.server(node).or_else(|| self.server(item)),
            parameters: declared.iter().filter_map(|it| self.parameter(it)).collect(),
            body: self.request_body(node).or_else(|| self.swagger_body(node, &declared)),
            responses: self.responses(node),
            security,
            place: node.place,
        }
    }

    /// The base URL that the root, a path or an operation gives.
    pub(super) fn server(&self, node: &Node) -> Option<String> {
        if self.is_swagger && node.place == self.root.place {
            let path = format!("/{}", node.text("basePath").unwrap_or("").trim_start_matches('/'));
            let schemes = node.texts("schemes");
            let is_plain =
                schemes.iter().any(|it| it == "http") && schemes.iter().all(|it| it != "https");
            return Some(match node.text("host").map(|host| host.trim_end_matches('/')) {
                None | Some("") => path,
                Some(host) if host.contains("://") => format!("{host}{path}"),
                Some(host) => format!("{}://{host}{path}", if is_plain { "http" } else { "https" }),
            });
        }
        let server = node.items("servers").first()?;
        let mut url = server.text("url")?.trim().to_owned();
        for (name, variable) in server.entries("variables").iter().take(MAX_VARIABLES) {
            if let Some(default) = variable.text("default").filter(|it| !it.contains('{')) {
                url = url.replacen(&format!("{{{name}}}"), default, 4);
            }
        }
        Some(if url.starts_with("//") { format!("https:{url}") } else { url })
    }
}
