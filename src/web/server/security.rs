//! Headers that limit what a browser will do with an answer.

use axum::http::header::ACCESS_CONTROL_ALLOW_ORIGIN;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY,
    STRICT_TRANSPORT_SECURITY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::http::{Extensions, HeaderValue};
use axum::response::Response;

use config::{CaptchaConfig, Config};
use visitor::{IsLaunchPage, LeadsAway, ShowsCaptcha};
use web::extract::header;

/// A handler that sets its own policy or frame options, as a preview does, keeps them.
pub fn add_headers(config: &Config, may_be_framed: bool, response: &mut Response) {
    let is_page = header(response.headers(), CONTENT_TYPE)
        .is_some_and(|value| value.starts_with("text/html"));
    let mut policy = None;
    if is_page {
        policy =
            HeaderValue::try_from(page_policy(config, may_be_framed, response.extensions())).ok();
    }
    let fixed = HeaderValue::from_static;
    let has_analytics = analytics_nonce(response.extensions()).is_some();

    let headers = response.headers_mut();
    if has_analytics {
        // No other page has this policy, so the script cannot reach into a window that it opens.
        headers.insert("cross-origin-opener-policy", fixed("same-origin"));
    }
    headers
        .entry(CONTENT_SECURITY_POLICY)
        .or_insert(policy.unwrap_or(fixed("default-src 'none'; frame-ancestors 'none'")));
    headers.insert(X_CONTENT_TYPE_OPTIONS, fixed("nosniff"));
    // Many URLs hold a token, which must reach neither a cache nor another site.
    headers.insert(REFERRER_POLICY, fixed("strict-origin"));
    headers.entry(CACHE_CONTROL).or_insert(fixed("no-store"));
    if may_be_framed {
        // For `<waitlist-form>`. Browsers let it read only an answer to a request with no cookie.
        headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, fixed("*"));
    } else {
        headers.entry(X_FRAME_OPTIONS).or_insert(fixed("DENY"));
    }
    // Under a sub-path the host is not ours alone, so its policy is not ours to set.
    if config.base_url.is_https() && config.base_url.prefix().is_empty() {
        headers.insert(STRICT_TRANSPORT_SECURITY, fixed("max-age=31536000"));
    }
}

fn analytics_nonce(extensions: &Extensions) -> Option<&str> {
    extensions.get::<IsLaunchPage>()?.analytics_nonce.as_deref()
}

fn page_policy(config: &Config, may_be_framed: bool, extensions: &Extensions) -> String {
    let shows_captcha = extensions.get::<ShowsCaptcha>().is_some();
    let sources = match &config.captcha {
        CaptchaConfig::Hosted { provider, .. } if shows_captcha => {
            format!("'self' {}", provider.origins)
        }
        _ => "'self'".into(),
    };
    // Browsers hold a form's redirects to `form-action` too.
    let redirects = [&config.status_redirect, &config.expired_redirect].into_iter().flatten();
    let targets: String = match extensions.get::<LeadsAway>() {
        Some(_) => " *".into(),
        None => redirects.map(|url| format!(" {}", url.origin().ascii_serialization())).collect(),
    };
    let ancestors = if may_be_framed { "" } else { "; frame-ancestors 'none'" };
    // The owner's Markdown can show pictures from elsewhere, and their analytics load what they like.
    let pictures = if extensions.get::<IsLaunchPage>().is_some() { "*" } else { "'self'" };
    let (scripts, connections, frames) = match analytics_nonce(extensions) {
        // The script could read a frame of our own, such as one of the console's previews.
        Some(nonce) => {
            let frames = sources.strip_prefix("'self' ").unwrap_or("'none'");
            (format!("'nonce-{nonce}' 'strict-dynamic'"), "*", frames)
        }
        None => (sources.clone(), sources.as_str(), sources.as_str()),
    };
    format!(
        "default-src 'none'; img-src {pictures}; font-src 'self'; style-src {sources}; \
         script-src {scripts}; connect-src {connections}; frame-src {frames}; base-uri 'none'; \
         form-action 'self' {}{targets}{ancestors}",
        config.base_url.origin()
    )
}
