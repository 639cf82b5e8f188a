//! `admin destinations`.

use std::env;

use anyhow::{Result, ensure};
use clap::{Args, Subcommand};
use toolcast_platform::{
    admin::{plain_name, table},
    cli::Usage,
};
use toolcast_runtime::{Url, Uuid};

use super::{
    Destinations, Target, Webhook,
    bucket::{Bucket, is_plain_key},
};

const MAX_PREFIX_BYTES: usize = 200;

#[derive(Subcommand)]
pub enum Command {
    /// List the destinations, newest first
    List,
    /// Add an S3 bucket, with the keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and print its id
    AddS3(Box<S3>),
    /// Add a webhook, and print its id and its signing secret
    AddWebhook {
        /// What people will know it by
        #[arg(value_parser = plain_name)]
        name: String,
        /// The HTTPS address to post to
        url: Url,
    },
    /// Switch a destination back on after repeated failures
    Enable {
        /// Its id
        id: Uuid,
    },
    /// Delete a destination
    Remove {
        /// Its id
        id: Uuid,
    },
}

#[derive(Args)]
pub struct S3 {
    /// What people will know it by
    #[arg(value_parser = plain_name)]
    name: String,
    /// The service's address, such as https://s3.eu-west-2.amazonaws.com
    #[arg(long, value_name = "URL")]
    endpoint: Url,
    /// The bucket's name
    #[arg(long, value_name = "NAME", value_parser = bucket_name)]
    bucket: String,
    /// The region to sign for
    #[arg(long, default_value = "us-east-1")]
    region: String,
    /// A folder that every key is kept within
    #[arg(long, value_parser = prefix)]
    prefix: Option<String>,
    /// Name the bucket in the host, and not in the path
    #[arg(long)]
    virtual_host: bool,
}

impl Command {
    pub async fn run(self, destinations: Destinations<'_>) -> Result<String> {
        let unknown = |id| Usage(format!("the organisation has no destination {id}"));
        match self {
            Self::List => list(&destinations).await,
            Self::AddS3(s3) => {
                let (name, bucket) = (s3.name.clone(), s3.into_bucket()?);
                Ok(destinations.add(name, Target::Bucket(bucket)).await?.id.into())
            }
            Self::AddWebhook { name, url } => {
                let webhook = Webhook::new(url).map_err(|error| Usage(error.message().into()))?;
                let secret = webhook.signing_secret();
                let id = destinations.add(name, Target::Webhook(webhook)).await?.id;
                Ok(table(["ID", "SIGNING SECRET"], [[id.into(), secret]]))
            }
            Self::Enable { id } => {
                ensure!(destinations.enable(id).await?, unknown(id));
                Ok(format!("Switched {id} on."))
            }
            Self::Remove { id } => {
                ensure!(destinations.delete(id).await?, unknown(id));
                Ok(format!("Removed {id}."))
            }
        }
    }
}

async fn list(destinations: &Destinations<'_>) -> Result<String> {
    let rows = destinations.list(crate::paging::Page::ALL).await?.into_iter().map(|destination| {
        let address = match &destination.target {
            Target::Webhook(webhook) => webhook.url.to_string(),
            Target::Bucket(bucket) => format!("s3://{}/{}", bucket.name, bucket.prefix),
        };
        let state = if destination.is_enabled { "on" } else { "off" };
        // A caller chose the name, and a terminal would obey its control characters.
        let name = destination.name.replace(char::is_control, " ");
        [destination.id.into(), name, state.into(), address]
    });
    Ok(table(["ID", "NAME", "STATE", "ADDRESS"], rows))
}

impl S3 {
    fn into_bucket(self) -> Result<Bucket, Usage> {
        let secret = |name| {
            let value = env::var(name).ok().filter(|value| !value.is_empty());
            value.ok_or_else(|| Usage(format!("set {name} in the environment")))
        };
        let bucket = Bucket {
            endpoint: self.endpoint,
            name: self.bucket,
            region: self.region,
            is_virtual_host: self.virtual_host,
            prefix: self.prefix.unwrap_or_default(),
            access_key_id: secret("AWS_ACCESS_KEY_ID")?,
            secret_access_key: secret("AWS_SECRET_ACCESS_KEY")?,
        };
        bucket.locate("").map_err(|error| Usage(format!("cannot use --endpoint: {error}")))?;
        Ok(bucket)
    }
}

fn bucket_name(text: &str) -> Result<String, &'static str> {
    let is_plain = is_plain_key(text) && !text.contains('/');
    is_plain.then(|| text.into()).ok_or("use letters, digits, `.`, `_` and `-`")
}

fn prefix(text: &str) -> Result<String, String> {
    let folder = text.trim_end_matches('/');
    let is_plain = is_plain_key(folder) && folder.len() <= MAX_PREFIX_BYTES;
    is_plain.then(|| format!("{folder}/")).ok_or_else(|| {
        format!("use up to {MAX_PREFIX_BYTES} letters, digits, `.`, `_` and `-`, with `/` between folders")
    })
}
