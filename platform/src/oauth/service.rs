//! The grants of the operator's own services: client credentials, and token exchange.

use toolcast_runtime::Denial;

use super::{Authority, OauthError, Params, token::Issued};
use crate::{
    access::EXCHANGED_SECS,
    store::{Client, NewGrant, Service, SubjectKind},
};

pub const EXCHANGE: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN_TYPE: &str = "urn:ietf:params:oauth:token-type:access_token";
const JWT_TYPE: &str = "urn:ietf:params:oauth:token-type:jwt";

impl Authority {
    pub(super) async fn client_credentials(
        &self,
        client: &Client,
        params: &Params,
    ) -> Result<Issued, OauthError> {
        let service = service_of(client)?;
        self.check_resource(params)?;
        let mut first = self.issuer.deployment().first_scopes();
        first.retain(|scope| service.scopes.contains(scope));
        let scopes = params.scopes_within(&service.scopes)?.unwrap_or(first);
        if scopes.is_empty() {
            let why = format!("send scope, with some of: {}", service.scopes.join(" "));
            return Err(OauthError::new("invalid_scope", why));
        }
        let new = NewGrant {
            kind: SubjectKind::Client,
            subject: &client.id,
            organisation_id: &service.organisation_id,
            client_id: &client.id,
            client_name: &client.name,
            scopes: &scopes,
            life_secs: self.access_token_secs,
        };
        let grant = self.store.add_grant(new).await?;
        self.issue(&grant, scopes).await
    }

    /// RFC 8693: the client acts for the subject of a token of this server's, with no more than both may do.
    pub(super) async fn exchange(
        &self,
        client: &Client,
        params: &Params,
    ) -> Result<Issued, OauthError> {
        let service = service_of(client)?;
        let types = [
            Some(params.required("subject_token_type")?),
            params.optional("requested_token_type")?,
        ];
        if types.into_iter().flatten().any(|kind| kind != ACCESS_TOKEN_TYPE && kind != JWT_TYPE)
            || params.optional("actor_token")?.is_some()
        {
            return Err(OauthError::request(
                "only access tokens are exchanged, and the client itself is the actor",
            ));
        }
        let audience = self.exchange_target(service, params)?;
        let denied = |denial| match denial {
            Denial::Unauthorized(_, why) | Denial::Forbidden(_, why) => {
                OauthError::request(format!("subject_token: {why}"))
            }
            Denial::Unavailable => OauthError::unavailable(),
        };
        let (subject, old) =
            self.issuer.verify(params.required("subject_token")?).await.map_err(denied)?;
        let mut caller = subject.caller;
        if caller.organisation.id != service.organisation_id {
            return Err(OauthError::request("subject_token belongs to another organisation"));
        }
        caller.scopes.retain(|scope| service.scopes.contains(scope));
        caller.scopes = params.scopes_within(&caller.scopes)?.unwrap_or(caller.scopes);
        if caller.scopes.is_empty() {
            return Err(OauthError::new(
                "invalid_scope",
                "the client and subject_token share no scope",
            ));
        }
        caller.client = client.id.clone();

        let expires_in = EXCHANGED_SECS.min(subject.expires_at - self.store.now());
        let mut claims = self.issuer.claims(&caller, expires_in);
        claims.delegate(client.id.clone(), &audience, subject.delegation);
        claims.grant = old.grant.filter(|_| self.is_this_server(&audience));
        self.access.limits.check(claims.delegation().as_ref(), self.store.now()).map_err(denied)?;
        let access_token = self.issuer.sign(&claims).await?;
        Ok(Issued {
            access_token,
            scope: claims.scope,
            expires_in,
            issued_token_type: Some(ACCESS_TOKEN_TYPE),
            ..Issued::default()
        })
    }

    fn exchange_target(&self, service: &Service, params: &Params) -> Result<String, OauthError> {
        let mut targets: Vec<&str> = params.all("resource").chain(params.all("audience")).collect();
        targets.dedup();
        match targets[..] {
            _ if targets.iter().all(|target| self.is_this_server(target)) => {
                Ok(self.issuer.url.endpoint())
            }
            [target] if service.audiences.iter().any(|allowed| allowed == target) => {
                Ok(target.into())
            }
            _ => Err(OauthError::new(
                "invalid_target",
                "name this server, or one audience that the operator gave this client",
            )),
        }
    }
}

fn service_of(client: &Client) -> Result<&Service, OauthError> {
    let refusal = || {
        OauthError::new(
            "unauthorized_client",
            "only a confidential client that the operator made may use this grant",
        )
    };
    client.service.as_ref().ok_or_else(refusal)
}
