//! Checks a captcha's token with whichever captcha is set.

use std::net::IpAddr;
use std::time::Duration;

use serde::Deserialize;

use crate::proof_of_work;
pub use crate::proof_of_work::{LIFETIME, Solved, challenge};
use clock::{MINUTE, Throttle, Time};
use config::CaptchaConfig;
use domain::boxed;
use domain::keys::Keys;

const VERIFY_DEADLINE: Duration = Duration::from_secs(5);
/// hCaptcha's tokens are the longest, at a few kilobytes.
const MAX_TOKEN_BYTES: usize = 16 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CaptchaFailure {
    Missing,
    /// Wrong, expired or used before.
    Wrong,
    /// The provider gave no usable answer.
    Unverifiable,
}

#[derive(Deserialize)]
struct ProviderAnswer {
    success: bool,
    #[serde(default, rename = "error-codes")]
    error_codes: Vec<String>,
}

pub struct Captcha {
    config: CaptchaConfig,
    http: reqwest::Client,
    warnings: Throttle,
}

impl Captcha {
    pub fn new(config: CaptchaConfig, http: reqwest::Client) -> Self {
        Self { config, http, warnings: Throttle::new(MINUTE) }
    }

    /// A provider remembers its used tokens. For the built-in captcha, the caller must spend the
    /// solution that this returns.
    #[boxed]
    pub async fn verify(
        &self,
        token: &str,
        client: IpAddr,
        keys: &Keys,
        now: Time,
    ) -> Result<Option<Solved>, CaptchaFailure> {
        match &self.config {
            CaptchaConfig::None => Ok(None),
            _ if token.is_empty() => Err(CaptchaFailure::Missing),
            _ if token.len() > MAX_TOKEN_BYTES => Err(CaptchaFailure::Wrong),
            CaptchaConfig::Builtin { .. } => {
                proof_of_work::verify(token, keys, now).map(Some).ok_or(CaptchaFailure::Wrong)
            }
            CaptchaConfig::Hosted { site_key, secret, verify_url, provider } => {
                let client = client.to_string();
                let mut form =
                    vec![("secret", &**secret), ("response", token), ("remoteip", &client)];
                if provider.checks_site_key {
                    form.push(("sitekey", site_key));
                }
                // The future is boxed, or every join would set aside room for it.
                Box::pin(self.ask_provider(verify_url, &form, now)).await.map(|()| None)
            }
        }
    }

    async fn ask_provider(
        &self,
        url: &str,
        form: &[(&str, &str)],
        now: Time,
    ) -> Result<(), CaptchaFailure> {
        let request = self.http.post(url).form(form).timeout(VERIFY_DEADLINE);
        let answer = async { request.send().await?.json::<ProviderAnswer>().await };
        let cause = match answer.await {
            Ok(ProviderAnswer { success: true, .. }) => return Ok(()),
            Ok(ProviderAnswer { error_codes, .. }) => {
                let has = |part: &str| error_codes.iter().find(|code| code.contains(part));
                match (has("secret"), has("internal-error").or(has("bad-request"))) {
                    (Some(code), _) => format!("{code}: check CAPTCHA_SECRET and CAPTCHA_SITE_KEY"),
                    (None, Some(code)) => format!("the provider answered {code}"),
                    (None, None) => return Err(CaptchaFailure::Wrong),
                }
            }
            Err(error) => format!("{:#}", anyhow::Error::new(error.without_url())),
        };
        if self.warnings.allows(now) {
            tracing::error!(cause, "cannot verify captchas, so joins are refused");
        }
        Err(CaptchaFailure::Unverifiable)
    }
}
