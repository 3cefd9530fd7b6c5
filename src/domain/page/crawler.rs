//! Programs that fetch pages to index or to preview them.

/// Parts of their `User-Agent`, in lower case. Most call themselves a bot.
const AGENT_PARTS: [&str; 16] = [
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

pub fn is_crawler(user_agent: &str) -> bool {
    // Cubot makes phones.
    let agent = user_agent.to_ascii_lowercase().replace("cubot", "");
    AGENT_PARTS.iter().any(|part| agent.contains(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_are_not_taken_for_crawlers() {
        for agent in [
            "Mozilla/5.0 (compatible; Googlebot/2.1)",
            "Slackbot-LinkExpanding 1.0",
            "WhatsApp/2.23 A",
        ] {
            assert!(is_crawler(agent), "{agent}");
        }
        for agent in [
            "",
            "Mozilla/5.0 (Linux; Android 10; CUBOT X30) Chrome/120.0",
            "Mozilla/5.0 Firefox/140.0",
        ] {
            assert!(!is_crawler(agent), "{agent}");
        }
    }
}
