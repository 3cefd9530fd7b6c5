//! Tells people's browsers from programs, by their `User-Agent`.
//!
//! Programs are too many to list, while browsers all introduce themselves alike. So only the
//! programs that borrow a browser's introduction are named here. No crate is used, since `isbot` is
//! not kept up, and `iscrawl` takes HeadlessChrome for a person.

/// A browser names one of these.
const ENGINES: [&str; 4] = ["gecko", "webkit", "presto", "trident"];

/// Marks of the programs that index or preview pages. Most call themselves a bot.
const CRAWLERS: [&str; 16] = [
    "bot",
    "crawl",
    "spider",
    "slurp",
    "preview",
    "facebookexternalhit",
    "meta-external",
    "whatsapp/",
    "embedly",
    "iframely",
    "mastodon/",
    "cardyb",
    "chrome-lighthouse",
    "googleother",
    "google-inspection",
    "pingdom",
];

/// Marks of monitors and driven browsers. A URL or an address says who runs the program.
const OTHER_PROGRAMS: [&str; 19] = [
    "http",
    "@",
    "headless",
    "phantomjs",
    "playwright",
    "puppeteer",
    "selenium",
    "powershell",
    "monitor",
    "uptime",
    "health",
    "check",
    "synthetic",
    "statuscake",
    "site24x7",
    "gtmetrix",
    "ptst/",
    "fetch",
    "scan",
];

fn lower_case(agent: &str) -> String {
    let agent = agent.to_ascii_lowercase();
    // Cubot makes phones.
    if agent.contains("cubot") { agent.replace("cubot", "") } else { agent }
}

fn has_any(agent: &str, marks: &[&str]) -> bool {
    marks.iter().any(|mark| agent.contains(mark))
}

pub fn is_crawler(agent: &str) -> bool {
    has_any(&lower_case(agent), &CRAWLERS)
}

pub fn is_browser(agent: &str) -> bool {
    let agent = &lower_case(agent);
    (agent.starts_with("mozilla/") || agent.starts_with("opera/"))
        && has_any(agent, &ENGINES)
        && !has_any(agent, &CRAWLERS)
        && !has_any(agent, &OTHER_PROGRAMS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_persons_browser_is_one() {
        for agent in [
            "",
            "curl/8.5.0",
            "kube-probe/1.30",
            "ELB-HealthChecker/2.0",
            "Mozilla/5.0 (compatible; Googlebot/2.1)",
            "Mozilla/5.0 (X11) AppleWebKit/537.36 HeadlessChrome/131.0 Safari/537.36",
            "Mozilla/5.0 (Windows NT 6.2) AppleWebKit/537.4 Chrome/98 Safari/537.4 (StatusCake)",
        ] {
            assert!(!is_browser(agent), "{agent}");
        }
        for agent in [
            "Mozilla/5.0 (Linux; Android 10; CUBOT X30) AppleWebKit/537.36 Chrome/120.0 Mobile",
            "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Mobile/15E148 [FBAN/FBIOS;FBAV/440.0]",
            "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
        ] {
            assert!(is_browser(agent) && !is_crawler(agent), "{agent}");
        }
    }

    #[test]
    fn a_crawler_is_a_program_that_indexes_or_previews() {
        assert!(is_crawler("Slackbot-LinkExpanding 1.0") && is_crawler("WhatsApp/2.23 A"));
        assert!(!is_crawler("curl/8.5.0") && !is_crawler(""));
    }
}
