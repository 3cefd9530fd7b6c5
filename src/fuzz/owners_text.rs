//! Checks for what an owner types or pastes.

use std::time::Duration;

use config::Rate;
use domain::campaigns::sequence;
use domain::limits::domain_list;
use domain::markdown::{self, Document};
use domain::referrals::coupons;

/// What is read from a list of domains or of coupons reads the same once it is clean.
pub fn lists(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Ok(domains) = domain_list::parse(&text, 1000) {
        assert_eq!(domain_list::parse(&domains.join("\n"), 1000).unwrap(), domains);
    }
    for code in coupons::parse_coupons(&text).unwrap_or_default() {
        assert!(!code.is_empty() && !code.contains(|c: char| c.is_control() || c == ' '));
    }
}

/// It gives only our own tags, and only links that run nothing.
pub fn markdown(input: &[u8]) {
    const TAGS: &str = "a blockquote br code del em h1 h2 h3 h4 h5 h6 hr img li ol p pre strong \
                        table tbody td th thead tr ul";
    const SCHEMES: [&str; 5] = ["http", "https", "mailto", "sms", "tel"];
    let text = String::from_utf8_lossy(input);
    for rest in markdown::to_html(&text, &Default::default()).split('<').skip(1) {
        let tag = rest.split_once('>').unwrap().0.trim_start_matches('/');
        let name = tag.split(' ').next().unwrap();
        assert!(TAGS.split(' ').any(|known| known == name), "{tag}");
        let parts = Vec::from_iter(tag.split('"'));
        for pair in parts.chunks_exact(2) {
            let attribute = pair[0].rsplit(' ').next().unwrap().trim_end_matches('=');
            match attribute {
                "href" | "src" => {
                    let url = url::Url::parse(&pair[1].replace("&amp;", "&"));
                    // Escaping can spoil an odd address, which then leads nowhere.
                    assert!(url.is_err() || SCHEMES.contains(&url.unwrap().scheme()), "{tag}");
                }
                "align" | "alt" | "class" | "loading" | "start" | "title" => {}
                _ => unreachable!("{tag}"),
            }
        }
    }
    Document::read(&text).to_text();
    assert!(markdown::summary(&text).chars().count() <= 201);
}

/// A rate, a quota or a delay is shown in a way that means the same when it is saved again.
pub fn rates(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    for rate in Rate::parse_quotas(&text).into_iter().flatten().chain(Rate::parse(&text)) {
        assert_eq!(Rate::parse(&rate.to_string()), Some(rate));
    }
    if let Ok(millis) = sequence::parse_delay(&text) {
        let (number, unit) = sequence::split_delay(Duration::from_millis(millis as u64));
        assert_eq!(sequence::parse_delay(&format!("{number}{unit}")).unwrap(), millis);
    }
}
