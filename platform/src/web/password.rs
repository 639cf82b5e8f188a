//! Hashing and checking passwords.

use anyhow::{Result, anyhow};
use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use tokio::sync::Semaphore;

/// Each hash takes 19 MiB and a core, so only this many are worked out at once.
static TURNS: Semaphore = Semaphore::const_new(2);

pub async fn hash(password: &str) -> Result<String> {
    let hashed = in_turn(password, |password| Argon2::default().hash_password(password)).await?;
    Ok(hashed.map_err(|error| anyhow!("cannot hash a password: {error}"))?.to_string())
}

/// With no stored hash this takes just as long, so that the time does not tell who has an account.
pub async fn check(password: &str, stored: Option<&str>) -> Result<bool> {
    let Some(stored) = stored.and_then(|stored| PasswordHash::new(stored).ok()) else {
        return hash(password).await.map(|_| false);
    };
    in_turn(password, move |password| Argon2::default().verify_password(password, &stored).is_ok())
        .await
}

/// The thread keeps the turn, since it carries on when a visitor hangs up.
async fn in_turn<T: Send + 'static>(
    password: &str,
    work: impl FnOnce(&[u8]) -> T + Send + 'static,
) -> Result<T> {
    let (password, turn) = (password.to_owned(), TURNS.acquire().await?);
    let working = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        work(password.as_bytes())
    });
    Ok(working.await?)
}
