//! "Did you mean gmail.com?"

/// Providers whose name one slip of the finger rarely turns into someone else's domain.
const OFTEN_MISTYPED: [&str; 15] = [
    "gmail.com",
    "googlemail.com",
    "yahoo.com",
    "hotmail.com",
    "outlook.com",
    "icloud.com",
    "protonmail.com",
    "comcast.net",
    "hotmail.co.uk",
    "yahoo.co.uk",
    "hotmail.fr",
    "orange.fr",
    "t-online.de",
    "fastmail.com",
    "proton.me",
];

/// Real providers that are one slip away from one of those.
const LOOK_ALIKES: [&str; 4] = ["mail.com", "email.com", "ymail.com", "cloud.com"];

/// Endings that no domain has, with the one that was meant.
const MISTYPED_ENDINGS: [(&str, &str); 7] = [
    ("con", "com"),
    ("cmo", "com"),
    ("ocm", "com"),
    ("comm", "com"),
    ("vom", "com"),
    ("nte", "net"),
    ("ogr", "org"),
];

/// The domain that was probably meant, given a lower-case one.
pub fn suggest_domain(domain: &str) -> Option<String> {
    if OFTEN_MISTYPED.contains(&domain) || LOOK_ALIKES.contains(&domain) {
        return None;
    }
    let near = |known: &&str| strsim::osa_distance(domain, known) == 1;
    OFTEN_MISTYPED.into_iter().find(near).map(String::from).or_else(|| {
        let (name, ending) = domain.rsplit_once('.')?;
        let (_, meant) = MISTYPED_ENDINGS.iter().find(|(typo, _)| *typo == ending)?;
        Some(format!("{name}.{meant}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_are_caught_and_real_domains_left_alone() {
        for typo in ["gmial.com", "gmai.com", "gmail.con", "gmail.co", "gnail.com"] {
            assert_eq!(suggest_domain(typo).as_deref(), Some("gmail.com"), "{typo}");
        }
        assert_eq!(suggest_domain("example.con").as_deref(), Some("example.com"));
        for real in ["gmail.com", "mail.com", "ymail.com", "hotmail.de", "yahoo.ca", "example.co"] {
            assert_eq!(suggest_domain(real), None, "{real}");
        }
    }
}
