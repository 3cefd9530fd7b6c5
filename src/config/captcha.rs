//! Which captcha guards the forms and calls that cause mail.

use url::Url;

use crate::source::{ConfigError, Source};
use crate::{BaseUrl, web_url};

/// What differs between the hosted captchas.
pub struct CaptchaProvider {
    pub name: &'static str,
    pub script_url: &'static str,
    /// The class of the element that the provider's script turns into a widget.
    pub widget_class: &'static str,
    /// The form field that the widget fills.
    pub field: &'static str,
    /// What a content security policy must allow for the widget.
    pub origins: &'static str,
    /// Whether verifying takes the site key too.
    pub checks_site_key: bool,
    verify_url: &'static str,
}

const TURNSTILE: CaptchaProvider = CaptchaProvider {
    name: "Turnstile",
    script_url: "https://challenges.cloudflare.com/turnstile/v0/api.js",
    widget_class: "cf-turnstile",
    field: "cf-turnstile-response",
    origins: "https://challenges.cloudflare.com",
    checks_site_key: false,
    verify_url: "https://challenges.cloudflare.com/turnstile/v0/siteverify",
};

const HCAPTCHA: CaptchaProvider = CaptchaProvider {
    name: "hCaptcha",
    script_url: "https://js.hcaptcha.com/1/api.js",
    widget_class: "h-captcha",
    field: "h-captcha-response",
    origins: "https://hcaptcha.com https://*.hcaptcha.com",
    checks_site_key: true,
    verify_url: "https://api.hcaptcha.com/siteverify",
};

#[derive(Clone)]
pub enum CaptchaConfig {
    None,
    Builtin {
        /// The most keys that a browser has to derive; on average it is half.
        difficulty: u32,
    },
    Hosted {
        provider: &'static CaptchaProvider,
        site_key: String,
        secret: String,
        verify_url: String,
    },
}

impl CaptchaConfig {
    pub(super) fn read(source: &Source, base_url: &BaseUrl) -> Result<Self, ConfigError> {
        let default = if base_url.is_public() { "builtin" } else { "none" };
        let choices = ["builtin", "turnstile", "hcaptcha", "none"];
        let provider = match source.choice("CAPTCHA", &choices)?.unwrap_or(default) {
            "turnstile" => &TURNSTILE,
            "hcaptcha" => &HCAPTCHA,
            "builtin" => {
                let difficulty = source.number("CAPTCHA_DIFFICULTY", 1..=100_000, 1500)? as u32;
                return Ok(Self::Builtin { difficulty });
            }
            _ => return Ok(Self::None),
        };
        let key = |name| {
            let expected = "set to the key from the captcha provider's dashboard";
            source.text(name).ok_or_else(|| ConfigError::new(name, expected))
        };
        let expected = format!("a URL such as {}", provider.verify_url);
        let verify_url: Option<Url> = source.parse("CAPTCHA_VERIFY_URL", &expected, web_url)?;
        Ok(Self::Hosted {
            provider,
            site_key: key("CAPTCHA_SITE_KEY")?,
            secret: key("CAPTCHA_SECRET")?,
            verify_url: verify_url.map_or_else(|| provider.verify_url.into(), String::from),
        })
    }
}
