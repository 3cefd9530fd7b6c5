//! Counts how often each limit is hit, without a write per refusal.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clock::Time;
use db::Db;
use db::products::tallies;
use domain::boxed;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    NetworkJoins,
    ProxyStock,
    NetworkCodes,
    WriteRequests,
    ReadRequests,
    AddressRequests,
    Captcha,
    CaptchaOutage,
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
        self.tally(limit.into());
    }

    /// Counts an event that is no limit, under a name of its own.
    pub fn tally(&self, name: &'static str) {
        *self.unsaved().entry(name).or_default() += 1;
    }

    /// Totals by name from the day of `start` on, with what this node has yet to save.
    #[boxed]
    pub async fn totals_from(&self, db: &Db, start: Time) -> db::Result<HashMap<String, i64>> {
        let mut totals = tallies::totals_from(&mut *db.read().await?, start).await?;
        for (name, count) in self.unsaved().iter() {
            *totals.entry((*name).to_owned()).or_default() += count;
        }
        Ok(totals)
    }

    /// Adds this node's counts to the shared tallies.
    #[boxed]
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
