//! The usage ledger: reserve the most that work can count, then settle what it did count.

mod money;
pub(crate) mod terms;

use std::collections::BTreeMap;

use jiff::{ToSpan, civil::Date, tz::Offset};
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;
use toolcast_runtime::{Caller, Error, Result, manifest::RuntimeCode};

pub use money::Money;
pub use terms::Terms;

use crate::{
    outage::{self, Patience},
    store::{Store, Transaction, new_id},
};

/// Whose work something is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Owner {
    /// The organisation's id.
    pub organisation: String,
    /// The connection's id, or empty for work that no connection asked for.
    pub connection: String,
}

impl From<&Caller> for Owner {
    fn from(caller: &Caller) -> Self {
        Self { organisation: caller.organisation.id.clone(), connection: caller.connection.clone() }
    }
}

/// Units that are held for work under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    id: String,
    organisation: String,
    /// The meter.
    pub meter: String,
    /// The most that the work can count.
    pub units: u64,
}

/// One meter's units in a month.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Counted for finished work.
    pub used: u64,
    /// Held for work under way.
    pub reserved: u64,
}

impl Tally {
    /// Both together, which is what limits apply to.
    pub fn total(self) -> u64 {
        self.used.saturating_add(self.reserved)
    }
}

/// This month's usage, with the terms that apply to it.
#[derive(Debug)]
pub struct Statement {
    /// The month's first day, in UTC.
    pub start: Date,
    /// The next month's, when allowances renew.
    pub end: Date,
    /// The organisation's terms.
    pub terms: Terms,
    /// The organisation's units, by meter.
    pub organisation: BTreeMap<String, Tally>,
    /// The connection's own part of them.
    pub connection: BTreeMap<String, Tally>,
}

/// Counts usage. A failure of the store is `billing_temporarily_unavailable`, so no work runs uncounted.
#[derive(Clone)]
pub struct Ledger(pub(crate) Store);

impl Ledger {
    /// Begins a transaction for metered work, which holds the owner's organisation.
    pub async fn begin(&self, owner: &Owner) -> Result<Transaction> {
        self.0.begin_for(&owner.organisation).await.map_err(unavailable)
    }

    /// Commits one. If no answer comes, the error says that it may have taken effect.
    pub async fn commit(&self, transaction: Transaction) -> Result<()> {
        transaction.commit().await.map_err(|error| outage::explain(Error::internal(error), false))
    }

    /// Holds each of `wanted`, a meter and its units, or refuses them all. They are held until settled.
    pub async fn reserve(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
        wanted: &[(&str, u64)],
    ) -> Result<Vec<Reservation>> {
        self.reserve_until(transaction, owner, wanted, None).await
    }

    /// Holds as many units as can be admitted, from one to `most`.
    pub async fn reserve_up_to(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
        meter: &str,
        most: u64,
    ) -> Result<Reservation> {
        let statement = self.locked_statement(transaction, owner).await.map_err(unavailable)?;
        statement.admit(&[(meter, 1)])?;
        let (mut admitted, mut highest) = (1, most.max(1));
        while admitted < highest {
            let middle = admitted + (highest - admitted).div_ceil(2);
            if statement.admit(&[(meter, middle)]).is_ok() {
                admitted = middle
            } else {
                highest = middle - 1
            }
        }
        hold(transaction, owner, &statement, (meter, admitted), None).await.map_err(unavailable)
    }

    /// Counts units at once, for work that is stored in the same transaction.
    pub async fn count(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
        meter: &str,
        units: u64,
    ) -> Result<()> {
        let statement = self.locked_statement(transaction, owner).await.map_err(unavailable)?;
        statement.admit(&[(meter, units)])?;
        adjust(transaction, owner, &statement.month(), meter, (signed(units), 0))
            .await
            .map_err(unavailable)
    }

    /// Records units that no allowance or limit refuses.
    pub async fn record(&self, owner: &Owner, meter: &str, units: u64) -> Result<()> {
        let mut transaction = self.begin(owner).await?;
        let statement =
            self.locked_statement(&mut transaction, owner).await.map_err(unavailable)?;
        adjust(&mut transaction, owner, &statement.month(), meter, (signed(units), 0))
            .await
            .map_err(unavailable)?;
        self.commit(transaction).await
    }

