//! The built-in captcha: ALTCHA's proof of work, version 2.

use std::time::Duration;

use altcha::{Challenge, CreateChallengeOptions, Payload, VerifySolutionOptions};
use data_encoding::BASE64;

use clock::Time;
use domain::keys::Keys;

pub const LIFETIME: Duration = Duration::from_secs(20 * 60);
/// PBKDF2 rounds for one guess. We derive one key per challenge, and the browser thousands.
const ROUNDS: u32 = 1000;
/// In the signed data of a challenge for a network whose stock is spent.
const PAST_STOCK: &str = "pastStock";

/// A right answer, which is good if its nonce has not been used before.
#[derive(Debug, Clone)]
pub struct Solved {
    pub nonce: String,
    pub expires_at: Time,
    /// Its challenge was made at the base cost, for a network that had stock left.
    pub is_from_stock: bool,
}

/// The secrets that sign a challenge and its answer.
fn secrets(keys: &Keys) -> (String, String) {
    (keys.seal("captcha", "challenge"), keys.seal("captcha", "answer"))
}

/// The difficulty after this many challenges past the stock. It doubles with every five after the
/// first ten, up to a limit that a person can still wait for.
fn harder(difficulty: u32, earlier: u32) -> u32 {
    difficulty << (earlier / 5).saturating_sub(1).min(4)
}

/// `past_stock` is how many challenges the network has had since its stock ran out, if it has.
pub fn challenge(
    keys: &Keys,
    base_difficulty: u32,
    past_stock: Option<u32>,
    now: Time,
) -> altcha::Result<Challenge> {
    let difficulty = harder(base_difficulty, past_stock.unwrap_or(0));
    let (challenge_secret, answer_secret) = secrets(keys);
    altcha::create_challenge(CreateChallengeOptions {
        cost: ROUNDS,
        counter: Some(rand::random_range(0..difficulty)),
        data: past_stock.map(|_| [(PAST_STOCK.to_owned(), serde_json::Value::Bool(true))].into()),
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
    let is_from_stock = parameters.data.is_none_or(|data| !data.contains_key(PAST_STOCK));
    if !result.ok()?.verified || now >= expires_at {
        return None;
    }
    Some(Solved { nonce: parameters.nonce, expires_at, is_from_stock })
}
