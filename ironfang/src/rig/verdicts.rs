//! Judges a suite's expectations against a run's timeline.

use ironfang_generated::types::Verdict;
use sqlx::AnyConnection;
use toolcast_runtime::Result;

use super::{events::Filter, suites, timeline::State, word};

pub async fn judge(connection: &mut AnyConnection, state: &State) -> Result<Vec<Verdict>> {
    let version = suites::version(connection, state.run.suite_version_id).await?;
    let mut verdicts = Vec::new();
    for expected in version.definition.expectations.unwrap_or_default() {
        let mut filter = Filter {
            r#type: expected.event,
            resource: Some(expected.resource.clone()),
            conditions: expected.r#match.unwrap_or_default(),
        };
        let found = filter.first(connection, state, 0).await?;
        let mut reason = None;
        if found.is_none() {
            filter.conditions.clear();
            let (event, resource) = (word(expected.event), &expected.resource);
            reason = Some(match filter.first(connection, state, 0).await? {
                Some(_) => format!("`{resource}` had `{event}`, but none that fits `match`."),
                None => format!("`{resource}` had no `{event}`."),
            });
        }
        verdicts.push(Verdict {
            id: expected.id,
            resource: expected.resource,
            event: expected.event,
            passed: found.is_some(),
            event_id: found.as_ref().map(|event| event.id),
            sequence: found.map(|event| event.sequence),
            reason,
        });
    }
    Ok(verdicts)
}
