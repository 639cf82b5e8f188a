//! Tokens from an outside authorization server: JWTs by its keys, and others by introspection.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use jsonwebtoken::{
    AlgorithmFamily, DecodingKey, Validation,
    jwk::{JwkSet, PublicKeyUse},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::sync::Mutex;
use toolcast_runtime::{Caller, Denial, Organisation, PublicUrl};
use url::form_urlencoded::byte_serialize;

use super::{EXPIRED, NOT_OURS, NOT_VALID, RECHECK_SECS, Verified, unavailable};
use crate::{
    cli::{SETTINGS, Usage},
    egress::{Egress, read_json},
    secret,
    store::words,
};

/// When the issuer's keys are fetched again, and how long they serve if it cannot be reached.
const KEYS_FRESH_SECS: i64 = 300;
const KEYS_USABLE_SECS: i64 = 3600;
/// How far ahead of this server's clock the issuer's may be.
const SKEW_SECS: i64 = 30;

/// An authorization server to trust in place of the embedded one.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = SETTINGS)]
pub struct OutsideOptions {
    /// Trust this authorization server in place of the embedded one
    #[arg(long, value_name = "URL")]
    pub issuer: Option<String>,
    /// The audience that its tokens must have [default: the endpoint's URL]
    #[arg(long, value_name = "TEXT", requires = "issuer")]
    pub audience: Option<String>,
    /// This server's client id there, for introspecting opaque tokens
    #[arg(long, value_name = "ID", requires_all = ["issuer", "issuer_client_secret_file"])]
    pub issuer_client_id: Option<String>,
    /// The file that holds that client's secret
    #[arg(long, value_name = "FILE", requires = "issuer_client_id")]
    pub issuer_client_secret_file: Option<PathBuf>,
    /// The claim that names the subject
    #[arg(long, value_name = "NAME", default_value = "sub")]
    pub subject_claim: String,
    /// The claim that holds scopes [default: scope, then scp]
    #[arg(long, value_name = "NAME")]
    pub scope_claim: Option<String>,
    /// The claim that names the client [default: client_id, then azp]
    #[arg(long, value_name = "NAME")]
    pub client_claim: Option<String>,
    /// The claim that names the organisation [default: each subject is its own]
    #[arg(long, value_name = "NAME")]
    pub org_claim: Option<String>,
}

pub struct Outside {
    issuer: String,
    audience: String,
    options: OutsideOptions,
    /// This server's id and secret at the issuer.
    client: Option<(String, String)>,
    egress: Arc<Egress>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    discovered: Option<Arc<Discovered>>,
    tried_at: Option<i64>,
}

struct Discovered {
    keys: JwkSet,
    introspection_endpoint: Option<String>,
    at: i64,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: Option<String>,
    introspection_endpoint: Option<String>,
}

impl Outside {
    /// `None` unless an issuer is set. Nothing is fetched yet, so the server starts while the issuer is down.
    pub fn new(
        options: &OutsideOptions,
        url: &PublicUrl,
        egress: Arc<Egress>,
    ) -> Result<Option<Self>> {
        let Some(issuer) = options.issuer.clone() else { return Ok(None) };
        if !issuer
            .parse::<PublicUrl>()
            .is_ok_and(|url| url.is_loopback() || url.as_str().starts_with("https:"))
        {
            bail!(Usage("--issuer must be an https URL, or a loopback one".into()));
        }
        let read = |path: &PathBuf| {
            std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
        };
        let client_secret = options.issuer_client_secret_file.as_ref().map(read).transpose()?;
        Ok(Some(Self {
            issuer,
            audience: options.audience.clone().unwrap_or_else(|| url.endpoint()),
            client: options
                .issuer_client_id
                .clone()
                .zip(client_secret.map(|secret| secret.trim().into())),
            options: options.clone(),
            egress,
            known: Mutex::default(),
        }))
    }

    pub fn issuer(&self) -> &str {
        &self.issuer
    }

