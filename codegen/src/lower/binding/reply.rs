//! What a binding does with its reply: `select`, headers, the next page, the limit and retries.

use toolcast_manifest::{Binding, Method, NextPage};

use super::expression::expression;
use crate::{
    diagnostic::Located,
    lower::{
        Context,
        operation::Draft,
        product::Owner,
        read::{Keys, Reader},
    },
    yaml::{Entry, Node},
};

/// Under the 25,000 tokens at which some clients stop.
const USUAL_MAX_RESULT: usize = 60_000;
/// The account of a cut must fit, with something to account for.
const MIN_RESULT: u64 = 2048;
const USUAL_RETRIES: u32 = 2;
const MAX_RETRIES: u64 = 5;
/// The members that a result may have beside the reply's headers.
const RESULT_MEMBERS: [&str; 5] = ["result", "next_page", "omitted", "status", "note"];

/// Adds to `binding` what the operation's `keys`, its `http` and its upstream say of the reply.
pub fn complete(
    cx: &Context,
    owner: &Owner,
    [keys, http]: [&Keys; 2],
    draft: &Draft,
    mut binding: Binding,
) -> Binding {
    binding.select = keys.located("select").and_then(|text| expression(cx.read, text));
    binding.retries = keys.get("retries").and_then(|it| retries(cx, it)).unwrap_or(USUAL_RETRIES);
    if keys.get("task").is_some() || owner.follows_jobs_with(draft.key()) {
        let why = "would change the shape of a job, which tasks must be able to read";
        keys.forbid(&["max_result"], why);
        http.forbid(&["reply_headers", "next_page"], why);
        return binding;
    }
    let shared = &owner.shared;
    binding.max_result = max_result(cx.read, keys).or(shared.max_result).or(Some(USUAL_MAX_RESULT));
    binding.reply_headers = headers(cx.read, http);
    binding.next_page = next_page(cx.read, http).map(|(next_page, field)| {
        field.iter().for_each(|field| _ = draft.field(cx, field, "next-page marker"));
        next_page
    });
    binding.always_wraps = !binding.reply_headers.is_empty() || binding.next_page.is_some();
    if binding.method == Method::Get {
        let is_new = |(name, _): &&(_, _)| binding.reply_headers.iter().all(|(own, _)| own != name);
        let inherited = Vec::from_iter(shared.reply_headers.iter().filter(is_new).cloned());
        binding.reply_headers.extend(inherited);
        let inherited = shared.next_page.clone().filter(|next_page| match next_page {
            NextPage::Link => true,
            NextPage::Header { field, .. } | NextPage::Select { field, .. } => draft.has(field),
        });
        binding.next_page = binding.next_page.or(inherited);
    }
    binding
}

fn retries(cx: &Context, node: &Node) -> Option<u32> {
    match cx.read.count(node)? {
        count @ ..=MAX_RETRIES => count.try_into().ok(),
        _ => cx.read.expected(node, &format!("{MAX_RETRIES} or fewer")),
    }
}

/// Refuses retries for a tool that is not `idempotent`.
pub fn check_retries(cx: &Context, keys: &Keys, idempotent: bool) {
    if let Some(node) = keys.get("retries").filter(|node| !idempotent && node.to_json() != 0) {
        let help = "remove `retries`, or add `idempotent: true` if a repeat changes nothing more";
        cx.read.error(node.span, "repeating this request could repeat its effect", help);
    }
}

pub fn max_result(read: Reader, keys: &Keys) -> Option<usize> {
    let node = keys.get("max_result")?;
    match read.count(node)? {
        bytes @ MIN_RESULT.. => bytes.try_into().ok(),
        _ => read.expected(node, &format!("{MIN_RESULT} bytes or more")),
    }
}

/// Each member under `reply_headers`, with its header.
pub fn headers(read: Reader, keys: &Keys) -> Vec<(String, String)> {
    Vec::from_iter(keys.entries("reply_headers").iter().filter_map(|Entry { key, value }| {
        if RESULT_MEMBERS.contains(&key.value.as_str()) {
            let message = format!("`{}` has another meaning in a result", key.value);
            read.error(key.span, message, "choose another name");
        }
        Some((key.value.clone(), header(read, value)?))
    }))
}

fn header(read: Reader, node: &Node) -> Option<String> {
    let name = read.text(node)?;
    read.spelling(&name, "a header's name", "-_.");
    if name.value.eq_ignore_ascii_case("set-cookie") {
        let message = "the API's cookies cannot be passed to a caller";
        return read.refuse(name.span, message, "remove this header");
    }
    Some(name.value)
}

/// The `next_page` key, with the field that it names.
pub fn next_page(read: Reader, keys: &Keys) -> Option<(NextPage, Option<Located<String>>)> {
    let node = keys.get("next_page")?;
    let unknown = || {
        let help =
            "write `link`, `{ header: NAME, field: FIELD }` or `{ select: PATH, field: FIELD }`";
        read.refuse(node.span, "unknown kind of `next_page`", help)
    };
    if node.as_map().is_none() {
        return if node.as_text() == Some("link") {
            Some((NextPage::Link, None))
        } else {
            unknown()
        };
    }
    let keys = read.keys(node, &["header", "select", "field"]);
    let named = read.text(keys.required("field", "name the input field that takes the marker")?)?;
    let field = named.value.clone();
    let next_page = match (keys.get("header"), keys.get("select")) {
        (Some(node), None) => NextPage::Header { name: header(read, node)?, field },
        (None, Some(node)) => {
            NextPage::Select { expression: expression(read, read.text(node)?)?, field }
        }
        _ => return unknown(),
    };
    Some((next_page, Some(named)))
}
