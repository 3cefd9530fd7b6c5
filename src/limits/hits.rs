//! Counts how often each limit is hit, without a write per refusal.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::clock::Time;
use crate::db::{self, Db, tallies};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    WriteRequests,
    ReadRequests,
    AddressRequests,
    Captcha,
    Honeypot,
    BlockedDomain,
    Cooldown,
    Mailbox,
    SignInsPerClient,
    SignInsPerAccount,
    PasswordResets,
    CodeGuesses,
    WrongCodes,
    DataRequests,
    OwnerMessages,
    TestMails,
    ApiCalls,
    SendBudget,
    WriteQueue,
}

#[derive(Default)]
pub struct Hits(Mutex<BTreeMap<&'static str, i64>>);

impl Hits {
    fn unsaved(&self) -> MutexGuard<'_, BTreeMap<&'static str, i64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self, limit: Limit) {
        *self.unsaved().entry(limit.into()).or_default() += 1;
    }

    /// Adds this node's counts to the shared tallies.
    pub async fn save(&self, db: &Db, now: Time) -> db::Result<()> {
        if self.unsaved().is_empty() {
            return Ok(());
        }
        let mut tx = db.write().await?;
        let counts = std::mem::take(&mut *self.unsaved());
        tallies::add(&mut tx, &counts, now).await?;
        tx.commit().await
    }
}
