//! Signing an admin in through the team's OpenID Connect provider.

use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect};
use tower_sessions::Session;

use super::screen::Screen;
use super::session::{SIGN_IN, continue_sign_in, redirect};
use actions::line::sign_in::attempt::{self, Handle};
use actions::line::sign_in::providers;
use actions::team::admins::sign_in::with_provider;
use app::App;
use config::SignInProvider;
use domain::keys::Key;
use sign_in::Identity;
use web::cookies::{self, NewCookie};
use web::fields::Query;
use web::problem::{Kind, Problem};
use web::{Answer, Shared};

const COOKIE: &str = "waitlist_team_sign_in";

async fn refuse(app: &App, why: impl std::fmt::Display) -> Answer {
    Screen::SignIn.show(app, "", Some(Problem::new(Kind::AdminForbidden, why.to_string()))).await
}

pub async fn start(app: Shared, headers: HeaderMap) -> Answer {
    let Some(provider) = &providers::get(&app, SignInProvider::TEAM).await? else {
        return Ok(redirect(&app, SIGN_IN));
    };
    let state = &Key::generate_secret();
    let browser = &cookies::get(&headers, COOKIE).unwrap_or_else(Key::generate_secret);
    let handle = Handle { provider, state, browser };
    match handle.start(&app, String::new(), None).await? {
        Some(url) => {
            let cookie =
                NewCookie { name: COOKIE, value: browser, route: SIGN_IN, life: attempt::LIFE };
            Ok(cookie.set(&app.config.base_url, Redirect::to(url.as_str()).into_response()))
        }
        None => {
            refuse(&app, format!("{} cannot be reached. Use your password.", provider.name)).await
        }
    }
}

pub async fn finish(
    app: Shared,
    session: Session,
    headers: HeaderMap,
    Query(query): Query,
) -> Answer {
    let Some(provider) = &providers::get(&app, SignInProvider::TEAM).await? else {
        return Ok(redirect(&app, SIGN_IN));
    };
    let handle = Handle {
        provider,
        state: query.get("state"),
        browser: &cookies::get(&headers, COOKIE).unwrap_or_default(),
    };
    // The attempt is gone, as it is after Back. An admin who is signed in goes on, and anyone else
    // starts again.
    let Some(attempt) = handle.resume(&app).await? else { return Ok(redirect(&app, "/admin")) };
    let identity = match query.find("code") {
        Some(code) => handle.identify(&app, &attempt, code, None).await,
        None => None,
    };
    handle.end(&app).await?;
    let name = &provider.name;
    let why = match identity {
        Some(Identity::Vouched(address)) => {
            if let Some(progress) = with_provider(&app, &address).await? {
                return continue_sign_in(&app, &session, &headers, progress).await;
            }
            let email = address.as_typed();
            format!(
                "{email} is not on the team. Ask an owner to invite you, and accept that first."
            )
        }
        Some(Identity::Unvouched(_)) => {
            format!("{name} does not vouch for your address. Use your password.")
        }
        None => format!(
            "Signing in with {name} was cancelled or failed. Try again, or use your password."
        ),
    };
    refuse(&app, why).await
}
