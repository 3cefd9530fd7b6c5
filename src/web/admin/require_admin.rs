//! Lets only a signed-in admin through, and loads what [`Console`](crate::Console) is made from.

use std::sync::Arc;

use axum::RequestExt;
use axum::extract::{MatchedPath, RawPathParams, Request};
use axum::http::Method;
use axum::middleware::Next;
use tower_sessions::Session;

use crate::guide::Guide;
use crate::navigation::Switcher;
use crate::paths::PRODUCT_ROUTE;
use crate::team::sign_in::session::{SIGNED_IN, redirect_to_sign_in};
use crate::team::sign_in::unsaved;
use actions::team::time_zone;
use app::{Actor, Error};
use db::team::admins;
use domain::id::Id;
use domain::team::role::Role;
use web::team_browser;
use web::{Answer, Shared};

/// `keeps_unsaved` says whether a form that comes after its session has ended is kept for later.
pub async fn require_admin(
    app: Shared,
    session: Session,
    keeps_unsaved: bool,
    mut request: Request,
    next: Next,
) -> Answer {
    let signed_in = session
        .get::<(Id, i64)>(SIGNED_IN)
        .await
        .map_err(|error| Error::Overloaded(error.to_string()))?;
    let admin = match signed_in {
        Some((id, generation)) => admins::get(&mut *app.db.read().await?, id)
            .await?
            .filter(|admin| admin.generation == generation),
        None => None,
    };
    let Some(admin) = admin else {
        let response = redirect_to_sign_in(&app, &request);
        if keeps_unsaved {
            unsaved::keep(&app, &session, request).await?;
        }
        return Ok(response);
    };
    let is_save = keeps_unsaved && request.method() == Method::POST;

    let pattern = request.extensions().get::<MatchedPath>().cloned();
    let pattern = pattern.as_ref().map_or("", MatchedPath::as_str);
    if admin.role == Role::Owner
        && let Some(guide) = Guide::at(&app, pattern).await?
    {
        request.extensions_mut().insert(guide);
    }
    let parameters = request.extract_parts::<RawPathParams>().await.ok();
    let slug = parameters.iter().flatten().find(|(name, _)| *name == "slug").map(|(_, slug)| slug);
    let slug = slug.filter(|_| pattern.contains(PRODUCT_ROUTE));
    let switcher = Arc::new(Switcher::load(&app, &admin, slug, request.headers()).await?);
    request.extensions_mut().insert(switcher.clone());
    let hidden =
        db::access::codes::hidden_within(&mut *app.db.read().await?, admin.role, &admin.products)
            .await?;
    request.extensions_mut().insert(hidden);
    request.extensions_mut().insert(Actor::named(&admin.email));
    request.extensions_mut().insert(admin);
    request.extensions_mut().insert(time_zone::get(&mut *app.db.read().await?).await?);
    let is_marked = team_browser::is_team_browser(request.headers());
    let response = switcher.remember(&app, next.run(request).await);
    if is_save && response.status().is_redirection() {
        unsaved::forget(&session).await?;
    }
    Ok(if is_marked { response } else { team_browser::mark_browser(&app, response) })
}
