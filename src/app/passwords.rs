//! Hashing passwords with Argon2id, one at a time, since each takes 19 MiB and a core.

use std::ops::RangeInclusive;
use std::sync::Arc;

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use tokio::sync::Mutex;

use super::{Error, Result};
use crate::i18n::Phrase;

pub const LENGTHS: RangeInclusive<usize> = 10..=1000;

#[derive(Default)]
pub struct Passwords {
    turn: Arc<Mutex<()>>,
}

impl Passwords {
    pub async fn hash(&self, password: &str) -> Result<String> {
        if !LENGTHS.contains(&password.chars().count()) {
            let rule = format!("Use {} to {} characters.", LENGTHS.start(), LENGTHS.end());
            return Err(Error::invalid("password", Phrase::english(rule)));
        }
        let password = password.to_owned();
        let hashed =
            self.in_turn(move || Argon2::default().hash_password(password.as_bytes())).await?;
        hashed
            .map(|hash| hash.to_string())
            .map_err(|error| Error::fault(anyhow::anyhow!("{error}")))
    }

    /// Takes as long without a hash, so that its speed does not tell who is an admin.
    pub async fn verify(&self, password: &str, hash: Option<&str>) -> Result<bool> {
        let password = password.to_owned();
        let hash = hash.and_then(|hash| PasswordHash::new(hash).ok());
        self.in_turn(move || match hash {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
                false
            }
        })
        .await
    }

    async fn in_turn<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        // The turn goes with the job, which runs on even if the request is dropped.
        let turn = self.turn.clone().lock_owned().await;
        let done = tokio::task::spawn_blocking(move || (job(), turn).0);
        done.await.map_err(Error::fault)
    }
}
