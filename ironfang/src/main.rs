//! The Ironfang MCP server: the root catalog, with its products' typed handlers.

mod admin;
mod audit;
mod connection;
mod evidence;
mod finance;
mod hex;
mod paging;
mod render;
mod rig;
mod schema;
mod usage;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Context, ensure};
use clap::{CommandFactory, Parser, Subcommand};
use ironfang_browser::Browser;
use ironfang_generated as generated;
use toolcast_platform::{BlobOptions, ServeOptions, Setup, TokenOptions, cli};
use toolcast_runtime::Server;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The Ironfang MCP server. With no command, it serves.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Serve,
}

#[derive(Subcommand)]
enum Command {
    /// Run the server
    Serve(Box<Serve>),
    /// Work with the e-invoice rule files
    #[command(subcommand)]
    Finance(finance::Command),
    /// Connect this machine to a Rig run
    #[command(subcommand)]
    Rig(rig::Command),
    /// Print an access token for the server that uses a data folder
    Token(TokenOptions),
    /// Manage people, clients, usage, templates, destinations, sites and API keys
    Admin(Box<admin::Admin>),
    /// Check an evidence bundle, offline
    Verify(evidence::Verify),
}

#[derive(clap::Args)]
struct Serve {
    #[command(flatten)]
    options: ServeOptions,
    #[command(flatten)]
    blobs: BlobOptions,
    /// A folder with the EN 16931 and Peppol Schematron files, whose wording is then served too
    #[arg(long, value_name = "DIR", help_heading = "Settings")]
    finance_rules: Option<PathBuf>,
    /// Chromium's path or name [default: the usual names, on PATH]
    #[arg(long, value_name = "PROGRAM", help_heading = "Settings")]
    chromium: Option<PathBuf>,
    #[command(flatten)]
    render: render::Settings,
    #[command(flatten)]
    rig: rig::Settings,
}

fn main() -> ExitCode {
    let cli: Cli = cli::parse("ironfang", toolcast_platform::commit!(), Cli::command());
    match cli.command.unwrap_or(Command::Serve(Box::new(cli.serve))) {
        Command::Serve(options) => cli::run(serve(*options)),
        Command::Finance(command) => cli::run(async { command.run() }),
        Command::Rig(command) => cli::run(command.run()),
        Command::Token(mut options) => {
            options.store.parts = schema::PARTS;
            cli::run(toolcast_platform::Command::Token(options).run())
        }
        Command::Admin(admin) => cli::run(admin.run()),
        Command::Verify(verify) => cli::run(async { verify.run() }),
    }
}

async fn serve(mut serve: Serve) -> anyhow::Result<()> {
    serve.options.store.parts = schema::PARTS;
    let finance = finance::Finance::new(serve.finance_rules.as_deref())
        .context("cannot use --finance-rules")?;
    let install = async move |setup: &mut Setup| {
        let platform = setup.platform().await?;
        platform.blobs.keep_at(&serve.blobs).await?;
        let browser = Arc::new(Browser::new(ironfang_browser::Settings {
            program: serve.chromium.clone(),
            policy: platform.egress.policy().clone(),
            ..Default::default()
        }));
        if browser.program().is_none() {
            ensure!(serve.chromium.is_none(), cli::Usage("--chromium names no program".into()));
            setup.note("Missing", "Chromium, so no page can load; install it, or give --chromium");
        }
        setup.product(generated::connection::product(connection::Connections(platform)));
        setup.product(generated::finance::product(finance));
        let signer = evidence::install(setup).await?;
        audit::install(setup, browser.clone(), signer.clone()).await?;
        rig::install(setup, signer, &serve.rig).await?;
        render::install(setup, browser, &serve.render).await
    };
    toolcast_platform::serve_with(Server::builder(generated::catalog()), serve.options, install)
        .await
}
