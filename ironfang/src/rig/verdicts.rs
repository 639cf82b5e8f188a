//! Judges a suite's expectations against a run's timeline.

use ironfang_generated::types::{Expectation, RunEvent, Verdict};
use sqlx::AnyConnection;
use toolcast_runtime::Result;

use super::{
    events::{Filter, next_of_type},
    suites,
    timeline::State,
    word,
};

/// Reads each event at most once, however many expectations there are: the run is held meanwhile.
pub async fn judge(connection: &mut AnyConnection, state: &State) -> Result<Vec<Verdict>> {
    let version = suites::version(connection, state.run.suite_version_id).await?;
    let expectations = version.definition.expectations.unwrap_or_default();
    let mut trials = Vec::from_iter(expectations.into_iter().map(Trial::new));
    let mut types = Vec::from_iter(trials.iter().map(|it| it.verdict.event));
    types.sort_by_cached_key(|it| word(*it));
    types.dedup();
    for r#type in types {
        let is_unmet = |it: &Trial| it.verdict.event == r#type && !it.verdict.passed;
        let mut since = 0;
        while since < state.last_sequence && trials.iter().any(is_unmet) {
            for event in next_of_type(connection, state, r#type, &mut since).await? {
                trials.iter_mut().for_each(|trial| trial.see(&event));
            }
        }
    }
    Ok(trials.into_iter().map(Trial::conclude).collect())
}

struct Trial {
    filter: Filter,
    verdict: Verdict,
    had_candidate: bool,
}

impl Trial {
    fn new(Expectation { id, resource, event, r#match }: Expectation) -> Self {
        let conditions = r#match.unwrap_or_default();
        Self {
            filter: Filter { r#type: event, resource: Some(resource.clone()), conditions },
            verdict: Verdict {
                id,
                resource,
                event,
                passed: false,
                event_id: None,
                sequence: None,
                reason: None,
            },
            had_candidate: false,
        }
    }

    fn see(&mut self, event: &RunEvent) {
        let verdict = &mut self.verdict;
        self.had_candidate |= self.filter.concerns(event);
        if !verdict.passed && self.filter.fits(event) {
            (verdict.passed, verdict.event_id, verdict.sequence) =
                (true, Some(event.id), Some(event.sequence));
        }
    }

    fn conclude(self) -> Verdict {
        let (event, resource) = (word(self.verdict.event), &self.verdict.resource);
        let reason = (!self.verdict.passed).then(|| match self.had_candidate {
            true => format!("`{resource}` had `{event}`, but none that fits `match`."),
            false => format!("`{resource}` had no `{event}`."),
        });
        Verdict { reason, ..self.verdict }
    }
}
