//! Checks whether a joiner's domain takes mail. Where DNS leaves any doubt, the answer is yes.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hickory_resolver::proto::rr::{RData, RecordType};

use super::resolver::{DEADLINE, Dns, Unanswered};
use cache::{Cache, Lookup};
use clock::{HOUR, MINUTE, Time};
use domain::boxed;

const DOMAINS_KEPT: u32 = 10_000;
/// After this many failures in a row DNS is left alone for a minute, so that it cannot slow all mail.
const MOST_FAILURES: u32 = 8;

pub struct RecipientDomains {
    verdicts: Cache<bool>,
    failures: Mutex<Failures>,
}

#[derive(Default)]
struct Failures {
    in_a_row: u32,
    paused_until: Time,
}

impl Default for RecipientDomains {
    fn default() -> Self {
        Self { verdicts: Cache::new(DOMAINS_KEPT), failures: Mutex::default() }
    }
}

impl RecipientDomains {
    fn failures(&self) -> MutexGuard<'_, Failures> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[boxed]
    pub async fn takes_mail(&self, dns: &Dns, domain: &str, our_domain: &str, now: Time) -> bool {
        if now < self.failures().paused_until {
            return self.verdicts.get(domain, now).unwrap_or(true);
        }
        let _loading = match self.verdicts.look_up(domain, now).await {
            Lookup::Hit(verdict) => return verdict,
            Lookup::Miss(loading) => loading,
        };
        // A resolver that cannot find our own domain is not believed when it finds no mail server.
        let asked = async {
            Ok::<_, Unanswered>(
                has_mail_server(dns, domain).await? || !dns.exists(our_domain).await?,
            )
        };
        let answer = tokio::time::timeout(DEADLINE, asked).await.ok().and_then(Result::ok);
        let verdict = answer.unwrap_or(true);
        let life = if answer == Some(true) { HOUR } else { 5 * MINUTE };
        self.verdicts.insert(domain, verdict, now, life);

        let mut failures = self.failures();
        failures.in_a_row = if answer.is_some() { 0 } else { failures.in_a_row + 1 };
        if failures.in_a_row >= MOST_FAILURES {
            *failures = Failures { in_a_row: 0, paused_until: now + MINUTE };
        }
        verdict
    }
}

/// With no MX record, mail goes to the domain's own address (RFC 5321). An MX of "." refuses all (RFC 7505).
async fn has_mail_server(dns: &Dns, domain: &str) -> Result<bool, Unanswered> {
    let Some(exchanges) = dns.records(domain, RecordType::MX).await? else { return Ok(false) };
    if !exchanges.is_empty() {
        return Ok(exchanges
            .iter()
            .any(|record| !matches!(record, RData::MX(mx) if mx.exchange.is_root())));
    }
    let (v4, v6) = tokio::try_join!(
        dns.records(domain, RecordType::A),
        dns.records(domain, RecordType::AAAA)
    )?;
    Ok([v4, v6].iter().flatten().any(|addresses| !addresses.is_empty()))
}
