//! What stands beside a reply in a result: its headers, its next page and what was left out.

use serde::Serialize;
use serde_json::{
    Map, Value, json,
    value::{RawValue, to_raw_value},
};

use super::{
    cut::{self, Cut, Unit},
    paging::Changes,
    reply::Reply,
};
use crate::{Result, json::Json};

/// About what the account of a cut takes.
const ACCOUNT_BYTES: usize = 512;
const MAX_CUTS_LISTED: usize = 3;
/// Clients in JavaScript would round a larger number.
const MAX_EXACT: u64 = 1 << 53;

pub struct Envelope<'a> {
    reply: &'a Reply<'a>,
    pub facts: Map<String, Value>,
    next: Option<Changes>,
}

impl<'a> Envelope<'a> {
    /// `marker` is what a `next_page` expression found in the reply.
    pub fn new(reply: &'a Reply<'a>, marker: Option<&Value>) -> Self {
        let (exchange, headers) = (reply.exchange, &reply.head.headers);
        let binding = &exchange.bound.binding;
        let facts = binding.reply_headers.iter().filter_map(|(name, header)| {
            let values = headers.get_all(header).iter();
            let values = Vec::from_iter(values.map(|it| String::from_utf8_lossy(it.as_bytes())));
            let text = (!values.is_empty()).then(|| exchange.redacted(&values.join(", ")))?;
            let number =
                text.parse::<u64>().ok().filter(|n| *n < MAX_EXACT && n.to_string() == text);
            Some((name.clone(), number.map_or_else(|| text.into(), Value::from)))
        });
        let next = binding
            .next_page
            .as_ref()
            .and_then(|how| exchange.bound.paging.next(how, headers, marker, exchange.arguments));
        Self { reply, facts: facts.collect(), next }
    }

    /// The result for a reply of `json`, within the tool's limit.
    pub fn around(&self, json: Json) -> Result<Json> {
        #[derive(Serialize)]
        struct Wrapped<'a> {
            result: &'a RawValue,
            #[serde(flatten)]
            beside: Map<String, Value>,
        }

        let (limit, beside) = (self.reply.limit(), self.beside(&[]));
        let wraps = self.reply.exchange.bound.binding.always_wraps || !beside.is_empty();
        if !wraps && json.get().len() <= limit {
            return Ok(json);
        }
        let json = json.raw();
        let mut result = to_raw_value(&Wrapped { result: json, beside })?;
        let mut room = json.get().len();
        while result.get().len() > limit && room > 0 {
            room = room.saturating_sub(result.get().len() - limit + ACCOUNT_BYTES);
            let (kept, cuts) = cut::shorten(json, room)?;
            result = to_raw_value(&Wrapped { result: &kept, beside: self.beside(&cuts) })?;
        }
        Ok(result.into())
    }

    /// Everything but the reply, once `cuts` have been made in it.
    pub fn beside(&self, cuts: &[Cut]) -> Map<String, Value> {
        let mut beside = self.facts.clone();
        let reachable = self.next.clone().filter(|changes| !changes.is_empty());
        let (next, mut omitted) = match cuts {
            [] => (reachable, Map::new()),
            _ => self.account(cuts, reachable),
        };
        if cuts.is_empty() && self.next.as_ref().is_some_and(Map::is_empty) {
            let advice = "The API has more pages, but none of this tool's arguments reaches them.";
            omitted.insert("advice".into(), advice.into());
        }
        beside.extend(next.map(|changes| ("next_page".into(), changes.into())));
        beside.extend((!omitted.is_empty()).then(|| ("omitted".into(), omitted.into())));
        beside
    }

    /// The next page that may be offered after `cuts`, and the account of them. The API's own
    /// `next` starts after rows that were cut, so it is then named only with that warning.
    fn account(
        &self,
        cuts: &[Cut],
        next: Option<Changes>,
    ) -> (Option<Changes>, Map<String, Value>) {
        let exchange = self.reply.exchange;
        let (bound, mut omitted) = (exchange.bound, Map::new());
        omitted.insert("cuts".into(), json!(cuts[..cuts.len().min(MAX_CUTS_LISTED)]));
        if cuts.len() > MAX_CUTS_LISTED {
            omitted.insert("more_cuts".into(), (cuts.len() - MAX_CUTS_LISTED).into());
        }
        let may_repeat = exchange.repeats_safely;
        let page = cuts.iter().find(|cut| cut.is_page && cut.kept > 0 && may_repeat);
        // After `select`, a row's place in the result says nothing of its place in the API's list.
        let resumed = page
            .filter(|_| bound.select.is_none())
            .and_then(|cut| bound.paging.resume(cut, next.as_ref(), exchange.arguments));
        let smaller = page.and_then(|cut| bound.paging.smaller(cut)).filter(|_| resumed.is_none());
        let mut advice = format!("The reply was cut to fit {} bytes. ", self.reply.limit());
        advice += match (&resumed, &smaller) {
            (Some(_), _) => "For the rest, call again with the arguments in `next_page` changed.",
            (_, Some(_)) => {
                "For whole pages, call again with the arguments in `repeat_with` changed."
            }
            _ if may_repeat => "To see the rest, ask for less: filter, or fetch one thing.",
            _ => "The request succeeded, so do not repeat it to see the rest.",
        };
        omitted.extend(smaller.map(|changes| ("repeat_with".into(), changes.into())));
        let loses_rows = cuts.iter().any(|cut| cut.unit != Unit::Characters);
        let offered = match next {
            Some(next) if loses_rows && resumed.is_none() => {
                advice += " `page_after` gives the API's next page, which skips what was cut.";
                omitted.insert("page_after".into(), next.into());
                None
            }
            next => resumed.or(next),
        };
        omitted.insert("advice".into(), advice.into());
        (offered, omitted)
    }
}