    /// Runs `work` under a reservation, and counts `wanted` only if it succeeds.
    ///
    /// If the process dies or the future is dropped, the units are released a minute after `limit`:
    /// until then, a count that an outage holds up can still arrive.
    pub async fn metered<T>(
        &self,
        owner: &Owner,
        wanted: &[(&str, u64)],
        limit: std::time::Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let mut transaction = self.begin(owner).await?;
        let expires_at =
            self.0.now().saturating_add_unsigned((limit + outage::PATIENCE).as_secs() + 1);
        let reservations =
            self.reserve_until(&mut transaction, owner, wanted, Some(expires_at)).await?;
        transaction.commit().await.map_err(unavailable)?;
        let outcome = work.await;
        let is_counted = outcome.is_ok();
        // The work is done, so its caller gets the result even if the count has to wait.
        outage::record(self.clone().settle_patiently(reservations, is_counted)).await;
        outcome
    }

    async fn settle_all(&self, all: &[Reservation], is_counted: bool) -> anyhow::Result<()> {
        let Some(first) = all.first() else { return Ok(()) };
        let mut transaction = self.0.begin_for(&first.organisation).await?;
        for reservation in all {
            let units = if is_counted { reservation.units } else { 0 };
            self.settle(&mut transaction, reservation, units).await?;
        }
        transaction.commit().await
    }

    async fn settle_patiently(self, all: Vec<Reservation>, is_counted: bool) {
        let (patience, _shutdown) = (Patience::new(), self.0.shutdown());
        while let Err(error) = self.settle_all(&all, is_counted).await {
            if !patience.outlasts(&error).await {
                return tracing::error!(reservations = ?all, cause = format!("{error:#}"), "cannot settle usage");
            }
        }
    }

    /// Counts `units`, at most those reserved, and releases the rest. A second settling counts nothing.
    pub async fn settle(
        &self,
        transaction: &mut Transaction,
        reservation: &Reservation,
        units: u64,
    ) -> anyhow::Result<u64> {
        const TAKE: &str = "DELETE FROM reservations WHERE id = $1 RETURNING month, connection_id";
        transaction.lock_organisation(&reservation.organisation).await?;
        let taken = sqlx::query_as::<_, (String, String)>(TAKE)
            .bind(&reservation.id)
            .fetch_all(&mut **transaction)
            .await?
            .pop();
        let Some((month, connection)) = taken else { return Ok(0) };
        let (owner, units) = (
            Owner { organisation: reservation.organisation.clone(), connection },
            units.min(reservation.units),
        );
        adjust(
            transaction,
            &owner,
            &month,
            &reservation.meter,
            (signed(units), -signed(reservation.units)),
        )
        .await?;
        Ok(units)
    }

    /// This month's usage.
    pub async fn statement(&self, owner: &Owner) -> anyhow::Result<Statement> {
        self.read(&mut *self.0.pool().acquire().await?, owner).await
    }

    /// Releases what was held for work that never reported back.
    pub(crate) async fn sweep(&self) -> anyhow::Result<()> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT DISTINCT organisation_id FROM reservations WHERE expires_at <= $1",
        );
        for organisation in query.bind(self.0.now()).fetch_all(self.0.pool()).await? {
            let mut transaction = self.0.begin_for(&organisation).await?;
            self.release_expired(&mut transaction, &organisation).await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    async fn reserve_until(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
        wanted: &[(&str, u64)],
        until: Option<i64>,
    ) -> Result<Vec<Reservation>> {
        let statement = self.locked_statement(transaction, owner).await.map_err(unavailable)?;
        statement.admit(wanted)?;
        let mut reservations = Vec::with_capacity(wanted.len());
        for item in wanted {
            reservations.push(
                hold(transaction, owner, &statement, *item, until).await.map_err(unavailable)?,
            );
        }
        Ok(reservations)
    }

    async fn locked_statement(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
    ) -> anyhow::Result<Statement> {
        self.release_expired(transaction, &owner.organisation).await?;
        self.read(transaction, owner).await
    }

    async fn release_expired(
        &self,
        transaction: &mut Transaction,
        organisation: &str,
    ) -> anyhow::Result<()> {
        const EXPIRED: &str = "SELECT id, meter, amount FROM reservations WHERE organisation_id = $1 AND expires_at <= $2";
        transaction.lock_organisation(organisation).await?;
        let query = sqlx::query_as::<_, (String, String, i64)>(EXPIRED)
            .bind(organisation)
            .bind(self.0.now());
        for (id, meter, units) in query.fetch_all(&mut **transaction).await? {
            self.settle(
                transaction,
                &Reservation {
                    id,
                    organisation: organisation.into(),
                    meter,
                    units: units.unsigned_abs(),
                },
                0,
            )
            .await?;
        }
        Ok(())
    }

    async fn read(
        &self,
        connection: &mut AnyConnection,
        owner: &Owner,
    ) -> anyhow::Result<Statement> {
        const TALLIES: &str = "SELECT connection_id, meter, used, reserved FROM usage
            WHERE organisation_id = $1 AND month = $2 AND connection_id IN ('', $3)";
        let start = Offset::UTC.to_datetime(self.0.time()).date().first_of_month();
        let mut statement = Statement {
            start,
            end: start.checked_add(1.month())?,
            terms: Terms::read(connection, &owner.organisation).await?,
            organisation: BTreeMap::new(),
            connection: BTreeMap::new(),
        };
        let query = sqlx::query_as::<_, (String, String, i64, i64)>(TALLIES)
            .bind(&owner.organisation)
            .bind(statement.month());
        for (whose, meter, used, reserved) in
            query.bind(&owner.connection).fetch_all(connection).await?
        {
            let tallies = if whose.is_empty() {
                &mut statement.organisation
            } else {
                &mut statement.connection
            };
            tallies.insert(
                meter,
                Tally { used: used.unsigned_abs(), reserved: reserved.unsigned_abs() },
            );
        }
        Ok(statement)
    }
}

