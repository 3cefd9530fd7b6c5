use data_encoding::BASE64URL_NOPAD;
use serde_json::json;

use super::*;

const ISSUER: &str = "https://issuer.example";
const CLIENT: &str = "the-client";
const SECRET: &str = "the-secret-of-the-client";
const NONCE: &str = "the-nonce";
/// The year 2200.
const FAR_AHEAD: u64 = 7_258_118_400;

/// Public keys, and by algorithm a token that PyJWT signed with one of them.
fn samples() -> Value {
    serde_json::from_str(include_str!("samples.json")).unwrap()
}

fn check(token: &str, algorithm: &str, keys: &Value) -> anyhow::Result<Claims> {
    let keys: Vec<Jwk> = serde_json::from_value(keys.clone()).unwrap();
    let checker = TokenChecker {
        issuer: ISSUER,
        keys: &keys,
        algorithms: &[algorithm.parse().unwrap()],
        client_id: CLIENT,
        client_secret: SECRET,
    };
    checker.id_token(token, NONCE)
}

fn encode(part: &Value) -> String {
    BASE64URL_NOPAD.encode(part.to_string().as_bytes())
}

/// The object with these members changed. A null removes one.
fn changed(object: &Value, changes: &Value) -> Value {
    let mut members = object.as_object().unwrap().clone();
    members.extend(changes.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    Value::Object(members)
}

fn usual_claims() -> Value {
    json!({"iss": ISSUER, "aud": CLIENT, "sub": "ann", "nonce": NONCE, "iat": 1, "exp": FAR_AHEAD})
}

fn is_taken(header_changes: &Value, claim_changes: &Value) -> bool {
    let header = changed(&json!({"alg": "HS256"}), header_changes);
    let message =
        format!("{}.{}", encode(&header), encode(&changed(&usual_claims(), claim_changes)));
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, SECRET.as_bytes());
    let tag = BASE64URL_NOPAD.encode(ring::hmac::sign(&key, message.as_bytes()).as_ref());
    check(&format!("{message}.{tag}"), "HS256", &json!([])).is_ok()
}

#[test]
fn each_algorithm_is_taken_where_it_is_listed_and_only_for_the_claims_that_were_signed() {
    let samples = samples();
    let tokens = samples["tokens"].as_object().unwrap();
    assert_eq!(tokens.len(), 12);
    for (algorithm, token) in tokens {
        let token = token.as_str().unwrap();
        assert_eq!(check(token, algorithm, &samples["keys"]).unwrap().sub, "ann", "{algorithm}");

        let another = if algorithm == "RS256" { "RS384" } else { "RS256" };
        assert!(check(token, another, &samples["keys"]).is_err(), "{algorithm}");

        let other_claims = encode(&changed(&usual_claims(), &json!({"sub": "bob"})));
        let altered = token.replace(token.split('.').nth(1).unwrap(), &other_claims);
        assert!(check(&altered, algorithm, &samples["keys"]).is_err(), "{algorithm}");
    }
}

#[test]
fn exactly_one_published_key_must_fit() {
    let samples = samples();
    let token = samples["tokens"]["RS256"].as_str().unwrap();
    let key = &samples["keys"][0];
    let fits = |changes: Value| check(token, "RS256", &json!([changed(key, &changes)])).is_ok();

    assert!(fits(json!({"use": "sig", "alg": "RS256"})));
    let modulus = BASE64URL_NOPAD.decode(key["n"].as_str().unwrap().as_bytes()).unwrap();
    assert!(fits(json!({"n": BASE64URL_NOPAD.encode(&[&[0], &modulus[..]].concat())})));

    assert!(!fits(json!({"kid": "another"})));
    assert!(!fits(json!({"use": "enc"})));
    assert!(!fits(json!({"alg": "PS256"})));
    assert!(check(token, "RS256", &json!([key, key])).is_err());
    let of_a_curve = changed(&samples["keys"][1], &json!({"kid": key["kid"]}));
    assert!(check(token, "RS256", &json!([of_a_curve])).is_err());
    assert!(check(token, "RS256", &json!([of_a_curve, key])).is_ok());
}

#[test]
fn the_claims_must_be_whole_and_for_this_client_and_this_sign_in_alone() {
    assert!(is_taken(&json!({}), &json!({})));
    assert!(is_taken(&json!({}), &json!({"aud": [CLIENT]})));
    for changes in [
        json!({"iss": "https://issuer.example/"}),
        json!({"iss": [ISSUER, "https://another.example"]}),
        json!({"iss": null}),
        json!({"aud": "another"}),
        json!({"aud": [CLIENT, "another"]}),
        json!({"aud": []}),
        json!({"aud": null}),
        json!({"exp": jsonwebtoken::get_current_timestamp()}),
        json!({"exp": "never"}),
        json!({"exp": null}),
        json!({"nonce": "another"}),
        json!({"nonce": null}),
        json!({"sub": null}),
        json!({"iat": null}),
    ] {
        assert!(!is_taken(&json!({}), &changes), "{changes}");
    }
}

#[test]
fn the_header_must_be_that_of_a_plain_signed_token() {
    for media_type in ["JWT", "application/jwt", "JOSE"] {
        assert!(is_taken(&json!({"typ": media_type}), &json!({})), "{media_type}");
    }
    for changes in [
        json!({"alg": "none"}),
        json!({"typ": "at+jwt"}),
        json!({"cty": "JWT"}),
        json!({"crit": ["b64"], "b64": true}),
    ] {
        assert!(!is_taken(&changes, &json!({})), "{changes}");
    }
}

#[test]
fn signed_userinfo_must_be_the_providers_and_for_this_client() {
    let samples = samples();
    let keys: Vec<Jwk> = serde_json::from_value(samples["keys"].clone()).unwrap();
    let token = samples["userinfo"].as_str().unwrap();
    let ours = TokenChecker {
        issuer: ISSUER,
        keys: &keys,
        algorithms: &[],
        client_id: CLIENT,
        client_secret: SECRET,
    };
    assert_eq!(ours.signed_userinfo(token).unwrap().sub, "ann");
    assert!(TokenChecker { client_id: "another", ..ours }.signed_userinfo(token).is_err());
    assert!(TokenChecker { issuer: "another", ..ours }.signed_userinfo(token).is_err());
    assert!(TokenChecker { keys: &[], ..ours }.signed_userinfo(token).is_err());
}
