//! Opens pages of the console, and all that they link to.

use std::collections::{BTreeSet, VecDeque};

use url::Url;

use crate::support::*;

pub struct Visit {
    pub url: Url,
    /// The page whose link or frame led here.
    pub linked_from: Option<Url>,
    pub page: Tab,
}

/// Follows each link below `within` whose path, or some part of whose query, is new.
pub async fn crawl(browser: &Browser, starts: &[String], within: &str) -> Vec<Visit> {
    let mut queue = VecDeque::from_iter(starts.iter().map(|start| (browser.url(start), None)));
    let mut seen = BTreeSet::new();
    let mut visits = Vec::new();
    while let Some((url, linked_from)) = queue.pop_front() {
        let page = browser.open(url.as_str()).await;
        for link in [page.reply.attributes("href"), page.reply.attributes("src")].concat() {
            if link.starts_with('#') {
                continue;
            }
            let Ok(link) = page.url.join(&link.replace("&amp;", "&")) else { continue };
            if link.origin() != url.origin() || !link.path().starts_with(within) {
                continue;
            }
            let parts = link.query().unwrap_or_default().split('&').chain([""]);
            let new = parts.filter(|part| seen.insert(format!("{}?{part}", link.path())));
            if new.count() > 0 {
                queue.push_back((link, Some(url.clone())));
            }
        }
        visits.push(Visit { url, linked_from, page });
    }
    visits
}
