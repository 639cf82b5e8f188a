//! Changes to the server, its scopes, meters, errors and products.

use toolcast_manifest::{ErrorCode, Manifest, Product, RuntimeCode, ServerInfo, Tool};

use super::{
    Impact::{self, Breaking, Compatible, Description},
    Log,
};

pub(super) fn compare(log: &mut Log, old: &Manifest, new: &Manifest) {
    server(log, &old.server, &new.server);
    let [searched, searches] = [old, new].map(|it| it.tools.first().is_some_and(Tool::is_search));
    log.hazard("lists only the search tools", searched, searches);
    for (old, new) in pairs(log, "scope", Breaking, [&old.scopes, &new.scopes], |it| &it.name) {
        log.about("scope", &old.name);
        log.differs(Breaking, "the permission behind it", &old.permission, &new.permission);
        log.differs(Compatible, "`first`", old.first, new.first);
        log.differs(Description, "description", &old.description, &new.description);
    }
    for (old, new) in pairs(log, "meter", Compatible, [&old.meters, &new.meters], |it| &it.name) {
        log.about("meter", &old.name);
        log.differs(Breaking, "unit", &old.unit, &new.unit);
        log.differs(Description, "description", &old.description, &new.description);
    }
    let errors = [own_errors(old, new), own_errors(new, old)];
    for (old, new) in pairs(log, "error", Compatible, [&errors[0], &errors[1]], |it| &it.code) {
        log.about("error", &old.code);
        log.differs(Compatible, "`retryable`", old.retryable, new.retryable);
        log.differs(Description, "wording", (&old.meaning, &old.fix), (&new.meaning, &new.fix));
    }
    // A product that comes or goes does so through its operations.
    for old in &old.products {
        if let Some(new) = new.product(&old.name) {
            product(log.about("product", &old.name), old, new);
        }
    }
}

fn server(log: &mut Log, old: &ServerInfo, new: &ServerInfo) {
    log.about("server", &old.name);
    if old.name != new.name {
        let moved = "which moves its well-known file and its `_meta` keys";
        log.note(Breaking, format!("renamed to `{}`, {moved}", new.name));
    }
    log.differs(Compatible, "`listing`", old.lists_granted_only, new.lists_granted_only);
    log.differs(Compatible, "`page_size`", old.page_size, new.page_size);
    log.hazard("refuses `subscriptions/listen`", !old.list_changes, !new.list_changes);
    log.differs(Description, "title", &old.title, &new.title);
    log.differs(Description, "version", &old.version, &new.version);
    log.differs(Description, "description", &old.description, &new.description);
    log.differs(Description, "`about`", &old.about, &new.about);
    log.differs(Description, "instructions", &old.instructions, &new.instructions);
    log.differs(Description, "website", &old.website, &new.website);
    log.differs(Description, "registry name", &old.registry_name, &new.registry_name);
}

fn product(log: &mut Log, old: &Product, new: &Product) {
    let [asked, asks] = [old, new].map(|it| Vec::from_iter(it.asks.iter().map(|a| a.name.clone())));
    log.demands("may ask", &asked, &asks);
    for old in &old.asks {
        if let Some(new) = new.asks.iter().find(|new| new.name == old.name) {
            let question = format!("the question `{}`", old.name);
            log.differs(Breaking, &format!("the answer to {question}"), &old.kind, &new.kind);
            log.differs(Description, &question, &old.message, &new.message);
        }
    }
    if let (Some(old), Some(new)) = (&old.jobs, &new.jobs) {
        log.differs(Breaking, "the result of its tasks", &old.result, &new.result);
        log.hazard("refuses to cancel tasks", old.cancel.is_none(), new.cancel.is_none());
        let is_shorter = new.ttl.as_millis() < old.ttl.as_millis();
        log.differs(Impact::breaking_if(is_shorter), "the life of its tasks", old.ttl, new.ttl);
        log.differs(Compatible, "the meaning of its jobs' states", &old.states, &new.states);
    }
    log.differs(Compatible, "upstream", &old.upstream, &new.upstream);
    log.differs(Description, "title", &old.title, &new.title);
    log.differs(Description, "description", &old.description, &new.description);
    log.differs(Description, "`support`", &old.support, &new.support);
}

/// A manifest's errors, less the runtime's codes that only it has: those follow from other changes.
fn own_errors(manifest: &Manifest, other: &Manifest) -> Vec<ErrorCode> {
    let is_implied = |error: &ErrorCode| {
        RuntimeCode::ALL.iter().any(|code| code.as_str() == error.code)
            && other.errors.iter().all(|it| it.code != error.code)
    };
    manifest.errors.iter().filter(|error| !is_implied(error)).cloned().collect()
}

/// The items that both lists name. Those that only one has are noted.
fn pairs<'a, T>(
    log: &mut Log,
    kind: &'static str,
    removal: Impact,
    [old, new]: [&'a [T]; 2],
    name: fn(&T) -> &String,
) -> Vec<(&'a T, &'a T)> {
    let twin = |item: &T, among: &'a [T]| among.iter().find(|it| name(it) == name(item));
    for item in new.iter().filter(|item| twin(item, old).is_none()) {
        log.about(kind, name(item)).note(Compatible, "added");
    }
    for item in old.iter().filter(|item| twin(item, new).is_none()) {
        log.about(kind, name(item)).note(removal, "removed");
    }
    old.iter().filter_map(|item| Some((item, twin(item, new)?))).collect()
}
