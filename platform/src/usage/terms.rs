//! What the operator allows an organisation, and the rule that admits or refuses work under it.

use std::{collections::BTreeMap, fmt};

use anyhow::Result;
use sqlx::AnyConnection;
use toolcast_runtime::manifest::RuntimeCode;

use super::{Money, Tally};

/// The most units that one call may reserve, unless the operator says otherwise.
const USUAL_CEILING: u64 = 10_000;

/// One thing that the operator can set.
#[derive(Clone, Copy)]
pub enum Term<'a> {
    /// A meter's free units in a month. With none, it is unlimited and free.
    Allowance(&'a str),
    /// The price of a meter's unit beyond its allowance.
    Price(&'a str),
    /// Whether work may go beyond an allowance.
    PayAsYouGo,
    /// Whether that is stopped for now.
    Paused,
    AccountLimit,
    /// A monthly limit on the charges of the meters that start with this and a dot.
    ProductLimit(&'a str),
    /// The units, on all meters together, that one connection may use in a month.
    ConnectionBudget,
    /// The units that one call may reserve.
    CallCeiling,
}

impl fmt::Display for Term<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Allowance(meter) => write!(f, "allowance {meter}"),
            Self::Price(meter) => write!(f, "price {meter}"),
            Self::PayAsYouGo => f.write_str("pay-as-you-go"),
            Self::Paused => f.write_str("paused"),
            Self::AccountLimit => f.write_str("account-limit"),
            Self::ProductLimit(product) => write!(f, "product-limit {product}"),
            Self::ConnectionBudget => f.write_str("connection-budget"),
            Self::CallCeiling => f.write_str("call-ceiling"),
        }
    }
}

/// An organisation's terms: its own, over everyone's. With none set, all work is free.
#[derive(Debug)]
pub struct Terms(BTreeMap<String, Option<i64>>);

/// Why work is refused: its code, and a message that says what would help.
pub type Refusal = (RuntimeCode, String);

impl Terms {
    pub(crate) async fn read(connection: &mut AnyConnection, organisation: &str) -> Result<Self> {
        const OWN_LAST: &str = "SELECT name, value FROM usage_terms WHERE organisation_id IN ('', $1) ORDER BY organisation_id";
        Ok(Self(
            sqlx::query_as(OWN_LAST)
                .bind(organisation)
                .fetch_all(connection)
                .await?
                .into_iter()
                .collect(),
        ))
    }

    pub(crate) fn get(&self, term: Term) -> Option<i64> {
        *self.0.get(&term.to_string())?
    }

    /// A meter's free units in a month, if they are limited.
    pub fn allowance(&self, meter: &str) -> Option<u64> {
        self.get(Term::Allowance(meter)).map(i64::unsigned_abs)
    }

    pub(crate) fn call_ceiling(&self) -> Option<u64> {
        self.0
            .get(&Term::CallCeiling.to_string())
            .map_or(Some(USUAL_CEILING), |set| set.map(i64::unsigned_abs))
    }

    /// Whether work may go beyond an allowance, at its price.
    pub fn pays_as_it_goes(&self) -> bool {
        self.get(Term::PayAsYouGo) == Some(1)
    }

    /// Whether work beyond an allowance is stopped for now.
    pub fn is_paused(&self) -> bool {
        self.get(Term::Paused) == Some(1)
    }

    /// The part of `units` that is beyond the meter's allowance.
    pub fn billable(&self, meter: &str, units: u64) -> u64 {
        self.allowance(meter).map_or(0, |free| units.saturating_sub(free))
    }

    /// What a month's `units` cost.
    pub fn charge(&self, meter: &str, units: u64) -> Money {
        Money(self.get(Term::Price(meter)).unwrap_or(0)).times(self.billable(meter, units))
    }

    /// Judges `wanted` units, by meter, on top of the organisation's month and the connection's.
    pub(super) fn admit(
        &self,
        wanted: &BTreeMap<&str, u64>,
        month: &BTreeMap<String, Tally>,
        connection_units: u64,
    ) -> Result<(), Refusal> {
        let total = wanted.values().fold(0_u64, |total, units| total.saturating_add(*units));
        if let Some(ceiling) = self.call_ceiling().filter(|ceiling| total > *ceiling) {
            return Err((
                RuntimeCode::OperationTooLarge,
                format!("This call would count {total} units, and one call may count {ceiling}."),
            ));
        }
        if let Some(budget) = self
            .get(Term::ConnectionBudget)
            .filter(|budget| connection_units.saturating_add(total) > budget.unsigned_abs())
        {
            return Err((
                RuntimeCode::ConnectionBudgetExhausted,
                format!("This call would take the connection past its {budget} units a month."),
            ));
        }
        let mut after: BTreeMap<&str, u64> =
            month.iter().map(|(meter, tally)| (meter.as_str(), tally.total())).collect();
        for (meter, units) in wanted {
            let held = after.entry(meter).or_default();
            *held = held.saturating_add(*units);
        }
        let mut beyond = wanted.keys().filter(|meter| self.billable(meter, after[**meter]) > 0);
        beyond.try_for_each(|meter| self.admit_paid(meter, &after))
    }

    fn admit_paid(&self, meter: &str, after: &BTreeMap<&str, u64>) -> Result<(), Refusal> {
        let product = product_of(meter);
        let is_over = |limit: Term, counts: &dyn Fn(&str) -> bool| {
            let charges = after
                .iter()
                .filter(|(meter, _)| counts(meter))
                .map(|(meter, units)| self.charge(meter, *units));
            self.get(limit).map(Money).filter(|limit| charges.sum::<Money>() > *limit)
        };
        if !self.pays_as_it_goes() {
            let free = self.allowance(meter).unwrap_or(0);
            Err((
                RuntimeCode::AllowanceExhausted,
                format!(
                    "This call would go past the month's {free} free units of {meter}, and pay as you go is off."
                ),
            ))
        } else if self.is_paused() {
            Err((
                RuntimeCode::PaidUsagePaused,
                format!("The free units of {meter} are used up, and paid usage is paused."),
            ))
        } else if let Some(limit) = is_over(Term::AccountLimit, &|_| true) {
            Err((
                RuntimeCode::AccountBudgetExhausted,
                format!("This call would take the organisation past its monthly limit of {limit}."),
            ))
        } else if let Some(limit) =
            is_over(Term::ProductLimit(product), &|other| product_of(other) == product)
        {
            Err((
                RuntimeCode::ProductBudgetExhausted,
                format!("This call would take {product} past its monthly limit of {limit}."),
            ))
        } else {
            Ok(())
        }
    }
}

/// The part of a meter's name before its first dot.
pub fn product_of(meter: &str) -> &str {
    meter.split_once('.').map_or(meter, |(product, _)| product)
}
