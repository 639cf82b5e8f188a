//! `admin findings`.

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use ironfang_generated::{
    audit::FindingListInput,
    types::{
        Finding, FindingEvent, FindingEventActorType, FindingEventEventType as Event,
        FindingResolutionCode, FindingState as State,
    },
};
use toolcast_platform::{
    Store,
    admin::{plain_name, table},
    cli::Usage,
};
use toolcast_runtime::{Timestamp, Uuid};

use super::{Counts, end_accepted_risks, get, lifecycle::change, list, save};
use crate::audit::{
    documents::{from_word, midnight, word},
    sites,
};

#[derive(Subcommand)]
pub enum Command {
    /// List findings, most recently seen first
    List {
        /// Only this site's
        #[arg(long, value_name = "NAME")]
        site: Option<String>,
        /// open, acknowledged, accepted_risk, resolved or reopened [default: all but resolved]
        #[arg(long, value_parser = from_word::<State>)]
        state: Option<State>,
        /// The most to list
        #[arg(long, value_name = "N", default_value = "50")]
        limit: u32,
    },
    /// Record that someone has seen a finding
    Acknowledge(Decision),
    /// Accept a finding's risk
    Accept {
        #[command(flatten)]
        decision: Decision,
        /// The UTC date on which it opens again [default: never]
        #[arg(long, value_name = "YYYY-MM-DD", value_parser = |text: &str| text.parse().and_then(midnight))]
        until: Option<Timestamp>,
    },
    /// Resolve a finding without a fix. It reopens if the page fails again
    Resolve {
        #[command(flatten)]
        decision: Decision,
        /// false_positive, accepted_risk, superseded or other
        #[arg(long, value_parser = from_word::<FindingResolutionCode>)]
        code: FindingResolutionCode,
    },
}

#[derive(Args)]
pub struct Decision {
    /// The finding's id
    id: Uuid,
    /// Who decided
    #[arg(long, value_name = "NAME", value_parser = plain_name)]
    by: Option<String>,
    /// Why
    #[arg(long)]
    comment: Option<String>,
}

impl Command {
    pub async fn run(self, store: &Store, organisation: &str) -> Result<String> {
        end_accepted_risks(store, organisation).await?;
        let (mut transaction, now) = (store.begin_for(organisation).await?, store.time());
        let (decision, kind, state, accepted_risk_until, resolution_code) = match self {
            Self::List { site, state, limit } => {
                let mut filter = FindingListInput { site_id: None, state, severity: None, limit };
                if let Some(name) = site {
                    filter.site_id =
                        Some(sites::named(&mut transaction, organisation, &name).await?.id);
                }
                let (findings, total) = list(&mut transaction, organisation, &filter).await?;
                let rest = match total.saturating_sub(limit.into()) {
                    0 => String::new(),
                    rest => format!("\n{rest} more; raise --limit to see them."),
                };
                let rows = findings.into_iter().map(|it| {
                    let (state, severity) = (word(it.state), word(it.severity));
                    [it.id.into(), state, severity, it.rule_name, it.page_url.into()]
                });
                return Ok(table(["ID", "STATE", "SEVERITY", "RULE", "PAGE"], rows) + &rest);
            }
            Self::Acknowledge(it) => (it, Event::Acknowledged, State::Acknowledged, None, None),
            Self::Accept { until: Some(until), .. } if until <= now => {
                bail!(Usage("--until must be a date in the future".into()))
            }
            Self::Accept { decision, until } => {
                (decision, Event::RiskAccepted, State::AcceptedRisk, until, None)
            }
            Self::Resolve { decision, code } => {
                (decision, Event::Resolved, State::Resolved, None, Some(code))
            }
        };
        let Decision { id, by, comment } = decision;
        let mut finding = match get(&mut transaction, organisation, id).await? {
            None => bail!(Usage(format!("there is no finding {id}; see `findings list`"))),
            Some(Finding { state: State::Resolved, .. }) => {
                bail!(Usage(format!("{id} is resolved, and only a failing audit reopens it")))
            }
            Some(finding) => finding,
        };
        let mut counts = Counts::default();
        counts.add(&finding, -1);
        let event = FindingEvent {
            actor_type: FindingEventActorType::Person,
            actor: by,
            comment,
            ..change(&mut finding, kind, state, now)
        };
        let finding = Finding { accepted_risk_until, resolution_code, ..finding };
        save(&mut transaction, &mut counts, &finding, &event).await?;
        counts.store(&mut transaction, organisation).await?;
        transaction.commit().await?;
        Ok(format!("{id} is now {}.", word(state)))
    }
}
