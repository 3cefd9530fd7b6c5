//! The console's one map: each item of the sidebar, its tabs, and the pages below those.

use domain::team::role::Role::{self, Reports, Viewer};

/// An item of the sidebar. Its link leads to its first place.
pub struct Section {
    pub name: &'static str,
    pub icon: icondata_core::Icon,
    pub places: &'static [Place],
}

/// A page that the navigation links to. A section with several shows them as tabs.
pub struct Place {
    pub name: &'static str,
    /// The route below a product, or below `/admin` in a section of the server.
    pub route: &'static str,
    /// Other routes that belong here. So does any route that begins with one of the place's own.
    pub also: &'static [&'static str],
    pub role: Role,
    /// A feature that has a tab only once the product uses it.
    pub once_used: Option<Feature>,
}

#[derive(Clone, Copy)]
pub enum Feature {
    Review,
    Contests,
    Passes,
}

const fn place(name: &'static str, route: &'static str, also: &'static [&'static str]) -> Place {
    Place { name, route, also, role: Viewer, once_used: None }
}

impl Place {
    const fn open_to(self, role: Role) -> Self {
        Self { role, ..self }
    }

    const fn once_used(self, feature: Feature) -> Self {
        Self { once_used: Some(feature), ..self }
    }
}

pub static PRODUCT: &[Section] = &[
    Section {
        name: "Overview",
        icon: icondata_bs::BsGraphUp,
        places: &[place("Overview", "", &[]).open_to(Reports)],
    },
    Section {
        name: "People",
        icon: icondata_bs::BsPeople,
        places: &[place("People", "/entries", &["/review", "/import", "/export", "/filters"])],
    },
    Section {
        name: "Page",
        icon: icondata_bs::BsWindow,
        places: &[
            place("Design", "/page", &["/pictures"]),
            place("Form", "/questions", &[]),
            place("Share", "/share", &[]),
        ],
    },
    Section {
        name: "Emails",
        icon: icondata_bs::BsEnvelope,
        places: &[place("Emails", "/emails", &["/broadcasts", "/sequence", "/mails"])],
    },
    Section {
        name: "Referrals",
        icon: icondata_bs::BsGift,
        places: &[
            place("Rewards", "/rewards", &[]),
            place("Review", "/referrals", &[]).once_used(Feature::Review),
            place("Contests", "/contests", &[]).once_used(Feature::Contests),
        ],
    },
    Section {
        name: "Invites",
        icon: icondata_bs::BsDoorOpen,
        places: &[
            place("Waves", "/invites", &[]),
            place("Shared codes", "/codes", &[]),
            place("Guest passes", "/passes", &[]).once_used(Feature::Passes),
        ],
    },
    Section {
        name: "Settings",
        icon: icondata_bs::BsSliders,
        places: &[place("Settings", "/settings", &[])],
    },
];

/// The sections for a member who sees the whole server.
pub static SERVER: &[Section] = &[
    Section {
        name: "Email delivery",
        icon: icondata_bs::BsSend,
        places: &[
            place("Providers", "/mail", &["/mail-reports", "/mail-domain", "/bulk-mail"]),
            place("Outbox", "/outbox", &[]),
            place("Suppressions", "/suppressions", &["/blocked-domains"]),
        ],
    },
    Section {
        name: "Team",
        icon: icondata_bs::BsPersonBadge,
        places: &[place("Members", "/team", &["/team-sign-in"]), place("Audit log", "/audit", &[])],
    },
    Section {
        name: "Developers",
        icon: icondata_bs::BsCodeSlash,
        places: &[place("API keys", "/api-keys", &[]), place("Webhooks", "/webhooks", &[])],
    },
    Section {
        name: "System",
        icon: icondata_bs::BsHddStack,
        places: &[place(
            "System",
            "/system",
            &[
                "/backups",
                "/jobs",
                "/time-zone",
                "/rate-limits",
                "/throwaway-domains",
                "/visitor-sign-in",
            ],
        )],
    },
];

/// The sections that every member has.
pub static PERSONAL: &[Section] = &[
    Section {
        name: "Notifications",
        icon: icondata_bs::BsBell,
        places: &[place("Notifications", "/notifications", &[]).open_to(Reports)],
    },
    Section {
        name: "Account",
        icon: icondata_bs::BsPersonCircle,
        places: &[place("Account", "/account", &[]).open_to(Reports)],
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_navigation_has_at_most_24_places() {
        let sections = PRODUCT.iter().chain(SERVER).chain(PERSONAL);
        let places: usize = sections.map(|section| section.places.len()).sum();
        // The list of all products is in the switcher.
        assert!(places < 24, "{places} and the list of products");
    }
}