    pub async fn verify(&self, token: &str, now: i64) -> Result<Verified, Denial> {
        let claims: Value = match jsonwebtoken::decode_header(token) {
            Ok(header) => {
                let lacks_key = |known: &Discovered| {
                    header.kid.as_ref().is_some_and(|id| known.keys.find(id).is_none())
                };
                let claims: Value =
                    verify_with(&self.discovered(now, lacks_key).await?.keys, token)
                        .ok_or(NOT_VALID)?;
                Some(claims)
                    .filter(|claims| claims["iss"] == self.issuer && claims["exp"].is_number())
                    .ok_or(NOT_OURS)?
            }
            Err(_) => self.introspect(token, now).await?,
        };
        // A token that is bound to a key is no bearer token, and this server cannot check the binding.
        if !strings(&claims["aud"]).contains(&self.audience) || claims.get("cnf").is_some() {
            return Err(NOT_OURS);
        }
        let time = |name: &str| claims[name].as_f64().map(|seconds| seconds as i64);
        let expires_at = time("exp").unwrap_or(i64::MAX);
        if expires_at <= now {
            return Err(EXPIRED);
        }
        if time("nbf").is_some_and(|start| start > now + SKEW_SECS) {
            return Err(NOT_VALID);
        }
        let actor =
            claims.get("act").map(super::Actor::deserialize).transpose().map_err(|_| NOT_VALID)?;
        let delegation =
            actor.map(|actor| (actor, time("delegated_at").or(time("iat")).unwrap_or(0)));
        Ok(Verified { caller: self.caller(&claims)?, expires_at, delegation })
    }

    fn caller(&self, claims: &Value) -> Result<Caller, Denial> {
        let options = &self.options;
        let claim = |chosen: &Option<String>, usual: [&str; 2]| match chosen {
            Some(name) => strings(find(claims, name)),
            None => usual
                .iter()
                .map(|name| strings(&claims[name]))
                .find(|found| !found.is_empty())
                .unwrap_or_default(),
        };
        let only = |mut values: Vec<String>| values.pop().filter(|_| values.is_empty());
        let client = only(claim(&options.client_claim, ["client_id", "azp"])).unwrap_or_default();
        let subject =
            only(strings(find(claims, &options.subject_claim))).unwrap_or_else(|| client.clone());
        if subject.is_empty() {
            return Err(Denial::invalid("The access token names no subject"));
        }
        let organisation = match &options.org_claim {
            Some(name) => only(strings(find(claims, name)))
                .ok_or(Denial::invalid("The access token must name one organisation"))?,
            None => subject.clone(),
        };
        // RFC 9068 gives a client's own token its id as the subject. The others are common issuers' marks.
        let acts_for_itself =
            subject == client || claims["gty"] == "client-credentials" || claims["idtyp"] == "app";
        Ok(Caller {
            connection: secret::hash(
                &serde_json::json!([self.issuer, subject, organisation, client]).to_string(),
            ),
            is_person: !acts_for_itself,
            organisation: Organisation { id: organisation.clone(), name: organisation },
            scopes: words(&claim(&options.scope_claim, ["scope", "scp"]).join(" ")),
            subject,
            client,
            ..Caller::default()
        })
    }

    async fn introspect(&self, token: &str, now: i64) -> Result<Value, Denial> {
        let (id, secret) = self.client.as_ref().ok_or(NOT_VALID)?;
        let discovered = self.discovered(now, |_| false).await?;
        let ask = async {
            let endpoint = discovered
                .introspection_endpoint
                .as_ref()
                .context("the issuer has no introspection endpoint")?;
            let [id, secret] =
                [id, secret].map(|text| byte_serialize(text.as_bytes()).collect::<String>());
            let request = self.egress.trusted()?.post(endpoint).basic_auth(id, Some(secret));
            read_json::<Value>(
                request.form(&[("token", token), ("token_type_hint", "access_token")]),
            )
            .await
        };
        let (claims, _) = ask.await.map_err(unavailable)?;
        let is_access_token = claims["token_type"]
            .as_str()
            .is_none_or(|kind| !kind.to_lowercase().starts_with("refresh"));
        let is_good = claims["active"] == true
            && is_access_token
            && claims.get("iss").is_none_or(|issuer| *issuer == self.issuer);
        if is_good { Ok(claims) } else { Err(NOT_VALID) }
    }

