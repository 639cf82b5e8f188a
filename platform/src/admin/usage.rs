//! `admin usage`.

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};

use super::{require_known, table};
use crate::{
    Platform,
    store::Event,
    usage::{
        Money, Owner, signed,
        terms::{Term, product_of},
    },
};

#[derive(Debug, Args)]
pub struct Usage {
    #[command(subcommand)]
    command: Command,
    /// The organisation [default: `default` to show, and every organisation to set]
    #[arg(long, value_name = "NAME", global = true)]
    org: Option<String>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Show this month's usage, and the terms that apply
    Show,
    /// Set a meter's free units for each UTC month
    Allowance {
        /// The meter
        meter: String,
        /// A number, or `none` for unlimited
        #[arg(value_parser = units)]
        units: Limit,
    },
    /// Set the price of a meter's unit beyond its allowance
    Price {
        /// The meter
        meter: String,
        /// An amount such as 0.002
        price: Money,
    },
    /// Let work go beyond the allowances, at its price
    PayAsYouGo { switch: Switch },
    /// Stop work beyond the allowances for now
    Pause,
    /// Undo `pause`
    Resume,
    /// Limit a month's charges
    Limit {
        /// An amount such as 250, or `none`
        #[arg(value_parser = amount)]
        amount: Limit,
        /// Limit only the meters that start with this name
        #[arg(long, value_name = "NAME")]
        product: Option<String>,
    },
    /// Limit the units that each connection may use in a month, on all meters together
    ConnectionBudget {
        /// A number, or `none`
        #[arg(value_parser = units)]
        units: Limit,
    },
    /// Limit the units that one call may count
    CallCeiling {
        /// A number, or `none`
        #[arg(value_parser = units)]
        units: Limit,
    },
    /// Forget the terms that were set for this organisation, or for everyone
    Reset,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Switch {
    Off,
    On,
}

#[derive(Clone, Copy, Debug)]
struct Limit(Option<i64>);

fn units(text: &str) -> Result<Limit, &'static str> {
    let units = (text != "none").then(|| text.parse().map(signed)).transpose();
    units.map(Limit).map_err(|_| "expected a whole number, or `none`")
}

fn amount(text: &str) -> Result<Limit, String> {
    (text != "none").then(|| text.parse().map(|Money(amount)| amount)).transpose().map(Limit)
}

pub async fn usage(platform: &Platform, Usage { command, org }: Usage) -> Result<String> {
    let (store, name) = (&platform.store, org.as_deref().unwrap_or("default"));
    let organisation = platform.organisation(name).await?.id;
    let whose = if org.is_some() { organisation.as_str() } else { "" };
    let meters: Vec<String> = platform.meters().iter().map(|meter| meter.name.clone()).collect();
    let products: Vec<String> = meters.iter().map(|meter| product_of(meter).into()).collect();
    let (term, value) =
        match &command {
            Command::Show => return show(platform, organisation, &products).await,
            Command::Reset => {
                sqlx::query("DELETE FROM usage_terms WHERE organisation_id = $1")
                    .bind(whose)
                    .execute(store.pool())
                    .await?;
                store
                    .record(Event::TermsChanged {
                        organisation: org.as_deref(),
                        term: "all",
                        value: None,
                    })
                    .await?;
                return show(platform, organisation, &products).await;
            }
            Command::Allowance { meter, units } => require_known("meter", meter, &meters)
                .map(|()| (Term::Allowance(meter), units.0))?,
            Command::Price { meter, price } => require_known("meter", meter, &meters)
                .map(|()| (Term::Price(meter), Some(price.0)))?,
            Command::PayAsYouGo { switch } => (Term::PayAsYouGo, Some(*switch as i64)),
            Command::Pause => (Term::Paused, Some(1)),
            Command::Resume => (Term::Paused, Some(0)),
            Command::Limit { amount, product: None } => (Term::AccountLimit, amount.0),
            Command::Limit { amount, product: Some(product) } => {
                require_known("product", product, &products)
                    .map(|()| (Term::ProductLimit(product), amount.0))?
            }
            Command::ConnectionBudget { units } => (Term::ConnectionBudget, units.0),
            Command::CallCeiling { units } => (Term::CallCeiling, units.0),
        };
    const SET: &str = "INSERT INTO usage_terms VALUES ($1, $2, $3) ON CONFLICT (organisation_id, name) DO UPDATE SET value = $3";
    sqlx::query(SET).bind(whose).bind(term.to_string()).bind(value).execute(store.pool()).await?;
    store
        .record(Event::TermsChanged {
            organisation: org.as_deref(),
            term: &term.to_string(),
            value,
        })
        .await?;
    Ok(format!(
        "Set {term} for {}.",
        org.as_deref().unwrap_or("every organisation that has none of its own")
    ))
}

async fn show(platform: &Platform, organisation: String, products: &[String]) -> Result<String> {
    let statement =
        platform.ledger.statement(&Owner { organisation, connection: String::new() }).await?;
    let terms = &statement.terms;
    let count = |units: Option<u64>| units.map_or("none".into(), |units| units.to_string());
    let money = |term| terms.get(term).map_or("none".into(), |amount| Money(amount).to_string());
    let meters = platform.meters().iter().map(|meter| {
        let (name, tally) =
            (&meter.name, statement.organisation.get(&meter.name).copied().unwrap_or_default());
        let charge = terms.charge(name, tally.used).to_string();
        [
            name.clone(),
            tally.used.to_string(),
            tally.reserved.to_string(),
            count(terms.allowance(name)),
            money(Term::Price(name)),
            charge,
        ]
    });
    let switch = |is_on: bool| String::from(if is_on { "on" } else { "off" });
    let mut settings = vec![
        (Term::PayAsYouGo, switch(terms.pays_as_it_goes())),
        (Term::Paused, switch(terms.is_paused())),
        (Term::ConnectionBudget, count(terms.get(Term::ConnectionBudget).map(i64::unsigned_abs))),
        (Term::CallCeiling, count(terms.call_ceiling())),
        (Term::AccountLimit, money(Term::AccountLimit)),
    ];
    let products: std::collections::BTreeSet<&String> = products.iter().collect();
    settings.extend(
        products
            .into_iter()
            .map(|product| (Term::ProductLimit(product), money(Term::ProductLimit(product)))),
    );
    let meters = table(["METER", "USED", "RESERVED", "ALLOWANCE", "PRICE", "CHARGE"], meters);
    let settings = table(
        ["TERM", "VALUE"],
        settings.into_iter().map(|(term, value)| [term.to_string(), value]),
    );
    Ok(format!("From {} until {}\n\n{meters}\n\n{settings}", statement.start, statement.end))
}
