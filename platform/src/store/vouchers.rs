//! The codes and refresh tokens that stand for a grant.

use anyhow::Result;

use super::{Grant, Store};
use crate::secret;

/// What an authorization code is bound to.
pub struct PkceCode {
    pub redirect_uri: String,
    pub challenge: String,
}

/// An authorization code or a refresh token that has not expired.
pub struct Voucher {
    pub grant: Grant,
    /// Present for a code.
    pub code: Option<PkceCode>,
}

impl Store {
    /// The secret of a new code, or refresh token if `code` is `None`. Its grant lives as long.
    pub(crate) async fn add_voucher(
        &self,
        grant: &Grant,
        code: Option<PkceCode>,
        life_secs: i64,
    ) -> Result<String> {
        let (secret, now) = (secret::random(), self.now());
        let (redirect_uri, challenge) =
            code.map(|code| (code.redirect_uri, code.challenge)).unzip();
        let mut transaction = self.pool.begin().await?;
        let extend = sqlx::query("UPDATE grants SET used_at = $2, expires_at = $3 WHERE id = $1");
        extend.bind(&grant.id).bind(now).bind(now + life_secs).execute(&mut *transaction).await?;
        sqlx::query("INSERT INTO vouchers (hash, grant_id, redirect_uri, code_challenge, expires_at) VALUES ($1, $2, $3, $4, $5)")
            .bind(secret::hash(&secret))
            .bind(&grant.id)
            .bind(redirect_uri)
            .bind(challenge)
            .bind(now + life_secs)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(secret)
    }

    pub(crate) async fn voucher(&self, secret: &str) -> Result<Option<Voucher>> {
        const FIND: &str = "SELECT grant_id, redirect_uri, code_challenge FROM vouchers WHERE hash = $1 AND expires_at > $2";
        let query = sqlx::query_as::<_, (String, Option<String>, Option<String>)>(FIND)
            .bind(secret::hash(secret))
            .bind(self.now());
        let Some((grant, redirect_uri, challenge)) = query.fetch_optional(&self.pool).await? else {
            return Ok(None);
        };
        let code = redirect_uri
            .zip(challenge)
            .map(|(redirect_uri, challenge)| PkceCode { redirect_uri, challenge });
        Ok(self.grant(&grant).await?.map(|grant| Voucher { grant, code }))
    }

    /// Spends a voucher. `false` if it was first spent `grace_secs` ago or more; with no grace, at all.
    pub(crate) async fn spend_voucher(
        &self,
        secret: &str,
        grace_secs: Option<i64>,
    ) -> Result<bool> {
        const SPEND: &str = "UPDATE vouchers SET spent_at = COALESCE(spent_at, $2) WHERE hash = $1 AND (spent_at IS NULL OR spent_at > $3)";
        let forgiven_after = grace_secs.map_or(i64::MAX, |grace| self.now() - grace);
        let query =
            sqlx::query(SPEND).bind(secret::hash(secret)).bind(self.now()).bind(forgiven_after);
        Ok(query.execute(&self.pool).await?.rows_affected() == 1)
    }
}
