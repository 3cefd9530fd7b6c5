//! A server with our product and another, and how to tell that the other has leaked or changed.

use std::collections::BTreeSet;

use domain::team::role::Role;

use super::sample::Sample;
use super::{OURS, THEIRS};
use crate::support::*;
use crate::team::client;

pub struct World {
    pub app: TestApp,
    pub owner: Browser,
    pub ours: Sample,
    pub theirs: Sample,
}

impl World {
    pub async fn new() -> Self {
        let app = TestApp::with(&[("WAITLIST_PRODUCTS", "ours,hyrule")]).await;
        let owner = app.owner().await;
        let ours = Sample::new(&app, &owner, &OURS).await;
        let theirs = Sample::new(&app, &owner, &THEIRS).await;
        Self { app, owner, ours, theirs }
    }

    pub async fn member(&self, role: Role) -> Browser {
        let email = format!("{role}@example.com");
        client(&self.app, &self.owner, &email, &role.to_string(), &[OURS.slug]).await
    }

    /// Every row that is the other product's, holds its words, or belongs to the whole server.
    pub async fn not_ours(&self) -> BTreeSet<String> {
        const SHARED: [&str; 7] = [
            "admin_products",
            "admins",
            "api_keys",
            "blocked_domains",
            "suppressions",
            "throwaway_domains",
            "webhook_endpoints",
        ];
        let mut rows = BTreeSet::new();
        for table in self.app.tables().await {
            for row in self.app.rows_of(&table).await {
                let is_theirs =
                    row.split('\t').any(|it| it == THEIRS.slug || self.theirs.has_id(it));
                if is_theirs || leak(&row, "hyrule").is_some() || SHARED.contains(&table.as_str()) {
                    rows.insert(format!("{table}: {row}"));
                }
            }
        }
        rows
    }

    /// Fails if anything but our product has changed.
    pub async fn assert_untouched(&self, before: &BTreeSet<String>, by: &str) {
        let now = self.not_ours().await;
        let changed = Vec::from_iter(now.symmetric_difference(before));
        assert!(changed.is_empty(), "{by} changed {changed:#?}");
    }
}

/// The other product's marker that `text` holds. One that was `sent` may be said back.
pub fn leak(text: &str, sent: &str) -> Option<&'static str> {
    let text = text.to_lowercase();
    let markers = [THEIRS.slug, THEIRS.words, THEIRS.people].into_iter();
    markers.filter(|marker| !sent.contains(marker)).find(|marker| text.contains(marker))
}
