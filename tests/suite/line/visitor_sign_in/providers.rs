//! Setting a provider up, what it is asked, and which of its answers count.

use actions::hosting::doctor;
use config::Config;

use super::*;

#[tokio::test]
async fn every_provider_is_told_to_ask_which_account_in_a_way_that_it_knows() {
    let (_provider, app, browser) = start().await;
    let prompt = async |browser: &Browser, button: &str| {
        let authorize = browser.open(JOIN).await.press(button).await.url;
        authorize.query_pairs().find(|(name, _)| name == "prompt").map(|(_, it)| it.into_owned())
    };
    for (name, expected) in
        [("Google", "select_account"), ("GitHub", "select_account"), ("Acme", "login")]
    {
        let asked = prompt(&browser, &format!("Continue with {name}")).await;
        assert_eq!(asked.as_deref(), Some(expected));
    }
    for (listed, expected) in [
        (json!(["login", "select_account"]), Some("select_account")),
        (json!(["none", "login"]), Some("login")),
        (json!(["none", "consent"]), None),
    ] {
        // One answer serves as its description and as its keys.
        let issuer = StandIn::start(move |request| {
            let url = format!("http://{}", request.header("host"));
            let description = json!({
                "issuer": url, "authorization_endpoint": format!("{url}/authorize"), "keys": [],
                "jwks_uri": format!("{url}/keys"), "response_types_supported": ["code"],
                "subject_types_supported": ["public"], "prompt_values_supported": listed,
                "id_token_signing_alg_values_supported": ["RS256"],
            });
            respond(200, description)
        })
        .await;
        let other =
            json!({"name": "Other", "issuer": issuer.url, "clientId": "a", "clientSecret": "b"});
        app.manage("PUT", "/sign-in-providers/oidc-2").json(other).await.is(200);
        assert_eq!(prompt(&browser, "Continue with Other").await.as_deref(), expected);
    }
}

#[tokio::test]
async fn a_provider_that_describes_itself_as_another_issuer_is_refused() {
    let app = TestApp::start().await;
    let issuer = StandIn::start(|request| {
        let url = format!("http://{}", request.header("host"));
        let description = json!({
            "issuer": format!("{url}/another"), "authorization_endpoint": format!("{url}/authorize"),
            "jwks_uri": format!("{url}/keys"), "keys": [],
            "id_token_signing_alg_values_supported": ["RS256"],
        });
        respond(200, description)
    })
    .await;
    let other =
        json!({"name": "Other", "issuer": issuer.url, "clientId": "a", "clientSecret": "b"});
    app.manage("PUT", "/sign-in-providers/oidc-2").json(other).await.has("it calls itself");
}

#[tokio::test]
async fn only_an_address_that_the_provider_vouches_for_counts() {
    let (provider, app, _) = start().await;
    let github = |list: &[(&str, bool, bool)]| {
        Value::from_iter(list.iter().map(|(email, primary, verified)| json!({"email": email, "primary": primary, "verified": verified})))
    };
    let unvouched = "cannot vouch that ann@example.com is yours";
    for (name, account, says) in [
        ("Acme", json!({"email": ANN, "email_verified": false}), unvouched),
        ("Acme", json!({"email": ANN, "userinfo": {"email": ANN}}), unvouched),
        ("Acme", json!({}), "gave us no address"),
        ("Acme", Provider::verified("ann@localhost"), "gave us no address"),
        ("Google", Provider::verified(ANN), unvouched),
        (
            "GitHub",
            github(&[(ANN, true, false), ("1+ann@users.noreply.github.com", false, true)]),
            unvouched,
        ),
        ("Acme", json!({"email": "a@example.com", "email_verified": "true"}), PLACE),
        ("Acme", json!({"userinfo": Provider::verified("b@example.com")}), PLACE),
        (
            "Google",
            json!({"email": "c@example.com", "email_verified": true, "hd": "example.com"}),
            PLACE,
        ),
        ("Google", Provider::verified("d@gmail.com"), PLACE),
        ("GitHub", github(&[(BOB, false, true), ("e@example.com", true, true)]), PLACE),
    ] {
        let page =
            sign_in(&provider, &app, &format!("Continue with {name}"), account).await.says(says);
        assert!(says != unvouched || page.value_of("email") == ANN);
    }
    let browser = app.browser();
    let form = browser.open(JOIN).await.form("Continue with GitHub").with("email", "F@example.com");
    provider
        .sign_in(&browser, form, github(&[(BOB, true, true), ("f@example.com", false, true)]))
        .await
        .says(PLACE);
    let joined = app.texts("SELECT email FROM entries ORDER BY email").await.join(" ");
    assert_eq!(
        joined,
        "a@example.com b@example.com c@example.com d@gmail.com e@example.com f@example.com"
    );
}

