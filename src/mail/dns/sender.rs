//! Whether a sender's domain has the SPF, DKIM and DMARC records that inboxes ask for.

use futures_util::future::{join_all, try_join_all};

use super::finding::{Finding, Verdict};
use super::resolver::{Dns, Unanswered};
use super::spf;
use config::{MailProvider, Preset};
use domain::boxed;

/// Checks a domain's records for the providers that send from it. `selector` is one more place to
/// look for a DKIM key.
#[boxed]
pub async fn examine(
    dns: &Dns,
    domain: &str,
    providers: &[&MailProvider],
    selector: Option<&str>,
) -> Vec<Finding> {
    let titled = |subject: String, found: Result<Finding, Unanswered>| {
        let unanswered =
            |error| Finding::new(Verdict::Unknown, format!("{error}. Try again in a moment."));
        Finding { subject, ..found.unwrap_or_else(unanswered) }
    };
    // Providers that share a name share its one record.
    let mut wanted = vec![(domain.to_owned(), Vec::new())];
    for (include, prefix) in providers.iter().filter_map(|provider| provider.preset.facts().spf) {
        match wanted.iter_mut().find(|(name, _)| *name == format!("{prefix}{domain}")) {
            Some((_, includes)) if includes.contains(&include) => {}
            Some((_, includes)) => includes.push(include),
            None => wanted.push((format!("{prefix}{domain}"), vec![include])),
        }
    }
    let has_own_relay =
        providers.is_empty() || providers.iter().any(|it| it.preset == Preset::Smtp);
    let spf = wanted.iter().map(async |(name, includes)| {
        titled(format!("SPF of {name}"), spf::examine(dns, name, includes, has_own_relay).await)
    });

    let mut signers: Vec<_> =
        providers.iter().map(|it| (it.name.as_str(), it.preset.facts().dkim_selectors)).collect();
    if signers.is_empty() {
        signers.push(("your provider", &[]));
    }
    let dkim = signers.iter().map(async |(name, usual)| {
        let selectors: Vec<_> = selector.into_iter().chain(usual.iter().copied()).collect();
        titled(format!("DKIM of {domain}, for {name}"), dkim(dns, domain, name, &selectors).await)
    });
    let (spf, dkim, dmarc) = tokio::join!(join_all(spf), join_all(dkim), dmarc(dns, domain));
    spf.into_iter().chain(dkim).chain([titled(format!("DMARC of {domain}"), dmarc)]).collect()
}

/// The value of a tag in a list such as `v=DKIM1; p=…`.
fn tag<'a>(record: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = record.split(';').filter_map(|pair| pair.split_once('='));
    pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
}

async fn dkim(
    dns: &Dns,
    domain: &str,
    provider: &str,
    selectors: &[&str],
) -> Result<Finding, Unanswered> {
    let names: Vec<_> =
        selectors.iter().map(|selector| format!("{selector}._domainkey.{domain}")).collect();
    let Some(likeliest) = names.first() else {
        let ask = format!(
            "Each account with {provider} has its own selector. It is the part before “._domainkey” in the record that they gave you. Enter it, and check again."
        );
        return Ok(Finding::new(Verdict::Unknown, ask));
    };
    let found = try_join_all(names.iter().map(|name| dns.texts(name))).await?;
    let with = |fits: fn(&str) -> bool| {
        names
            .iter()
            .zip(&found)
            .find(|(_, texts)| texts.iter().any(|text| fits(text)))
            .map(|(name, _)| name)
    };
    let copy =
        format!("Copy the record from your domain's page at {provider}, which may be a CNAME.");
    Ok(match (with(|text| tag(text, "p").is_some_and(|key| !key.is_empty())), with(|_| true)) {
        (Some(name), _) => Finding::new(Verdict::Good, format!("There is a key at {name}.")),
        (None, Some(name)) => {
            Finding::new(Verdict::Wrong, format!("The record holds no key. {copy}"))
                .publish(name, None)
        }
        (None, None) => Finding::new(
            Verdict::Missing,
            format!("No key was found for the selector {}. {copy}", selectors.join(" or ")),
        )
        .publish(likeliest, None),
    })
}

async fn dmarc(dns: &Dns, domain: &str) -> Result<Finding, Unanswered> {
    let starter = || Some("v=DMARC1; p=none".to_owned());
    // A domain with no record of its own comes under its parent's.
    let parents = domain
        .match_indices('.')
        .map(|(at, _)| &domain[at + 1..])
        .filter(|parent| parent.contains('.'));
    let names: Vec<_> = [domain]
        .into_iter()
        .chain(parents.take(4))
        .map(|domain| format!("_dmarc.{domain}"))
        .collect();
    for (name, mut records) in
        names.iter().zip(try_join_all(names.iter().map(|name| dns.texts(name))).await?)
    {
        records.retain(|record| record.to_lowercase().contains("dmarc1"));
        let wrong = |why: &str, value| Ok(Finding::new(Verdict::Wrong, why).publish(name, value));
        return match records.as_slice() {
            [] => continue,
            [record]
                if record.split(';').next().and_then(|first| tag(first, "v")) != Some("DMARC1") =>
            {
                wrong(
                    "The record must begin with v=DMARC1, in capitals and without quotes.",
                    starter(),
                )
            }
            [record] => match tag(record, "p").map(str::to_lowercase).as_deref() {
                Some(policy @ ("none" | "quarantine" | "reject")) => {
                    Ok(Finding::new(Verdict::Good, format!("{name} has the policy “{policy}”.")))
                }
                _ => wrong("The record needs a policy: none, quarantine or reject.", starter()),
            },
            [first, ..] => wrong(
                "There are several records, so inboxes ignore them all. Keep one.",
                Some(first.clone()),
            ),
        };
    }
    let why = "Gmail, Yahoo and Outlook ask for this record from those who send much mail. This one changes nothing about how your mail is treated.";
    Ok(Finding::new(Verdict::Missing, why).publish(&format!("_dmarc.{domain}"), starter()))
}
