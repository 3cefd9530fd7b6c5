//! The built-in captcha: ALTCHA's proof of work, version 2.

use std::time::Duration;

use altcha::{Challenge, CreateChallengeOptions, Payload, VerifySolutionOptions};
use data_encoding::BASE64;

use crate::clock::Time;
use crate::domain::keys::Keys;

pub const LIFETIME: Duration = Duration::from_secs(20 * 60);
/// PBKDF2 rounds for one guess. We derive one key per challenge, and the browser thousands.
const ROUNDS: u32 = 1000;

/// A right answer, which is good if its nonce has not been used before.
#[derive(Debug, Clone)]
pub struct Solved {
    pub nonce: String,
    pub expires_at: Time,
}

/// The secrets that sign a challenge and its answer.
fn secrets(keys: &Keys) -> (String, String) {
    (keys.seal("captcha", "challenge"), keys.seal("captcha", "answer"))
}

/// The difficulty for a network that has had this many challenges of late. It doubles with every
/// five after the first ten, up to a limit that still lets in a crowd behind one address.
pub fn harder(difficulty: u32, earlier: u32) -> u32 {
    difficulty << (earlier / 5).saturating_sub(1).min(4)
}

pub fn challenge(keys: &Keys, difficulty: u32, now: Time) -> altcha::Result<Challenge> {
    let (challenge_secret, answer_secret) = secrets(keys);
    altcha::create_challenge(CreateChallengeOptions {
        cost: ROUNDS,
        counter: Some(rand::random_range(0..difficulty)),
        expires_at: Some((now + LIFETIME).seconds()),
        hmac_signature_secret: Some(challenge_secret),
        hmac_key_signature_secret: Some(answer_secret),
        ..CreateChallengeOptions::default()
    })
}

/// `token` is the base64 of `{challenge, solution}`, as ALTCHA's own widget sends it.
pub fn verify(token: &str, keys: &Keys, now: Time) -> Option<Solved> {
    let payload: Payload = serde_json::from_slice(&BASE64.decode(token.as_bytes()).ok()?).ok()?;
    let (challenge_secret, answer_secret) = secrets(keys);
    let result = altcha::verify_solution(VerifySolutionOptions {
        hmac_key_signature_secret: Some(answer_secret),
        ..VerifySolutionOptions::new(&payload.challenge, &payload.solution, challenge_secret)
    });
    let parameters = payload.challenge.parameters;
    let expires_at = Time::from_seconds(parameters.expires_at?);
    (result.ok()?.verified && now < expires_at)
        .then_some(Solved { nonce: parameters.nonce, expires_at })
}
