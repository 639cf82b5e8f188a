//! `admin sites`.

use anyhow::{Result, bail};
use clap::Subcommand;
use ironfang_generated::types::SiteStatus;
use toolcast_platform::{
    Store,
    admin::{plain_name, table},
    cli::Usage,
};
use toolcast_runtime::{Url, Uuid};

use super::{
    LIMIT, Site, describe, list, named,
    policy::{self, PolicyOptions},
};
use crate::audit::{
    audits,
    documents::{from_word, word},
    rules,
};

#[derive(Subcommand)]
pub enum Command {
    /// List the sites, newest first
    List,
    /// Add a site with the starter rules, and print its id
    Add {
        /// Its name
        #[arg(value_parser = plain_name)]
        name: String,
        /// Where a crawl starts
        #[arg(value_parser = web_address)]
        url: Url,
        #[command(flatten)]
        policy: PolicyOptions,
    },
    /// Change a site or its crawl policy. A list is replaced, and '' empties it
    Set {
        /// Its name
        name: String,
        /// Where a crawl starts
        #[arg(long, value_parser = web_address)]
        url: Option<Url>,
        /// active, or paused to refuse new audits
        #[arg(long, value_parser = from_word::<SiteStatus>)]
        status: Option<SiteStatus>,
        #[command(flatten)]
        policy: PolicyOptions,
    },
    /// Print a site, with its crawl policy
    Show {
        /// Its name
        name: String,
    },
    /// Delete a site, with its rules and findings. Its audits and their evidence stay
    Remove {
        /// Its name
        name: String,
    },
}

impl Command {
    pub async fn run(self, store: &Store, organisation: &str) -> Result<String> {
        let mut transaction = store.begin_for(organisation).await?;
        let output = match self {
            Self::List => {
                let rows = list(&mut transaction, organisation).await?.into_iter();
                let rows =
                    rows.map(|it| [it.id.into(), it.name, word(it.status), it.primary_url.into()]);
                table(["ID", "NAME", "STATUS", "URL"], rows)
            }
            Self::Add { name, url, policy } => {
                let all = list(&mut transaction, organisation).await?;
                if all.iter().any(|site| site.name == name) {
                    bail!(Usage(format!(
                        "there is already a site named `{name}`; use `sites set`"
                    )));
                }
                if all.len() as u64 >= LIMIT {
                    bail!(Usage(format!("an organisation may have {LIMIT} sites")));
                }
                let site = Site {
                    id: Uuid::now_v7(),
                    organisation_id: organisation.into(),
                    name,
                    status: SiteStatus::Active,
                    crawl_policy: policy.over(policy::standard(&url), &url),
                    primary_url: url,
                    created_at: store.time(),
                };
                site.save(&mut transaction).await?;
                rules::add_starters(&mut transaction, &site).await?;
                site.id.into()
            }
            Self::Set { name, url, status, policy } => {
                let mut site = named(&mut transaction, organisation, &name).await?;
                if let Some(url) = url {
                    if url.host() != site.primary_url.host() {
                        site.crawl_policy.allowed_hosts = policy::standard(&url).allowed_hosts;
                    }
                    site.primary_url = url;
                }
                site.status = status.unwrap_or(site.status);
                site.crawl_policy = policy.over(site.crawl_policy, &site.primary_url);
                site.save(&mut transaction).await?;
                format!("Changed {name}, for the audits that start from now on.")
            }
            Self::Show { name } => {
                let site = named(&mut transaction, organisation, &name).await?;
                let shown = describe(&mut transaction, organisation, Some(site.id)).await?.pop();
                serde_json::to_string_pretty(&shown)?
            }
            Self::Remove { name } => {
                let site = named(&mut transaction, organisation, &name).await?;
                if let Some(id) = audits::under_way(&mut transaction, &site).await? {
                    bail!(Usage(format!("audit {id} of `{name}` is under way; let it end first")));
                }
                site.remove(&mut transaction).await?;
                format!(
                    "Removed {name}, with its rules and findings. Its audits and evidence stay."
                )
            }
        };
        transaction.commit().await?;
        Ok(output)
    }
}

fn web_address(text: &str) -> Result<Url, &'static str> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
    };
    Url::parse(text)
        .ok()
        .filter(is_plain)
        .ok_or("give an http:// or https:// URL with no login in it")
}
