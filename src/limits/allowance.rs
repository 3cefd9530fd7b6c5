//! "N per sliding window" and "N per day", kept in the database so that they hold across nodes.

use std::time::Duration;

use crate::hits::Limit;
use clock::{DAY, HOUR, Time};
use db::limits::allowances;
use db::{BrokenInvariant, Conn, Tx, lock_name};
use domain::boxed;
use domain::keys::Keys;
use domain::team::api_key::Tier;

/// No window is longer, so older uses can be purged.
pub const LONGEST_WINDOW: Duration = DAY;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Window {
    Sliding(Duration),
    /// From midnight to midnight, UTC.
    Day,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allowance {
    pub name: Limit,
    pub uses: i64,
    pub window: Window,
}

/// This window slides, or a stranger could cause ten mails around midnight.
pub const MAILBOX: Allowance = Allowance::sliding(Limit::Mailbox, 5, DAY);
pub const SIGN_INS_PER_CLIENT: Allowance =
    Allowance::sliding(Limit::SignInsPerClient, 10, Duration::from_secs(15 * 60));
/// This is more than one client can reach, and is not applied to a browser that has signed in
/// before.
pub const SIGN_INS_PER_ACCOUNT: Allowance = Allowance::sliding(Limit::SignInsPerAccount, 50, HOUR);
/// Unknown codes, for each client on our pages and for each mailbox at the gate.
pub const CODE_GUESSES: Allowance =
    Allowance::sliding(Limit::CodeGuesses, 10, Duration::from_secs(15 * 60));
/// Wrong six-digit codes for one address, whether or not it is on a list.
pub const WRONG_CODES: Allowance = Allowance::sliding(Limit::WrongCodes, 10, DAY);
/// Resets are counted for each address that is typed, whether or not it is an admin's.
pub const PASSWORD_RESETS: Allowance = Allowance::sliding(Limit::PasswordResets, 5, DAY);
pub const DATA_REQUESTS: Allowance = Allowance::sliding(Limit::DataRequests, 5, HOUR);
pub const OWNER_MESSAGES: Allowance = Allowance::sliding(Limit::OwnerMessages, 5, HOUR);
pub const TEST_MAILS: Allowance =
    Allowance { name: Limit::TestMails, uses: 50, window: Window::Day };

pub fn api_calls(tier: Tier) -> Allowance {
    Allowance { name: Limit::ApiCalls, uses: tier.calls_a_day(), window: Window::Day }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Usage {
    pub allowed: bool,
    /// Uses in the window, counting this one if it was allowed.
    pub used: i64,
    /// How long until another use would be allowed. Zero while some are left.
    pub next_in: Duration,
}

impl Allowance {
    const fn sliding(name: Limit, uses: i64, length: Duration) -> Self {
        Self { name, uses, window: Window::Sliding(length) }
    }

    pub fn period(self) -> Duration {
        match self.window {
            Window::Sliding(length) => length,
            Window::Day => DAY,
        }
    }

    fn window_start(self, now: Time) -> Time {
        match self.window {
            Window::Sliding(length) => now - length + Duration::from_millis(1),
            Window::Day => now.start_of_day(),
        }
    }

    /// A day's uses all end together, so they share one row however many there are.
    fn filed_under(self, used_at: Time) -> Time {
        if self.window == Window::Day { used_at.start_of_day() } else { used_at }
    }

    #[boxed]
    pub async fn used(
        self,
        conn: &mut Conn,
        keys: &Keys,
        subject: &str,
        now: Time,
    ) -> db::Result<i64> {
        let hash = keys.hash(self.name.into(), subject);
        Ok(allowances::uses_from(conn, &hash, self.window_start(now)).await?.0)
    }

    /// How long until a use would be allowed. Zero while some are left.
    #[boxed]
    pub async fn wait(
        self,
        conn: &mut Conn,
        keys: &Keys,
        subject: &str,
        now: Time,
    ) -> db::Result<Duration> {
        let hash = keys.hash(self.name.into(), subject);
        let (used, first) = allowances::uses_from(conn, &hash, self.window_start(now)).await?;
        Ok(self.next_in(used, first, now))
    }

    fn next_in(self, used: i64, first_use: Option<Time>, now: Time) -> Duration {
        if used < self.uses {
            return Duration::ZERO;
        }
        let renewed_at = match self.window {
            Window::Sliding(length) => first_use.unwrap_or(now) + length,
            Window::Day => now.start_of_day() + DAY,
        };
        renewed_at.since(now)
    }

    /// Takes one use for `subject` if one is left. It is kept only if the transaction commits.
    #[boxed]
    pub async fn take(
        self,
        tx: &mut Tx,
        keys: &Keys,
        subject: &str,
        now: Time,
    ) -> db::Result<Usage> {
        let mut usages = self.take_each(tx, keys, subject, now, 1).await?;
        Ok(usages.pop().ok_or(BrokenInvariant::AllowanceWithoutResult)?)
    }

    /// Like [`Allowance::take`], for each of `count` callers in turn.
    #[boxed]
    pub async fn take_each(
        self,
        tx: &mut Tx,
        keys: &Keys,
        subject: &str,
        now: Time,
        count: i64,
    ) -> db::Result<Vec<Usage>> {
        let hash = keys.hash(self.name.into(), subject);
        lock_name(tx, &hash).await?;
        let (earlier, first) = allowances::uses_from(tx, &hash, self.window_start(now)).await?;
        let taken = count.min(self.uses - earlier).max(0);
        if taken > 0 {
            allowances::add(tx, &hash, self.filed_under(now), taken).await?;
        }
        let usage = |caller: i64| {
            let used = earlier + caller.min(taken);
            Usage { allowed: caller <= taken, used, next_in: self.next_in(used, first, now) }
        };
        Ok((1..=count).map(usage).collect())
    }

    /// Gives back the use that was taken at `taken_at`.
    #[boxed]
    pub async fn give_back(
        self,
        tx: &mut Tx,
        keys: &Keys,
        subject: &str,
        taken_at: Time,
    ) -> db::Result<()> {
        let hash = keys.hash(self.name.into(), subject);
        lock_name(tx, &hash).await?;
        allowances::add(tx, &hash, self.filed_under(taken_at), -1).await
    }
}
