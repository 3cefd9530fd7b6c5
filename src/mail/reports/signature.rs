//! The signature on Resend's reports.

use std::time::Duration;

use axum::http::HeaderMap;
use data_encoding::BASE64;

use clock::Time;
use domain::keys::Key;

/// An older signature is refused, so that a captured report cannot be replayed later.
const TOLERANCE: Duration = Duration::from_secs(5 * 60);

/// Checks the raw body as Standard Webhooks lays down, under Resend's header names.
pub fn is_signed(key: &[u8], headers: &HeaderMap, body: &[u8], now: Time) -> bool {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or("");
    let timestamp = header("svix-timestamp");
    let recent = timestamp
        .parse()
        .map(Time::from_seconds)
        .is_ok_and(|signed_at| (now - TOLERANCE..=now + TOLERANCE).contains(&signed_at));
    let message = [header("svix-id").as_bytes(), timestamp.as_bytes(), body].join(&b'.');
    let key = Key::new(key);
    let signatures = header("svix-signature").split(' ').take(8);
    recent
        && signatures
            .filter_map(|entry| BASE64.decode(entry.strip_prefix("v1,")?.as_bytes()).ok())
            .any(|signature| key.verifies_plain(&message, &signature))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The test vector of the Standard Webhooks project.
    #[test]
    fn the_published_signature_verifies_for_five_minutes() {
        let key = BASE64.decode(b"MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw").unwrap();
        let mut headers = HeaderMap::new();
        headers.insert("svix-id", "msg_p5jXN8AQM9LWM0D4loKWxJek".parse().unwrap());
        headers.insert("svix-timestamp", "1614265330".parse().unwrap());
        let signatures = "v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";
        headers.insert("svix-signature", signatures.parse().unwrap());
        let (body, signed_at) = (br#"{"test": 2432232314}"#, Time::from_seconds(1_614_265_330));

        assert!(is_signed(&key, &headers, body, signed_at + TOLERANCE));
        assert!(!is_signed(&key, &headers, body, signed_at + 2 * TOLERANCE));
        assert!(!is_signed(&key, &headers, br#"{"test":2432232314}"#, signed_at));
    }
}
