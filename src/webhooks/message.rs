//! A delivery's body and signature, as Standard Webhooks lays them down.

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use crate::chat;
use clock::Time;
use db::webhooks::deliveries::Delivery;
use db::webhooks::endpoints::Endpoint;

const SECRET_PREFIX: &str = "whsec_";

pub fn generate_secret() -> String {
    format!("{SECRET_PREFIX}{}", BASE64.encode(&rand::random::<[u8; 32]>()))
}

/// What this endpoint is sent: the event, or a chat message that tells of it.
pub fn payload(endpoint: &Endpoint, delivery: &Delivery) -> Value {
    let mut data =
        Value::Object(delivery.data.clone().into_iter().chain(delivery.person.clone()).collect());
    if delivery.entry_id.is_some() {
        data["email"] = delivery.email.clone().into();
    }
    match endpoint.chat() {
        Some(service) => chat::message(service, delivery.kind, &data),
        None => json!({
            "type": delivery.kind.to_string(),
            "timestamp": delivery.id.made_at().to_string(),
            "data": data,
        }),
    }
}

pub fn headers(
    endpoint: &Endpoint,
    delivery: &Delivery,
    body: &str,
    now: Time,
) -> [(&'static str, String); 4] {
    let id = format!("msg_{}", delivery.id);
    let mut secrets = vec![&endpoint.secret];
    if now < endpoint.old_secret_until {
        secrets.extend(&endpoint.old_secret);
    }
    let signatures: Vec<_> =
        secrets.into_iter().filter_map(|secret| sign(secret, &id, now, body)).collect();
    [
        ("content-type", "application/json".into()),
        ("webhook-id", id),
        ("webhook-timestamp", now.seconds().to_string()),
        ("webhook-signature", signatures.join(" ")),
    ]
}

fn sign(secret: &str, id: &str, now: Time, body: &str) -> Option<String> {
    let key = BASE64.decode(secret.strip_prefix(SECRET_PREFIX)?.as_bytes()).ok()?;
    let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?;
    let mac = mac.chain_update(format!("{id}.{}.{body}", now.seconds())).finalize();
    Some(format!("v1,{}", BASE64.encode(&mac.into_bytes())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_vector_of_standard_webhooks_is_reproduced() {
        let signature = sign(
            "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
            "msg_p5jXN8AQM9LWM0D4loKWxJek",
            Time::from_seconds(1_614_265_330),
            r#"{"test": 2432232314}"#,
        );
        assert_eq!(signature.unwrap(), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }
}
