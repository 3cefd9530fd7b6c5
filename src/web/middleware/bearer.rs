//! Guards the routes that need `ADMIN_TOKEN`.

use axum::extract::Request;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;

use crate::actions::Actor;
use crate::web::extract::header;
use crate::web::problem::{Kind, Problem};
use crate::web::{Answer, Shared};

const LABEL: &str = "admin token";

pub async fn require_admin_token(app: Shared, mut request: Request, next: Next) -> Answer {
    let given = (header(request.headers(), AUTHORIZATION).and_then(|value| value.split_once(' ')))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    let (Some(given), Some(expected)) = (given, &app.config.admin_token) else {
        let detail = "Set ADMIN_TOKEN on the server, and send it as `Authorization: Bearer`.";
        return Err(Problem::new(Kind::AdminUnauthorized, detail));
    };
    // Comparing MACs takes the same time wherever the tokens differ.
    if !app.keys.is_sealed(LABEL, given, &app.keys.seal(LABEL, expected)) {
        return Err(Problem::new(Kind::AdminForbidden, "The bearer token is not ADMIN_TOKEN."));
    }
    request.extensions_mut().insert(Actor::named("ADMIN_TOKEN"));
    Ok(next.run(request).await)
}
