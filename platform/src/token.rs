//! The `token` command.

use std::path::PathBuf;

use clap::Args;
use toolcast_runtime::{Caller, Duration, Organisation};

use crate::{
    cli::{SETTINGS, Usage},
    data_folder::DataFolder,
    tokens::Tokens,
};

/// Which token to print.
#[derive(Debug, Args)]
pub struct TokenOptions {
    /// The organisation that the token acts for
    #[arg(long, value_name = "NAME", default_value = "default")]
    pub org: String,
    /// A scope to hold; repeat it for more [default: every scope]
    #[arg(long, value_name = "SCOPE")]
    pub scope: Vec<String>,
    /// How long the token works
    #[arg(long, value_name = "DURATION", default_value = "24h")]
    pub ttl: Duration,
    /// Where the server keeps its keys
    #[arg(long, value_name = "DIR", help_heading = SETTINGS)]
    pub data_dir: PathBuf,
}

/// Prints one access token, and nothing else, on standard output.
pub async fn token(options: TokenOptions) -> anyhow::Result<()> {
    let (folder, deployment) = DataFolder::open(&options.data_dir)?;
    if let Some(unknown) = options.scope.iter().find(|scope| !deployment.scopes.contains(scope)) {
        return Err(Usage(format!(
            "unknown scope `{unknown}`; this server has: {}",
            deployment.scopes.join(", ")
        ))
        .into());
    }
    let caller = Caller {
        connection: format!("operator:{}", options.org),
        subject: "operator".into(),
        organisation: Organisation { id: options.org.clone(), name: options.org },
        client: "operator".into(),
        scopes: if options.scope.is_empty() { deployment.scopes } else { options.scope },
        ..Caller::default()
    };
    let url = deployment.public_url.parse().map_err(anyhow::Error::msg)?;
    println!("{}", Tokens::new(&folder.keys()?, &url)?.issue(&caller, options.ttl)?);
    Ok(())
}
