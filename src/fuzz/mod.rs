//! What must hold for the parsers written here, whatever their input. `tests/fuzz/run` searches
//! for input that breaks it, and the test below tries a seeded sample.

#![allow(clippy::unwrap_used, reason = "a panic is how a find is reported")]

mod mutation;
mod owners_text;
mod strangers_text;

use std::io::Write;
use std::net::IpAddr;
use std::sync::LazyLock;

use axum::http::{HeaderMap, HeaderValue};

use clock::Time;
use config::Config;
use domain::id::Id;
use domain::keys::Keys;
use domain::line::address::EmailAddress;
use domain::mail::merge;
use domain::products::Product;
use domain::token::{Purpose, Token};
use import::{DateOrder, FileError, Options, parse_date};
use limits::client::Client;

pub type Check = fn(&[u8]);

/// Each has a file of sample inputs in `tests/fuzz/seeds`.
pub const CHECKS: [(&str, Check); 12] = [
    ("addresses", address),
    ("dates", date),
    ("forwarded", forwarded),
    ("imports", import_file),
    ("lists", owners_text::lists),
    ("markdown", owners_text::markdown),
    ("merge", merge_fields),
    ("names", strangers_text::names),
    ("rates", owners_text::rates),
    ("reports", strangers_text::reports),
    ("tickets", strangers_text::ticket),
    ("tokens", token),
];

/// Whatever is accepted can be sent to, and means the same when it is read again.
fn address(input: &[u8]) {
    let Ok(address) = String::from_utf8_lossy(input).parse::<EmailAddress>() else { return };
    let delivered = address.for_delivery();
    assert!(delivered.len() <= 254 && delivered.bytes().all(|byte| byte.is_ascii_graphic()));
    assert!(!address.as_typed().contains(char::is_control));
    delivered.parse::<lettre::Address>().unwrap();
    for spelling in [address.as_typed(), &delivered, &address.key()] {
        let again: EmailAddress = spelling.parse().unwrap();
        assert_eq!((again.key(), again.mailbox()), (address.key(), address.mailbox()));
    }
}

/// Whatever is accepted survives our own export.
fn date(input: &[u8]) {
    for order in [DateOrder::DayFirst, DateOrder::MonthFirst] {
        if let Some(time) = parse_date(&String::from_utf8_lossy(input), order) {
            assert_eq!(parse_date(&time.to_string(), order), Some(time));
        }
    }
}

/// Nothing that a client writes changes who it is taken for.
fn forwarded(input: &[u8]) {
    static CONFIG: LazyLock<Config> = LazyLock::new(|| {
        Config::read(&|name| (name == "TRUSTED_PROXIES").then(|| "10.0.0.0/8".into())).unwrap()
    });
    let proxy = IpAddr::from([10, 0, 0, 1]);
    let visitor = IpAddr::from([203, 0, 113, 9]);
    let identify = |peer, appended: &[u8]| {
        let value = HeaderValue::from_bytes(&[input, appended].concat()).ok()?;
        let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), value)]);
        Some(Client::identify(peer, &headers, &CONFIG.limits, &[]))
    };
    let Some(as_sent) = identify(proxy, b"") else { return };
    assert_eq!(as_sent.address, as_sent.address.to_canonical());
    assert_eq!(identify(visitor, b"").unwrap().address, visitor);
    assert_eq!(identify(proxy, b", 203.0.113.9, 10.0.0.2").unwrap().address, visitor);
}

/// A file is refused with a reason, or else every person planned can be read, and is one person.
fn import_file(input: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let product = Product::new("launch".parse().unwrap());
    let now = Time::from_seconds(1 << 31);
    let plan = match import::understand(file.path(), &product, &Options::default(), now) {
        Ok(plan) => plan,
        Err(error) => return assert!(!matches!(error, FileError::Io(_)), "{error}"),
    };
    let people = plan.spool.read(0, usize::MAX).unwrap();
    assert_eq!(people.len(), plan.people());
    let mut keys = std::collections::HashSet::new();
    for person in people {
        // Of someone who has opted out, only the address is read.
        if !person.answers.is_empty() {
            serde_json::from_str::<serde::de::IgnoredAny>(&person.answers).unwrap();
        }
        // Our own export keeps its times, whatever the clock that wrote them said.
        assert!(person.ours.is_some() || person.joined_at <= Some(now + clock::DAY));
        assert!(person.referrals >= 0);
        if person.ours.is_none() || !person.email.is_empty() {
            assert!(keys.insert(person.email.parse::<EmailAddress>().unwrap().key()));
        }
    }
}

/// Text that passes the check has only known fields, and none is left unfilled.
fn merge_fields(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let filled = merge::fill(&text, |name| {
        if merge::FIELDS.contains(&name) { "value".into() } else { "{{".into() }
    });
    assert_eq!(merge::check(&text, &merge::FIELDS).is_ok(), !filled.contains("{{"));
    assert!(text.contains("{{") || filled == text);
}

/// The input is tried as a token, and as changes to a real one. Only the real one verifies.
fn token(input: &[u8]) {
    let keys = Keys::new("the current key", Some("the previous key"), "the hashing key");
    let verify = |bytes: &[u8], purpose| {
        Token::verify(&String::from_utf8_lossy(bytes), purpose, &keys, Time::LONG_AGO)
    };
    assert_eq!(verify(input, Purpose::Status), None);

    let real = Token::lasting(Purpose::Status, Id::from_bytes([7; 16]), 3);
    let changed = mutation::changed_by(input, real.sign(&keys));
    assert!(verify(&changed, Purpose::Status).is_none_or(|token| token == real));
    assert_eq!(verify(&changed, Purpose::Confirm), None);
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn every_check_holds_for_its_seeds_and_for_splices_of_them() {
        let mut random = StdRng::seed_from_u64(1);
        for (name, check) in CHECKS {
            let path = format!("{}/tests/fuzz/seeds/{name}.txt", env!("CARGO_MANIFEST_DIR"));
            let text = std::fs::read_to_string(path).unwrap();
            let seeds: Vec<_> = text.lines().map(|line| line.replace("\\n", "\n")).collect();
            seeds.iter().for_each(|seed| check(seed.as_bytes()));
            for _ in 0..300 {
                let [front, back] = [(); 2].map(|()| seeds.choose(&mut random).unwrap().as_bytes());
                let front = &front[..random.random_range(0..=front.len())];
                check(&[front, &back[random.random_range(0..=back.len())..]].concat());
            }
        }
    }
}
