//! Whether a name's SPF record lets the providers send (RFC 7208).

use std::collections::VecDeque;

use super::{Dns, Finding, Unanswered, Verdict};

/// Inboxes fail a record that takes more.
const MOST_LOOKUPS: usize = 10;

async fn records(dns: &Dns, name: &str) -> Result<Vec<String>, Unanswered> {
    let mut texts = dns.texts(name).await?;
    texts.retain(|text| {
        text.split(' ').next().is_some_and(|version| version.eq_ignore_ascii_case("v=spf1"))
    });
    Ok(texts)
}

/// In lower case, without the `+` that means nothing.
fn terms(record: &str) -> impl Iterator<Item = String> {
    record.split_whitespace().skip(1).map(|term| term.trim_start_matches('+').to_lowercase())
}

fn is_all(term: &str) -> bool {
    term.trim_start_matches(['-', '~', '?']) == "all"
}

/// The records' terms as one record, with these includes added.
fn merged(records: &[String], includes: &[&str]) -> String {
    let (mut kept, mut ending) = (vec!["v=spf1".to_owned()], None);
    for term in records
        .iter()
        .flat_map(|record| terms(record))
        .chain(includes.iter().map(|it| format!("include:{it}")))
    {
        match is_all(&term) || term.starts_with("redirect=") {
            true => ending = ending.or(Some(term).filter(|term| term != "all")),
            false if kept.contains(&term) => {}
            false => kept.push(term),
        }
    }
    format!("{} {}", kept.join(" "), ending.as_deref().unwrap_or("~all"))
}

/// The domains that a record brings in, however deep, and how many lookups it takes.
async fn follow(dns: &Dns, record: &str) -> Result<(Vec<String>, usize), Unanswered> {
    let (mut unread, mut included, mut lookups) =
        (VecDeque::from([record.to_owned()]), Vec::new(), 0);
    while let Some(record) = unread.pop_front() {
        for term in terms(&record).take_while(|term| !is_all(term)) {
            let mechanism = term
                .trim_start_matches(['-', '~', '?'])
                .split([':', '=', '/'])
                .next()
                .unwrap_or_default();
            lookups += usize::from(
                ["include", "redirect", "a", "mx", "ptr", "exists"].contains(&mechanism),
            );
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
    match () {
        _ if lookups > MOST_LOOKUPS => Ok(Finding::new(
            Verdict::Wrong,
            format!(
                "The record takes over {MOST_LOOKUPS} lookups, so inboxes fail it. Take out services that you no longer use: {record}"
            ),
        )),
        _ if terms(record).any(|term| term == "all") => mend(
            Verdict::Wrong,
            "The record lets anyone send as you. Replace it with this one.",
            &missing,
        ),
        _ if !missing.is_empty() => mend(
            Verdict::Wrong,
            "The record leaves out your provider. Replace it with this one.",
            &missing,
        ),
        _ if has_own_relay => Ok(Finding::new(
            Verdict::Good,
            format!("The record is sound. Make sure that it names your provider: {record}"),
        )),
        _ => Ok(Finding::new(Verdict::Good, format!("The record is sound: {record}"))),
    }
}
