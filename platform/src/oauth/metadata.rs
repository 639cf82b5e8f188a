//! What a client says of itself, when it registers or in its metadata document.

use serde::Deserialize;

use super::{OauthError, redirect};
use crate::{
    jwt::PublicKeys,
    store::{Client, ClientProof},
};

const MAX_REDIRECTS: usize = 20;
const MAX_NAME: usize = 80;

/// Anything else, its `scope` included, is ignored.
#[derive(Deserialize)]
pub struct Metadata {
    pub client_id: Option<String>,
    pub token_endpoint_auth_method: Option<String>,
    jwks: Option<PublicKeys>,
    jwks_uri: Option<String>,
    pub client_name: Option<String>,
    redirect_uris: Option<Vec<String>>,
    grant_types: Option<Vec<String>>,
}

impl Metadata {
    /// The client, proving itself with keys if it says so, and otherwise not at all.
    pub fn into_client(self, id: String) -> Result<Client, OauthError> {
        let invalid = |why: &str| OauthError::new("invalid_client_metadata", why);
        if self
            .grant_types
            .is_some_and(|types| !types.iter().any(|kind| kind == "authorization_code"))
        {
            return Err(invalid(
                "a client that registers itself must use authorization_code; ask the operator for any other",
            ));
        }
        let redirect_uris = self.redirect_uris.unwrap_or_default();
        if !(1..=MAX_REDIRECTS).contains(&redirect_uris.len()) {
            return Err(OauthError::new(
                "invalid_redirect_uri",
                format!("give 1 to {MAX_REDIRECTS} redirect_uris"),
            ));
        }
        redirect_uris
            .iter()
            .try_for_each(|uri| redirect::check(uri))
            .map_err(|why| OauthError::new("invalid_redirect_uri", why))?;
        let proof = match (self.token_endpoint_auth_method.as_deref(), self.jwks, self.jwks_uri) {
            (Some("private_key_jwt"), Some(keys), None) if !keys.is_empty() => {
                ClientProof::Keys(keys)
            }
            (Some("private_key_jwt"), None, Some(uri)) if uri.starts_with("https://") => {
                ClientProof::KeysAt(uri)
            }
            (Some("private_key_jwt"), ..) => {
                return Err(invalid(
                    "private_key_jwt needs either jwks with a public key, or an https jwks_uri",
                ));
            }
            (None | Some("none" | "client_secret_basic" | "client_secret_post"), ..) => {
                ClientProof::None
            }
            _ => return Err(invalid("this token_endpoint_auth_method is not supported")),
        };
        let name = plain_name(&self.client_name.unwrap_or_default());
        Ok(Client { id, name, redirect_uris, proof, is_operators: false, service: None })
    }

    pub fn wants_secret(&self) -> bool {
        self.token_endpoint_auth_method
            .as_ref()
            .is_some_and(|method| method.starts_with("client_secret"))
    }
}

/// The name goes on the consent page and in terminals, so it loses what could disguise other text.
fn plain_name(given: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let name: String = given.trim().chars().filter(|c| !is_hidden(*c)).take(MAX_NAME).collect();
    if name.trim().is_empty() { "An unnamed client".into() } else { name }
}
