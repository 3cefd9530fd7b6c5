//! Whether a name's SPF record lets the providers send (RFC 7208).

use std::collections::VecDeque;

use super::finding::{Finding, Verdict};
use super::resolver::{Dns, Unanswered};

/// Inboxes fail a record that takes more DNS lookups than this.
const MOST_LOOKUPS: usize = 10;

async fn records(dns: &Dns, name: &str) -> Result<Vec<String>, Unanswered> {
    let mut texts = dns.texts(name).await?;
    texts.retain(|text| {
        text.split(' ').next().is_some_and(|version| version.eq_ignore_ascii_case("v=spf1"))
    });
    Ok(texts)
}

/// A record's terms in lower case, without the `+` qualifier, which is the default.
fn terms(record: &str) -> impl Iterator<Item = String> {
    record.split_whitespace().skip(1).map(|term| term.trim_start_matches('+').to_lowercase())
}

fn is_all(term: &str) -> bool {
    term.trim_start_matches(['-', '~', '?']) == "all"
}

/// The records' terms as one record, with these includes added.
fn merged(records: &[String], includes: &[&str]) -> String {
    let mut kept = vec!["v=spf1".to_owned()];
    let mut ending = None;
    for term in records
        .iter()
        .flat_map(|record| terms(record))
        .chain(includes.iter().map(|it| format!("include:{it}")))
    {
        if is_all(&term) || term.starts_with("redirect=") {
            // The first ending is kept, but never a bare `all`, which lets anyone send.
            if ending.is_none() && term != "all" {
                ending = Some(term);
            }
        } else if !kept.contains(&term) {
            kept.push(term);
        }
    }
    format!("{} {}", kept.join(" "), ending.as_deref().unwrap_or("~all"))
}

/// The domains that a record brings in, however deep, and how many lookups it takes.
async fn follow(dns: &Dns, record: &str) -> Result<(Vec<String>, usize), Unanswered> {
    let mut unread = VecDeque::from([record.to_owned()]);
    let mut included = Vec::new();
    let mut lookups = 0;
    while let Some(record) = unread.pop_front() {
        for term in terms(&record).take_while(|term| !is_all(term)) {
            let mechanism = term
                .trim_start_matches(['-', '~', '?'])
                .split([':', '=', '/'])
                .next()
                .unwrap_or_default();
            if ["include", "redirect", "a", "mx", "ptr", "exists"].contains(&mechanism) {
                lookups += 1;
            }
            let target = term.strip_prefix("include:").or(term.strip_prefix("redirect="));
            if let Some(domain) =
                target.filter(|domain| !domain.contains('%') && lookups <= MOST_LOOKUPS)
            {
                unread.extend(records(dns, domain.trim_end_matches('.')).await?);
                included.push(domain.trim_end_matches('.').into());
            }
        }
    }
    Ok((included, lookups))
}

/// `has_own_relay` is true where some provider's needs are not known.
pub async fn examine(
    dns: &Dns,
    name: &str,
    includes: &[&str],
    has_own_relay: bool,
) -> Result<Finding, Unanswered> {
    let found = records(dns, name).await?;
    let mend = |verdict, why: &str, includes| {
        Ok(Finding::new(verdict, why).publish(name, Some(merged(&found, includes))))
    };
    let record = match found.as_slice() {
        [] if !includes.is_empty() => {
            return mend(
                Verdict::Missing,
                "There is no record that lets your provider send.",
                includes,
            );
        }
        [] if has_own_relay => {
            let why = "There is no record. Your provider's help pages give one, such as v=spf1 include:spf.provider.example ~all.";
            return Ok(Finding::new(Verdict::Missing, why).publish(name, None));
        }
        [] => {
            return Ok(Finding::new(
                Verdict::Good,
                "There is no record, and this mail needs none here: your provider has SPF checked under another name.",
            ));
        }
        [record] => record,
        _ => {
            return mend(
                Verdict::Wrong,
                "There are several records, so inboxes accept none. Replace them with this one.",
                includes,
            );
        }
    };
    let (included, lookups) = follow(dns, record).await?;
    let missing: Vec<_> = includes
        .iter()
        .copied()
        .filter(|wanted| !included.iter().any(|domain| domain == wanted))
        .collect();
    if lookups > MOST_LOOKUPS {
        let why = format!(
            "The record takes over {MOST_LOOKUPS} lookups, so inboxes fail it. Take out services that you no longer use: {record}"
        );
        return Ok(Finding::new(Verdict::Wrong, why));
    }
    if terms(record).any(|term| term == "all") {
        let why = "The record lets anyone send as you. Replace it with this one.";
        return mend(Verdict::Wrong, why, &missing);
    }
    if !missing.is_empty() {
        let why = "The record leaves out your provider. Replace it with this one.";
        return mend(Verdict::Wrong, why, &missing);
    }
    let why = if has_own_relay {
        format!("The record is sound. Make sure that it names your provider: {record}")
    } else {
        format!("The record is sound: {record}")
    };
    Ok(Finding::new(Verdict::Good, why))
}
