//! "Did you mean gmail.com?" A hint holds a join back, so it is given only where what was typed is
//! unlikely to be anyone's domain.

use std::sync::LazyLock;

use crate::mail::webmail;

/// Large providers beside those in `webmail`, with spaces between them.
const OTHER_PROVIDERS: &str = "\
    mail.com email.com gmx.com zoho.com comcast.net verizon.net att.net sbcglobal.net \
    btinternet.com virginmedia.com bigpond.com \
    uol.com.br bol.com.br terra.com.br ig.com.br globo.com sapo.pt \
    freenet.de posteo.de arcor.de bluewin.ch ziggo.nl telenet.be \
    free.fr sfr.fr laposte.net neuf.fr virgilio.it alice.it tiscali.it o2.pl \
    rambler.ru ukr.net rediffmail.com \
    docomo.ne.jp ezweb.ne.jp softbank.ne.jp i.softbank.jp au.com \
    sina.com sina.cn sohu.com aliyun.com yeah.net 139.com kakao.com nate.com";

/// Real domains that the rules below would take for slips.
const LOOK_ALIKES: [&str; 8] = [
    "grail.com",
    "gmail.hu",
    "yazoo.com",
    "yahoo.co.il",
    "yahoo.co.kr",
    "yahoo.co.za",
    "yahoo.com.cn",
    "web.dev",
];

/// So many people type these that a name one slip away is nearly always a slip.
const MOST_TYPED: [&str; 3] = ["gmail", "hotmail", "outlook"];

/// Names that resemble other real ones only with another first letter, as `icloud` does `pcloud`.
const DISTINCTIVE: [&str; 16] = [
    "googlemail",
    "yahoo",
    "icloud",
    "protonmail",
    "fastmail",
    "comcast",
    "sbcglobal",
    "btinternet",
    "t-online",
    "wanadoo",
    "laposte",
    "tiscali",
    "seznam",
    "yandex",
    "rediffmail",
    "hanmail",
];

/// Below this length, a name's letters in another order are often somebody else's name.
const SHORTEST_GUESSED_NAME: usize = 5;

/// The providers for which every ending such as `co.jp` or `com.br` is listed.
const LISTED_IN_FULL: [&str; 3] = ["hotmail", "outlook", "yahoo"];

/// Endings that no domain has, with the one that was meant.
const MISTYPED_ENDINGS: [(&str, &str); 13] = [
    (".c", ".com"),
    (".con", ".com"),
    (".cmo", ".com"),
    (".ocm", ".com"),
    (".comm", ".com"),
    (".coom", ".com"),
    (".vom", ".com"),
    (".xom", ".com"),
    (".cpm", ".com"),
    (".nte", ".net"),
    (".ogr", ".org"),
    (".con.br", ".com.br"),
    (".cmo.br", ".com.br"),
];

/// Each provider's domain, as its first label and the rest.
static PROVIDERS: LazyLock<Vec<(&'static str, &'static str)>> = LazyLock::new(|| {
    let domains = webmail::domains().chain(OTHER_PROVIDERS.split(' '));
    domains.filter_map(|domain| domain.split_once('.')).collect()
});

/// The domain that was probably meant, given a lower-case one.
pub fn suggest_domain(domain: &str) -> Option<String> {
    for (mistyped, meant) in MISTYPED_ENDINGS {
        if let Some(start) = domain.strip_suffix(mistyped) {
            let mended = format!("{start}{meant}");
            return Some(provider_meant(&mended).unwrap_or(mended));
        }
    }
    provider_meant(domain)
}

fn provider_meant(domain: &str) -> Option<String> {
    let (name, ending) = domain.split_once('.')?;
    if PROVIDERS.contains(&(name, ending)) || LOOK_ALIKES.contains(&domain) {
        return None;
    }
    // People give Gmail their country's ending, as other providers have one.
    if name == "gmail" && without_country(ending).is_some() {
        return Some("gmail.com".into());
    }
    for &(known_name, known_ending) in PROVIDERS.iter() {
        if (ending == known_ending && is_slip_in_name(name, known_name))
            || (name == known_name && is_slip_in_ending(name, ending, known_ending))
        {
            return Some(format!("{known_name}.{known_ending}"));
        }
    }
    None
}

/// One letter is wrong, missing or added, or two have changed places.
fn is_one_slip(typed: &str, known: &str) -> bool {
    typed.len().abs_diff(known.len()) <= 1 && strsim::osa_distance(typed, known) == 1
}

fn is_slip_in_name(typed: &str, known: &str) -> bool {
    if MOST_TYPED.contains(&known) {
        return is_one_slip(typed, known);
    }
    let starts_alike = typed.bytes().next() == known.bytes().next();
    if !starts_alike || known.len() < SHORTEST_GUESSED_NAME || !is_one_slip(typed, known) {
        return false;
    }
    // Other names are words, and another letter makes another word: `libero`, `libera`.
    DISTINCTIVE.contains(&known) || has_letters_swapped_or_doubled(typed, known)
}

/// Takes two names that are one slip apart.
fn has_letters_swapped_or_doubled(typed: &str, known: &str) -> bool {
    let mut typed = typed.as_bytes().to_vec();
    let mut known = known.as_bytes().to_vec();
    if typed.len() > known.len() {
        typed.dedup();
        known.dedup();
    } else {
        typed.sort_unstable();
        known.sort_unstable();
    }
    typed == known
}

fn is_slip_in_ending(name: &str, typed: &str, known: &str) -> bool {
    if !is_one_slip(typed, known) {
        return false;
    }
    match (without_country(typed), without_country(known)) {
        // Only the country differs, and the same name is often real in both.
        (Some(typed), Some(known)) if typed == known => {
            !typed.is_empty() && LISTED_IN_FULL.contains(&name)
        }
        _ => true,
    }
}

/// For a country's ending, such as `de`, `co.uk` or `com.br`: what stands before the country.
fn without_country(ending: &str) -> Option<&str> {
    let (start, country) = ending.rsplit_once('.').unwrap_or(("", ending));
    (country.len() == 2 && matches!(start, "" | "co" | "com" | "ne")).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_with_a_rule_of_its_own_is_a_provider() {
        for name in MOST_TYPED.iter().chain(&DISTINCTIVE).chain(&LISTED_IN_FULL) {
            assert!(PROVIDERS.iter().any(|(known, _)| known == name), "{name}");
        }
    }
}