#[tokio::test]
async fn an_answer_that_was_not_made_for_this_browser_and_this_client_lets_nobody_in() {
    let (provider, app, browser) = start().await;
    for (claim, value) in [
        ("nonce", json!("other")),
        ("aud", json!("other")),
        ("aud", json!(["the-client", "other"])),
        ("iss", json!("https://example.com")),
        ("exp", json!(1)),
        ("signed_with", json!("other")),
    ] {
        let mut account = Provider::verified(ANN);
        account[claim] = value;
        sign_in(&provider, &app, ACME, account).await.says("did not work");
    }
    let another = json!({"userinfo": {"sub": "another", "email": ANN, "email_verified": true}});
    sign_in(&provider, &app, ACME, another).await.says("did not work");
    let form = browser.open(JOIN).await.form(ACME);
    let [first, second] = [form.submit().await.url, form.submit().await.url]
        .map(|url| provider.approve(&url, Provider::verified(ANN)));
    app.browser().open(&first).await.says("started in another browser");
    browser.open(&first.replace("/oidc/", "/google/")).await.says("That sign-in is over");
    let (code, state) = (first.split('&').next().unwrap(), second.split('&').next_back().unwrap());
    browser.open(&format!("{code}&{state}")).await.says("did not work");
    app.clock.advance(HOUR);
    browser.open(&second).await.says("That sign-in is over");
    form.call().header("sec-fetch-site", "cross-site").await.is(200).has(ACME);
    app.purge().await;
    assert_eq!([app.rows_in("entries").await, app.rows_in("sign_in_attempts").await], [0, 0]);
}

#[tokio::test]
async fn a_cancelled_sign_in_or_a_provider_that_is_down_loses_nothing_that_was_typed() {
    let (provider, app, browser) = start().await;
    let bob = app.member(BOB).await;
    ask_for_a_role(&app).await;
    let page = browser.open(&format!("{JOIN}?ref={}", bob.code)).await;
    let form = page.form(ACME).with("email", ANN).with("role", "Baker");
    provider.set_down(true);
    let mut pages = vec![form.submit().await.says("Signing in with Acme did not work")];
    provider.set_down(false);
    let authorize = form.submit().await.url;
    pages.push(
        browser
            .open(&Provider::refuse(&authorize, "access_denied"))
            .await
            .says("was cancelled")
            .reload()
            .await,
    );
    provider.set_down(true);
    pages.push(
        browser
            .open(&provider.approve(&authorize, Provider::verified(ANN)))
            .await
            .says("did not work"),
    );
    for page in &pages {
        assert_eq!([page.value_of("email"), page.value_of("question-role")], [ANN, "Baker"]);
        assert!(page.form(ACME).fields.contains(&("ref".into(), bob.code.clone())));
    }

    let ticket = pages[1].press("Join the waitlist").await;
    let back =
        browser.open(&Provider::refuse(&ticket.press(ACME).await.url, "access_denied")).await;
    back.says("was cancelled").says("You are number 2").says(ANN);
}

#[tokio::test]
async fn the_owner_sets_a_provider_up_in_the_console_and_is_told_what_is_wrong() {
    let (provider, app) = (Provider::start().await, TestApp::start().await);
    let (owner, page) = (app.owner().await, "/admin/visitor-sign-in/oidc");
    app.get(JOIN).await.lacks("Continue with");
    let form = owner
        .open(page)
        .await
        .form("Switch on")
        .with("name", "Acme")
        .with("client_id", "the-client")
        .with("client_secret", "wrong");
    form.clone()
        .with("issuer", "http://login.example.com")
        .submit()
        .await
        .says("Use a URL that starts with https://");
    form.clone()
        .with("issuer", &format!("{}/elsewhere", provider.stand_in.url))
        .submit()
        .await
        .says("No provider answers there");
    form.with("issuer", &format!("{}/.well-known/openid-configuration", provider.stand_in.url))
        .submit()
        .await
        .says("Every join page now has");

    sign_in(&provider, &app, ACME, Provider::verified(ANN)).await.says("did not work");
    owner.open("/admin/visitor-sign-in").await.says("Check the client ID and secret");
    owner
        .open(page)
        .await
        .form("Save")
        .with("client_secret", Provider::SECRET)
        .submit()
        .await
        .never_says("failed");
    owner.open(page).await.press("Save").await;
    sign_in(&provider, &app.another_node(&[]).await, ACME, Provider::verified(ANN))
        .await
        .says(PLACE);
    owner.get(page).await.lacks(Provider::SECRET);
    app.manage("GET", "/sign-in-providers")
        .await
        .has("/sign-in/oidc/callback")
        .lacks(Provider::SECRET);

    provider.set_down(true);
    let findings = doctor::examine(&app.node).await.unwrap();
    assert!(
        findings.iter().any(|it| it
            .result
            .as_ref()
            .is_err_and(|why| why.contains("cannot sign in with Acme")))
    );
    let older_tab = app.browser().open(JOIN).await.form(ACME);
    app.manage("DELETE", "/sign-in-providers/oidc").await.is(204);
    older_tab.submit().await.says("no longer offered").never_says(ACME);
}

#[tokio::test]
async fn a_provider_in_the_environment_must_be_whole_and_cannot_be_changed_elsewhere() {
    let read = |settings: Settings| {
        let value = |name: &str| {
            settings.iter().find(|(key, _)| *key == name).map(|(_, value)| value.to_string())
        };
        Config::read(&value).err().unwrap().to_string()
    };
    assert!(
        read(&[("SIGN_IN_GOOGLE_CLIENT_ID", "id")])
            .starts_with("SIGN_IN_GOOGLE_CLIENT_SECRET must be set too")
    );
    assert!(
        read(&[("SIGN_IN_OIDC_CLIENT_ID", "id")]).starts_with("SIGN_IN_OIDC_ISSUER must be a URL")
    );
    let (_provider, app, _) = start().await;
    app.manage("PUT", "/sign-in-providers/github")
        .json(json!({"clientId": "a", "clientSecret": "b"}))
        .await
        .is(409);
}