impl Statement {
    fn month(&self) -> String {
        self.start.strftime("%Y-%m").to_string()
    }

    fn admit(&self, wanted: &[(&str, u64)]) -> Result<()> {
        let mut by_meter: BTreeMap<&str, u64> = BTreeMap::new();
        for (meter, units) in wanted {
            let total = by_meter.entry(meter).or_default();
            *total = total.saturating_add(*units);
        }
        let connection_units = self.connection.values().map(|tally| tally.total()).sum();
        self.terms.admit(&by_meter, &self.organisation, connection_units).map_err(
            |(code, message)| match code {
                RuntimeCode::OperationTooLarge => Error::of(code, message),
                _ => Error::of(code, message).with("resets_at", format!("{}T00:00:00Z", self.end)),
            },
        )
    }
}

async fn hold(
    transaction: &mut Transaction,
    owner: &Owner,
    statement: &Statement,
    (meter, units): (&str, u64),
    until: Option<i64>,
) -> anyhow::Result<Reservation> {
    let (id, month) = (new_id(), statement.month());
    sqlx::query("INSERT INTO reservations VALUES ($1, $2, $3, $4, $5, $6, $7)")
        .bind(&id)
        .bind(&owner.organisation)
        .bind(&month)
        .bind(&owner.connection)
        .bind(meter)
        .bind(signed(units))
        .bind(until)
        .execute(&mut **transaction)
        .await?;
    adjust(transaction, owner, &month, meter, (0, signed(units))).await?;
    Ok(Reservation { id, organisation: owner.organisation.clone(), meter: meter.into(), units })
}

/// Adds to the units used and reserved, in the organisation's row and the connection's.
async fn adjust(
    transaction: &mut Transaction,
    owner: &Owner,
    month: &str,
    meter: &str,
    (used, reserved): (i64, i64),
) -> anyhow::Result<()> {
    const ADD: &str = "INSERT INTO usage VALUES ($1, $2, $3, $4, $5, $6)
        ON CONFLICT (organisation_id, month, connection_id, meter)
        DO UPDATE SET used = usage.used + $5, reserved = usage.reserved + $6";
    for connection in
        [""].into_iter().chain(Some(owner.connection.as_str()).filter(|id| !id.is_empty()))
    {
        let query =
            sqlx::query(ADD).bind(&owner.organisation).bind(month).bind(connection).bind(meter);
        query.bind(used).bind(reserved).execute(&mut **transaction).await?;
    }
    Ok(())
}

pub(crate) fn signed(units: u64) -> i64 {
    i64::try_from(units).unwrap_or(i64::MAX)
}

pub(crate) fn unavailable(error: anyhow::Error) -> Error {
    Error::of(
        RuntimeCode::BillingUnavailable,
        "Usage cannot be recorded just now, so nothing was done.",
    )
    .caused_by(format!("{error:#}"))
}
