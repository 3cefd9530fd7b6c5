//! The console's menus: groups of pages, and the pages of the group that is open.

use crate::Console;

/// Each group's name, and its pages by route and name. A group's link leads to its first page.
type Menu = [(&'static str, &'static [(&'static str, &'static str)])];

const CONSOLE: &Menu = &[
    ("Products", &[("", "Products")]),
    (
        "Mail",
        &[
            ("/mail", "Sending"),
            ("/outbox", "Outbox"),
            ("/mail-reports", "Bounces"),
            ("/mail-domain", "Your domain"),
            ("/suppressions", "Suppressions"),
            ("/throwaway-domains", "Throwaway domains"),
            ("/visitor-sign-in", "Confirming without mail"),
            ("/rate-limits", "Rate limits"),
        ],
    ),
    (
        "Developers",
        &[("/webhooks", "Webhooks"), ("/api-keys", "API keys"), ("/jobs", "Background jobs")],
    ),
    (
        "Team",
        &[
            ("/team", "Admins"),
            ("/team-sign-in", "Single sign-on"),
            ("/backups", "Backups"),
            ("/audit", "Audit log"),
            ("/time-zone", "Time zone"),
        ],
    ),
    ("Account", &[("/account", "Account")]),
];

const PRODUCT: &Menu = &[
    ("Dashboard", &[("", "Dashboard")]),
    (
        "Page",
        &[
            ("/page", "Design"),
            ("/pictures", "Pictures"),
            ("/page-options", "Options"),
            ("/share", "Link to share"),
            ("/embed", "On your site"),
        ],
    ),
    (
        "Entries",
        &[
            ("/entries", "All entries"),
            ("/review", "Review"),
            ("/import", "Import"),
            ("/export", "Export"),
        ],
    ),
    ("Invites", &[("/invites", "Waves"), ("/codes", "Shared codes"), ("/passes", "Guest passes")]),
    (
        "Referrals",
        &[("/referrals", "To review"), ("/rewards", "Rewards"), ("/contests", "Contests")],
    ),
    ("Broadcasts", &[("/broadcasts", "Broadcasts"), ("/sequence", "Sequence")]),
    (
        "Settings",
        &[
            ("/settings", "General"),
            ("/address", "Name and address"),
            ("/questions", "Questions"),
            ("/mails", "Mails"),
        ],
    ),
];

pub struct Link {
    pub route: &'static str,
    pub name: &'static str,
    current: bool,
}

impl Link {
    pub fn aria_current(&self) -> &'static str {
        if self.current { "page" } else { "false" }
    }
}

#[derive(Default)]
pub struct Navigation {
    pub groups: Vec<Link>,
    /// The pages of the open group. The list is empty if that group has only one.
    pub pages: Vec<Link>,
}

impl Navigation {
    /// A page stays current on the routes that begin with its own.
    fn at(menu: &Menu, here: &str) -> Self {
        let routes = menu.iter().flat_map(|(_, pages)| *pages).map(|(route, _)| *route);
        let open = routes.filter(|route| here.starts_with(route)).max_by_key(|route| route.len());
        let mut navigation = Self::default();
        for &(name, pages) in menu {
            let link = |&(route, name)| Link { route, name, current: Some(route) == open };
            let pages: Vec<_> = pages.iter().map(link).collect();
            let current = pages.iter().any(|page| page.current);
            if let Some(first) = pages.first() {
                navigation.groups.push(Link { route: first.route, name, current });
            }
            if current && pages.len() > 1 {
                navigation.pages = pages;
            }
        }
        navigation
    }
}

impl Console {
    pub fn navigation(&self) -> Navigation {
        Navigation::at(CONSOLE, self.route_below("/admin"))
    }

    pub fn product_navigation(&self) -> Navigation {
        Navigation::at(PRODUCT, self.route_below("/admin/products/{slug}"))
    }

    fn route_below(&self, parent: &str) -> &str {
        self.route_pattern().strip_prefix(parent).unwrap_or_default()
    }
}
