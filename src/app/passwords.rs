//! Hashing passwords with Argon2id, which is heavy work.

use std::ops::RangeInclusive;

use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};
use argon2::{Argon2, Params};

use crate::{App, Error, Result};
use domain::boxed;
use i18n::Phrase;

pub const LENGTHS: RangeInclusive<usize> = 10..=1000;
/// A hash takes 19 MiB, so the queue runs one at a time, and guessers cannot take more than one
/// core.
const HASH_BYTES: usize = Params::DEFAULT_M_COST as usize * 1024;

impl App {
    #[boxed]
    pub async fn hash_password(&self, password: &str) -> Result<String> {
        if !LENGTHS.contains(&password.chars().count()) {
            let rule = format!("Use {} to {} characters.", LENGTHS.start(), LENGTHS.end());
            return Err(Error::invalid("password", Phrase::english(rule)));
        }
        let password = password.to_owned();
        let hash = move || Argon2::default().hash_password(password.as_bytes());
        let hashed = self.heavy_work.run(HASH_BYTES, hash).await?;
        hashed
            .map(|hash| hash.to_string())
            .map_err(|error| Error::fault(anyhow::anyhow!("{error}")))
    }

    /// Checks a password. It takes as long without a hash as with one, so that its speed does not
    /// tell who is an admin.
    #[boxed]
    pub async fn verify_password(&self, password: &str, hash: Option<&str>) -> Result<bool> {
        let password = password.to_owned();
        let hash = hash.and_then(|hash| PasswordHash::new(hash).ok());
        let verify = move || match hash {
            Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
            None => {
                std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).is_ok());
                false
            }
        };
        self.heavy_work.run(HASH_BYTES, verify).await
    }
}
