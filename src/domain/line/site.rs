//! One name for a site that sends visitors from several hosts and apps.
//!
//! Stored labels and counts have these names, so a new rule needs a migration that merges them, as
//! `0036_breakdowns.sql` does.

/// What sites put before their name for the web, for phones and for outgoing links.
const PREFIXES: [&str; 8] = ["www.", "m.", "mobile.", "l.", "lm.", "web.", "old.", "out."];

/// What comes before a country's two letters in an ending such as `co.uk` or `com.br`.
const SECOND_LEVELS: [&str; 9] = ["ac", "co", "com", "edu", "gov", "ne", "net", "or", "org"];

/// Link shorteners, former names and the package names of Android apps, each with its site.
const ALIASES: [(&str, &str); 30] = [
    ("fb.com", "facebook.com"),
    ("fb.me", "facebook.com"),
    ("mbasic.facebook.com", "facebook.com"),
    ("touch.facebook.com", "facebook.com"),
    ("com.facebook.katana", "facebook.com"),
    ("com.facebook.lite", "facebook.com"),
    ("com.facebook.orca", "messenger.com"),
    ("com.instagram.android", "instagram.com"),
    ("threads.net", "threads.com"),
    ("com.instagram.barcelona", "threads.com"),
    ("t.co", "x.com"),
    ("twitter.com", "x.com"),
    ("com.twitter.android", "x.com"),
    ("lnkd.in", "linkedin.com"),
    ("com.linkedin.android", "linkedin.com"),
    ("com.reddit.frontpage", "reddit.com"),
    ("youtu.be", "youtube.com"),
    ("com.google.android.youtube", "youtube.com"),
    ("com.google.android.googlequicksearchbox", "google.com"),
    ("com.google.android.gm", "mail.google.com"),
    ("go.bsky.app", "bsky.app"),
    ("xyz.blueskyweb.app", "bsky.app"),
    ("t.me", "telegram.org"),
    ("org.telegram.messenger", "telegram.org"),
    ("com.whatsapp", "whatsapp.com"),
    ("com.slack", "slack.com"),
    ("com.discord", "discord.com"),
    ("com.pinterest", "pinterest.com"),
    ("com.zhiliaoapp.musically", "tiktok.com"),
    ("com.github.android", "github.com"),
];

/// Takes a source in lower case. One that is no host, such as `newsletter`, stays as it is, and so
/// does a name that this has given.
pub fn merged(source: &str) -> &str {
    let mut site = source;
    while let Some(rest) = PREFIXES.iter().find_map(|prefix| site.strip_prefix(prefix))
        && !is_only_an_ending(rest)
    {
        site = rest;
    }
    if is_google_search(site) {
        return "google.com";
    }
    ALIASES.iter().find(|(alias, _)| *alias == site).map_or(site, |(_, name)| name)
}

/// Like `dev` or `com.br`, since `web.dev` and `web.com.br` are whole names.
fn is_only_an_ending(rest: &str) -> bool {
    rest.split_once('.').is_none_or(|(level, country)| {
        SECOND_LEVELS.contains(&level) && country.chars().count() == 2
    })
}

/// Like `google.de`, `google.co.uk` or `google.com.br`.
fn is_google_search(site: &str) -> bool {
    let country = |start| site.strip_prefix(start).is_some_and(|rest| rest.chars().count() == 2);
    ["google.", "google.co.", "google.com."].into_iter().any(country)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_has_one_name() {
        for (source, site) in [
            ("lm.facebook.com", "facebook.com"),
            ("com.facebook.katana", "facebook.com"),
            ("mobile.twitter.com", "x.com"),
            ("www.google.co.uk", "google.com"),
            ("www.example.org", "example.org"),
            ("www.m.example.com", "example.com"),
            ("www.web.com.br", "web.com.br"),
            ("m.mobile.co.uk", "mobile.co.uk"),
        ] {
            assert_eq!([merged(source), merged(site)], [site, site]);
        }
        for source in ["newsletter", "web.dev", "news.ycombinator.com", "google.example.org"] {
            assert_eq!(merged(source), source);
        }
    }
}
