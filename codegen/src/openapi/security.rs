//! Security schemes.

use super::{Credential, Location, Node, Reader, SecurityScheme, parameter::location};

impl Reader<'_, '_> {
    pub(super) fn security_schemes(&mut self) -> Vec<SecurityScheme> {
        let root = self.root.clone();
        let components = root.get("components").map(|all| all.entries("securitySchemes"));
        let written =
            components.unwrap_or_default().iter().chain(root.entries("securityDefinitions"));
        Vec::from_iter(written.filter_map(|(name, node)| {
            let node = self.files.mapping(node, "security scheme")?;
            let Some(credential) = credential(&node) else {
                self.files.warn(&node, "this security scheme is not one that toolcast can use");
                return None;
            };
            let description = self.prose(&node, "description");
            Some(SecurityScheme {
                name: name.to_string(),
                description,
                credential,
                place: node.place,
            })
        }))
    }
}

fn credential(node: &Node) -> Option<Credential> {
    let scheme = node.text("scheme").unwrap_or_default();
    match (&*node.text("type")?.to_ascii_lowercase(), &*scheme.to_ascii_lowercase()) {
        ("oauth2" | "openidconnect", _) | ("http", "bearer") => Some(Credential::Bearer),
        ("basic", _) | ("http", "basic") => Some(Credential::Basic),
        ("http", "" | "digest") => None,
        ("http", _) => {
            (!scheme.contains(char::is_control)).then(|| Credential::Http(scheme.into()))
        }
        ("apikey", _) => {
            let location = location(node.text("in")?).filter(|it| *it != Location::Path)?;
            let is_legal = |c: &char| match location {
                Location::Query => !c.is_control(),
                _ => c.is_ascii_alphanumeric() || "-_.".contains(*c),
            };
            let name = String::from_iter(node.text("name")?.chars().filter(is_legal));
            (!name.trim().is_empty()).then(|| Credential::Key(location, name.trim().into()))
        }
        _ => None,
    }
}