    /// What is known of the issuer, fetched again if it is old or `is_behind`, but not too often.
    async fn discovered(
        &self,
        now: i64,
        is_behind: impl Fn(&Discovered) -> bool,
    ) -> Result<Arc<Discovered>, Denial> {
        let mut known = self.known.lock().await;
        let is_due = known
            .discovered
            .as_ref()
            .is_none_or(|old| now - old.at >= KEYS_FRESH_SECS || is_behind(old));
        if is_due && known.tried_at.is_none_or(|tried| now - tried >= RECHECK_SECS) {
            let fresh = self.discover(now).await.map_err(unavailable).ok();
            known.tried_at = Some(now);
            known.discovered = fresh.map(Arc::new).or(known.discovered.take());
        }
        known
            .discovered
            .clone()
            .filter(|discovered| now - discovered.at < KEYS_USABLE_SECS)
            .ok_or(Denial::Unavailable)
    }

    async fn discover(&self, now: i64) -> Result<Discovered> {
        let base: PublicUrl = self.issuer.parse().map_err(anyhow::Error::msg)?;
        let (origin, path) = base.as_str().split_at(base.origin().len());
        let places = [
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
            format!("{base}/.well-known/openid-configuration"),
        ];
        let mut found = Err(anyhow!("no place to look"));
        for place in places {
            found = read_json::<Metadata>(self.egress.trusted()?.get(&place))
                .await
                .with_context(|| format!("cannot read {place}"));
            if found.is_ok() {
                break;
            }
        }
        let (metadata, _) = found?;
        if metadata.issuer != self.issuer {
            bail!("the issuer calls itself {}; give exactly that as --issuer", metadata.issuer);
        }
        let keys = match &metadata.jwks_uri {
            Some(uri) => {
                read_json::<Value>(self.egress.trusted()?.get(uri))
                    .await
                    .with_context(|| format!("cannot read {uri}"))?
                    .0
            }
            None => Value::Null,
        };
        // One key of a kind that is not supported must not cost the others.
        let keys = keys["keys"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|key| Deserialize::deserialize(key).ok());
        Ok(Discovered {
            keys: JwkSet { keys: keys.collect() },
            introspection_endpoint: metadata.introspection_endpoint,
            at: now,
        })
    }
}

/// The claims of a JWT that one of `keys` signed with an asymmetric algorithm. The caller judges them.
pub fn verify_with<T: DeserializeOwned>(keys: &JwkSet, token: &str) -> Option<T> {
    let header = jsonwebtoken::decode_header(token).ok()?;
    let mut validation = Validation::new(header.alg);
    (validation.validate_exp, validation.validate_aud) = (false, false);
    validation.required_spec_claims.clear();
    let candidates = keys.keys.iter().filter(|key| {
        let allows_algorithm = key
            .common
            .key_algorithm
            .is_none_or(|named| named.to_string() == format!("{:?}", header.alg));
        let signs = key
            .common
            .public_key_use
            .as_ref()
            .is_none_or(|usage| *usage == PublicKeyUse::Signature);
        allows_algorithm && signs && (header.kid.is_none() || key.common.key_id == header.kid)
    });
    let usable = candidates.filter_map(|key| DecodingKey::from_jwk(key).ok());
    usable
        .filter(|key| key.family() != AlgorithmFamily::Hmac)
        .find_map(|key| Some(jsonwebtoken::decode(token, &key, &validation).ok()?.claims))
}

/// A claim by its whole name, which may be a URL, or else by a dotted path.
fn find<'c>(claims: &'c Value, name: &str) -> &'c Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |value, step| &value[step]))
}

fn strings(claim: &Value) -> Vec<String> {
    match claim {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Number(number) => vec![number.to_string()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
