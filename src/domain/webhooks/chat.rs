//! The chat services whose incoming webhooks get readable messages in place of events.

use url::Url;

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Chat {
    Slack,
    Discord,
}

impl Chat {
    pub fn at(url: &Url) -> Option<Self> {
        let host = url.domain()?;
        match host.trim_start_matches("canary.").trim_start_matches("ptb.") {
            "hooks.slack.com" | "hooks.slack-gov.com" => Some(Self::Slack),
            "discord.com" | "discordapp.com" => Some(Self::Discord),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Slack => "Slack",
            Self::Discord => "Discord",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chat_is_known_by_its_exact_host() {
        let at = |host| Chat::at(&format!("https://{host}/x").parse().unwrap());
        assert_eq!(at("HOOKS.slack.com"), Some(Chat::Slack));
        assert_eq!(at("canary.discord.com"), Some(Chat::Discord));
        assert_eq!(at("hooks.slack.com.example.com"), None);
        assert_eq!(at("discord.com@example.com"), None);
    }
}
