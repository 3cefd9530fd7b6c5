//! Whether a joiner's domain takes mail. In any doubt, it does.

use std::num::NonZeroUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hickory_resolver::proto::rr::{RData, RecordType};
use lru::LruCache;

use super::{DEADLINE, Dns, Unanswered};
use crate::clock::{HOUR, MINUTE, Time};

const DOMAINS_KEPT: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
/// After this many failures in a row DNS is left alone for a minute, so that it cannot slow all mail.
const MOST_FAILURES: u32 = 8;

pub struct RecipientDomains(Mutex<Memory>);

struct Memory {
    /// Each with until when it holds.
    verdicts: LruCache<String, (bool, Time)>,
    failures: u32,
    resting_until: Time,
}

impl Default for RecipientDomains {
    fn default() -> Self {
        Self(Mutex::new(Memory {
            verdicts: LruCache::new(DOMAINS_KEPT),
            failures: 0,
            resting_until: Time::LONG_AGO,
        }))
    }
}

impl RecipientDomains {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn takes_mail(&self, dns: &Dns, domain: &str, our_domain: &str, now: Time) -> bool {
        {
            let mut memory = self.memory();
            match memory.verdicts.get(domain).copied() {
                Some((verdict, until)) if now < until => return verdict,
                _ if now < memory.resting_until => return true,
                _ => {}
            }
        }
        // A resolver that does not know our own domain is not one to believe about others.
        let asked = async {
            Ok::<_, Unanswered>(
                has_mail_server(dns, domain).await? || !dns.exists(our_domain).await?,
            )
        };
        let answer = tokio::time::timeout(DEADLINE, asked).await.ok().and_then(Result::ok);
        let mut memory = self.memory();
        memory.failures = if answer.is_some() { 0 } else { memory.failures + 1 };
        if memory.failures >= MOST_FAILURES {
            (memory.failures, memory.resting_until) = (0, now + MINUTE);
        }
        let (verdict, life) =
            (answer.unwrap_or(true), if answer == Some(true) { HOUR } else { 5 * MINUTE });
        memory.verdicts.put(domain.into(), (verdict, now + life));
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
