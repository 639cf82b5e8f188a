//! From a bearer token to a caller.

mod delegation;
mod issuer;
mod outside;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use toolcast_runtime::{Authenticator, BoxFuture, Caller, Denial};

pub use delegation::{Actor, Delegation, DelegationLimits};
pub use issuer::{EXCHANGED_SECS, Issuer};
pub use outside::{Outside, OutsideOptions};

use crate::{
    cache::{self, Cache},
    policy::Disabled,
};

/// How long a checked token is believed. Every revocation takes effect within this.
const RECHECK_SECS: i64 = 5;
const CACHED_TOKENS: usize = 20_000;
const EXPIRED: Denial = Denial::invalid("The access token has expired");
const NOT_VALID: Denial = Denial::invalid("The access token is not valid");
const NOT_OURS: Denial = Denial::invalid("The access token is for another server");

/// A token that has passed every check of its issuer's.
pub struct Verified {
    pub caller: Caller,
    pub expires_at: i64,
    pub delegation: Option<Delegation>,
}

/// What a caller carries for [`Access::exchange`].
struct Proof {
    delegation: Option<Delegation>,
    /// Each audience's token, and the time until which it is used. A long call outlives one.
    exchanged: Mutex<HashMap<String, (String, i64)>>,
}

pub struct Access {
    issuer: Issuer,
    outside: Option<Outside>,
    pub limits: DelegationLimits,
    disabled: Disabled,
    /// Each recently checked token's caller, and the time until which that stands.
    recent: Cache<(Arc<Caller>, i64)>,
}

impl Access {
    pub fn new(
        issuer: Issuer,
        outside: Option<Outside>,
        limits: DelegationLimits,
        disabled: Disabled,
    ) -> Self {
        Self { issuer, outside, limits, disabled, recent: cache::new(CACHED_TOKENS) }
    }

    /// Makes a revocation that this process has just stored take effect at once.
    pub fn forget(&self) {
        self.recent.clear();
    }

    async fn check(&self, token: &str, now: i64) -> Result<Arc<Caller>, Denial> {
        let Verified { mut caller, expires_at, delegation } = match &self.outside {
            Some(outside) => outside.verify(token, now).await?,
            None => self.issuer.verify(token).await?.0,
        };
        self.limits.check(delegation.as_ref(), now)?;
        // No call runs on an older check than this one, so the kill switch needs no timer of its own.
        self.disabled
            .store(Arc::new(self.issuer.store.disabled_tools().await.map_err(unavailable)?));
        caller.proof = Some(Arc::new(Proof { delegation, exchanged: Mutex::default() }));
        let caller = Arc::new(caller);
        self.recent.insert(token.into(), (caller.clone(), expires_at.min(now + RECHECK_SECS)));
        Ok(caller)
    }
}

impl Authenticator for Access {
    fn authenticate<'a>(&'a self, token: &'a str) -> BoxFuture<'a, Result<Arc<Caller>, Denial>> {
        let now = self.issuer.store.now();
        match self.recent.get(token).filter(|(_, until)| now < *until) {
            Some((caller, _)) => Box::pin(std::future::ready(Ok(caller))),
            None => Box::pin(self.check(token, now)),
        }
    }

    fn exchange<'a>(
        &'a self,
        caller: &'a Caller,
        audience: &'a str,
    ) -> BoxFuture<'a, toolcast_runtime::Result<String>> {
        Box::pin(async move {
            let proof = caller.proof.as_deref().and_then(|proof| proof.downcast_ref::<Proof>());
            let proof = proof.ok_or_else(|| {
                toolcast_runtime::Error::internal("the caller came from another authenticator")
            })?;
            let exchanged = || proof.exchanged.lock().unwrap_or_else(PoisonError::into_inner);
            let now = self.issuer.store.now();
            if let Some((token, _)) = exchanged().get(audience).filter(|(_, until)| now < *until) {
                return Ok(token.clone());
            }
            let mut claims = self.issuer.claims(caller, EXCHANGED_SECS);
            claims.delegate(self.issuer.url.endpoint(), audience, proof.delegation.clone());
            let token =
                self.issuer.sign(&claims).await.map_err(toolcast_runtime::Error::internal)?;
            exchanged().insert(audience.into(), (token.clone(), now + RECHECK_SECS));
            Ok(token)
        })
    }

    fn issuer(&self) -> &str {
        self.outside.as_ref().map_or(self.issuer.url.as_str(), Outside::issuer)
    }
}

/// A check that cannot be made fails closed.
fn unavailable(error: anyhow::Error) -> Denial {
    tracing::error!(cause = format!("{error:#}"), "cannot check a token");
    Denial::Unavailable
}
