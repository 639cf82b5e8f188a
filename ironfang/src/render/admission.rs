//! Turns orders into jobs, all or none, in the transaction that reserves their usage.

use ironfang_generated::{errors::ErrorCode, types::Delivery};
use toolcast_platform::{Transaction, jobs::NewJob, usage::Owner};
use toolcast_runtime::{Call, Error, Result, Uuid};

use super::{
    Render, cache,
    delivery::Plan,
    output::Output,
    work::Work,
    worker::{Details, Job},
};

const MAX_UNFINISHED: u64 = 1000;

/// Work that has been checked, and is ready to become a job.
pub struct Order {
    work: Work,
    pub details: Details,
    cached: Option<Output>,
}

impl Render {
    /// A connection's order, which the cache may already answer.
    pub(super) async fn order(
        &self,
        call: &Call,
        work: Work,
        external_id: Option<String>,
        delivery: Option<Delivery>,
    ) -> Result<Order> {
        let (store, organisation) = (&self.platform.store, &call.caller().organisation.id);
        let mut order = self.plain_order(call.request_id(), work)?;
        if let Some(delivery) = delivery {
            order.details.plan = Plan::new(store, call, delivery, external_id.as_deref()).await?;
        }
        order.details.external_id = external_id;
        if let Some(key) = cache::key(&order.work)? {
            order.cached = cache::get(store, organisation, &key).await.map_err(Error::internal)?;
            order.details.is_cached = order.cached.is_some();
            // A hit is not put back, or repeats would keep an old output alive.
            order.details.cache_key = order.cached.is_none().then_some(key);
        }
        Ok(order)
    }

    /// An order with no cache and no delivery.
    pub(super) fn plain_order(&self, request_id: Uuid, work: Work) -> Result<Order> {
        self.queue.worker().engines.check(&work)?;
        let details = Details {
            request_id,
            kind: work.kind(),
            meter: work.cost().0.into(),
            is_cached: false,
            cache_key: None,
            may_be_inline: work.may_be_inline(),
            external_id: None,
            batch_external_id: None,
            plan: Plan::default(),
        };
        Ok(Order { work, details, cached: None })
    }

    pub(super) async fn admit_one(&self, owner: &Owner, order: Order) -> Result<Job> {
        let job = self.admit(owner, None, vec![order]).await?.pop();
        job.ok_or_else(|| Error::internal("an order made no job"))
    }

    pub(super) async fn admit(
        &self,
        owner: &Owner,
        batch: Option<Uuid>,
        orders: Vec<Order>,
    ) -> Result<Vec<Job>> {
        let ledger = &self.platform.ledger;
        let fresh = orders.iter().filter(|order| order.cached.is_none()).map(|order| &order.work);
        let costs: Vec<_> = fresh.clone().map(Work::cost).collect();
        let urls: Vec<_> = fresh.filter_map(Work::url).collect();

        let mut transaction = ledger.begin(owner).await?;
        let mut reservations = Vec::new().into_iter();
        if !costs.is_empty() {
            reservations = ledger.reserve(&mut transaction, owner, &costs).await?.into_iter();
            self.check_room(&mut transaction, owner, costs.len() as u64).await?;
            // Last, so that a call which is refused for another reason takes no turn from a host.
            self.host_limit.admit(&urls, self.platform.store.time())?;
        }
        let mut jobs = Vec::with_capacity(orders.len());
        for Order { work, details, cached } in orders {
            let new = NewJob { owner: owner.clone(), group: batch, details, reservation: None };
            let job = match cached {
                Some(output) => self.queue.submit_done(&mut transaction, new, output).await,
                None => {
                    let new = NewJob { reservation: reservations.next(), ..new };
                    self.queue.submit(&mut transaction, new, &work).await
                }
            };
            jobs.push(job.map_err(Error::internal)?);
        }
        ledger.commit(transaction).await?;
        Ok(jobs)
    }

    async fn check_room(
        &self,
        transaction: &mut Transaction,
        owner: &Owner,
        more: u64,
    ) -> Result<()> {
        let unfinished = self.queue.unfinished(transaction, &owner.organisation).await;
        match unfinished.map_err(Error::internal)? {
            unfinished if unfinished + more > MAX_UNFINISHED => Err(ErrorCode::QueueFull.error(format!(
                "The organisation has {unfinished} unfinished jobs, and may have {MAX_UNFINISHED}."
            ))),
            _ => Ok(()),
        }
    }
}
