//! A provider to sign in with: OpenID Connect as its standard describes it, and GitHub as its
//! documentation does. It checks the client's secret, the callback and PKCE, and takes a code once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::response::Response;
use clock::Clock;
use data_encoding::{BASE64, BASE64URL_NOPAD};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Browser, Form, Received, StandIn, Tab, TestApp, respond};

const CLIENT: &str = "the-client";
const SECRET: &str = "the-secret-of-the-client";

type Parameters = HashMap<String, String>;

#[derive(Default)]
struct State {
    /// By code: what the client asked for, and the account that agreed.
    grants: HashMap<String, (Parameters, Value)>,
    /// By access token.
    accounts: HashMap<String, Value>,
    is_down: bool,
}

pub struct Provider {
    pub stand_in: StandIn,
    state: Arc<Mutex<State>>,
}

impl Provider {
    pub const SECRET: &str = SECRET;

    pub async fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        Self {
            stand_in: StandIn::start(move |request| answer(&mut shared.lock().unwrap(), request))
                .await,
            state,
        }
    }

    /// An app that offers it as Google, as GitHub and as "Acme".
    pub async fn app(&self, more: super::Settings<'_>) -> TestApp {
        let mut settings = vec![("SIGN_IN_OIDC_NAME".to_owned(), "Acme")];
        for (start, url) in [("GOOGLE", "ISSUER"), ("GITHUB", "URL"), ("OIDC", "ISSUER")] {
            let values =
                [("CLIENT_ID", CLIENT), ("CLIENT_SECRET", SECRET), (url, &self.stand_in.url)];
            settings.extend(values.map(|(end, value)| (format!("SIGN_IN_{start}_{end}"), value)));
        }
        let settings = settings.iter().map(|(name, value)| (name.as_str(), *value));
        TestApp::with(&Vec::from_iter(settings.chain(more.iter().copied()))).await
    }

    pub fn set_down(&self, is_down: bool) {
        self.state.lock().unwrap().is_down = is_down;
    }

    /// The callback that the browser is sent to once `account` has agreed. For GitHub an account is
    /// its list of addresses, and otherwise its claims, of which `userinfo` are kept out of the token.
    pub fn approve(&self, authorize: &Url, account: Value) -> String {
        let asked: Parameters = authorize.query_pairs().into_owned().collect();
        assert_eq!((&*asked["client_id"], &*asked["code_challenge_method"]), (CLIENT, "S256"));
        let code = format!("code{}", rand::random::<u64>());
        let callback = format!("{}?code={code}&state={}", asked["redirect_uri"], asked["state"]);
        self.state.lock().unwrap().grants.insert(code, (asked, account));
        callback
    }

    pub fn refuse(authorize: &Url, error: &str) -> String {
        let asked: Parameters = authorize.query_pairs().into_owned().collect();
        format!("{}?error={error}&state={}", asked["redirect_uri"], asked["state"])
    }

    /// Presses a provider's button, agrees there, and gives the page that it ends on.
    pub async fn sign_in(&self, browser: &Browser, form: Form, account: Value) -> Tab {
        browser.open(&self.approve(&form.submit().await.url, account)).await
    }

    pub fn verified(email: &str) -> Value {
        json!({"email": email, "email_verified": true})
    }
}

fn answer(state: &mut State, request: &Received) -> Response {
    let issuer = format!("http://{}", request.header("host"));
    let account = state.accounts.get(request.header("authorization").trim_start_matches("Bearer "));
    match (request.path.as_str(), account) {
        _ if state.is_down => respond(503, json!({})),
        ("/.well-known/openid-configuration", _) => respond(
            200,
            json!({
                "issuer": issuer, "authorization_endpoint": format!("{issuer}/authorize"),
                "token_endpoint": format!("{issuer}/token"), "userinfo_endpoint": format!("{issuer}/userinfo"),
                "jwks_uri": format!("{issuer}/keys"), "response_types_supported": ["code"],
                "subject_types_supported": ["public"], "id_token_signing_alg_values_supported": ["HS256"],
            }),
        ),
        ("/keys", _) => respond(200, json!({"keys": []})),
        ("/userinfo", Some(account)) => {
            respond(200, with(json!({"sub": "someone"}), &account["userinfo"]))
        }
        ("/token", _) => match redeem(state, request) {
            Ok((asked, account, token)) => {
                let id_token = id_token(&issuer, &asked["nonce"], &account);
                respond(
                    200,
                    json!({"access_token": token, "token_type": "Bearer", "id_token": id_token}),
                )
            }
            Err(Refusal::Client) => respond(401, json!({"error": "invalid_client"})),
            Err(Refusal::Code) => respond(400, json!({"error": "invalid_grant"})),
        },
        // Without this header GitHub answers as a form, and it refuses with 200.
        ("/login/oauth/access_token", _) if request.header("accept") == "application/json" => {
            respond(
                200,
                match redeem(state, request) {
                    Ok((.., token)) => {
                        json!({"access_token": token, "token_type": "bearer", "scope": "user:email"})
                    }
                    Err(Refusal::Client) => json!({"error": "incorrect_client_credentials"}),
                    Err(Refusal::Code) => json!({"error": "bad_verification_code"}),
                },
            )
        }
        ("/api/v3/user/emails", Some(account)) if !request.header("user-agent").is_empty() => {
            respond(200, account.clone())
        }
        _ => respond(404, json!({})),
    }
}

enum Refusal {
    Client,
    Code,
}

fn redeem(state: &mut State, request: &Received) -> Result<(Parameters, Value, String), Refusal> {
    let form: Parameters =
        url::form_urlencoded::parse(request.body.as_bytes()).into_owned().collect();
    let basic = format!("Basic {}", BASE64.encode(format!("{CLIENT}:{SECRET}").as_bytes()));
    if request.header("authorization") != basic
        && form.get("client_secret").is_none_or(|it| it != SECRET)
    {
        return Err(Refusal::Client);
    }
    let (asked, account) = state.grants.remove(&form["code"]).ok_or(Refusal::Code)?;
    let challenge = BASE64URL_NOPAD.encode(&Sha256::digest(&form["code_verifier"]));
    if (&challenge, &form["redirect_uri"]) != (&asked["code_challenge"], &asked["redirect_uri"]) {
        return Err(Refusal::Code);
    }
    let token = format!("access-token-{}", form["code"]);
    state.accounts.insert(token.clone(), account.clone());
    Ok((asked, account, token))
}

fn with(mut object: Value, more: &Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    object
}

/// A `signed_with` among the claims stands in for the client's secret.
fn id_token(issuer: &str, nonce: &str, account: &Value) -> String {
    let now = Clock::default().now().seconds();
    let usual = json!({"iss": issuer, "aud": CLIENT, "sub": "someone", "nonce": nonce, "iat": now, "exp": now + 600});
    let encode = |json: Value| BASE64URL_NOPAD.encode(json.to_string().as_bytes());
    let signed = format!("{}.{}", encode(json!({"alg": "HS256"})), encode(with(usual, account)));
    let key = Hmac::<Sha256>::new_from_slice(
        account["signed_with"].as_str().unwrap_or(SECRET).as_bytes(),
    );
    format!(
        "{signed}.{}",
        BASE64URL_NOPAD.encode(&key.unwrap().chain_update(&signed).finalize().into_bytes())
    )
}
