//! The keys that sign access tokens.

use anyhow::Result;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use jsonwebtoken::{
    Algorithm, EncodingKey,
    jwk::{Jwk, PublicKeyUse},
};

use super::{Store, new_id};
use crate::jwt::PublicKeys;

/// How long a retired key still verifies, and so the longest life of any token.
pub const KEY_RETENTION_SECS: i64 = 30 * 86_400;

pub struct SigningKey {
    pub id: String,
    pub key: EncodingKey,
}

impl Store {
    /// The key that signs now. The first is made on first use.
    pub(crate) async fn signing_key(&self) -> Result<SigningKey> {
        const CURRENT: &str = "SELECT id, encrypted FROM signing_keys WHERE retired_at IS NULL ORDER BY id DESC LIMIT 1";
        match sqlx::query_as::<_, (String, String)>(CURRENT).fetch_optional(&self.pool).await? {
            Some((id, encrypted)) => Ok(SigningKey {
                id,
                key: EncodingKey::from_ec_der(&self.vault.decrypt(&encrypted)?),
            }),
            None => self.rotate_key().await,
        }
    }

    /// Signs with a new key from now on. The others go on verifying.
    pub(crate) async fn rotate_key(&self) -> Result<SigningKey> {
        let der = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)?.to_pkcs8v1()?;
        let (id, key) = (new_id(), EncodingKey::from_ec_der(der.as_ref()));
        let mut jwk = Jwk::from_encoding_key(&key, Algorithm::ES256)?;
        jwk.common.key_id = Some(id.clone());
        jwk.common.public_key_use = Some(PublicKeyUse::Signature);
        let mut transaction = self.pool.begin().await?;
        sqlx::query("UPDATE signing_keys SET retired_at = $1 WHERE retired_at IS NULL")
            .bind(self.now())
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO signing_keys (id, public_jwk, encrypted, created_at) VALUES ($1, $2, $3, $4)")
            .bind(&id)
            .bind(serde_json::to_string(&jwk)?)
            .bind(self.vault.encrypt(der.as_ref())?)
            .bind(self.now())
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(SigningKey { id, key })
    }

    pub(crate) async fn public_keys(&self) -> Result<PublicKeys> {
        let rows: Vec<String> =
            sqlx::query_scalar("SELECT public_jwk FROM signing_keys ORDER BY id DESC")
                .fetch_all(&self.pool)
                .await?;
        Ok(rows.iter().map(|json| serde_json::from_str::<Jwk>(json)).collect::<Result<_, _>>()?)
    }

    /// Each key's id, and when it was made and retired.
    pub(crate) async fn key_history(&self) -> Result<Vec<(String, i64, Option<i64>)>> {
        Ok(sqlx::query_as("SELECT id, created_at, retired_at FROM signing_keys ORDER BY id DESC")
            .fetch_all(&self.pool)
            .await?)
    }

    pub(crate) async fn delete_keys_retired_by(&self, time: i64) -> Result<()> {
        sqlx::query("DELETE FROM signing_keys WHERE retired_at <= $1")
            .bind(time)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
