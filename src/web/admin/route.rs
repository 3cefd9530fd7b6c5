//! A console route, with who may use it, how long it may take and how much it may be sent.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::handler::Handler;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, Uri};
use axum::middleware::{Next, from_fn, from_fn_with_state, map_request_with_state};
use axum::response::Redirect;
use axum::routing::{self, MethodRouter};
use tower_sessions::SessionManagerLayer;

use crate::console::Console;
use crate::edit;
use crate::paths::PRODUCT_ROUTE;
use crate::require_admin::require_admin;
use crate::team::analytics_guard;
use app::App;
use db::team::sessions::Sessions;
use domain::team::role::Role;
use web::Shared;
use web::body::{BodyLimit, MAX_TEXT_BYTES};
use web::middleware::{DEADLINE, Deadline, Same, limited_for_team, once, within_body_budget};
use web::problem::{Kind, Problem};

pub type SessionLayer = SessionManagerLayer<Sessions>;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    /// The lowest role that may use the route.
    pub role: Role,
    pub scope: Scope,
    deadline: Duration,
    max_body_bytes: usize,
    same: Same,
    renews_session: bool,
    is_personal: bool,
    stores_nothing: bool,
    handler: MethodRouter<Arc<App>>,
}

/// Whose business a route is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The members who have the product that `{slug}` names.
    Product,
    /// The members who have all products.
    Server,
    /// Every member. The handler leaves out the products that they do not have.
    AnyMember,
}

pub fn get<T: 'static>(
    role: Role,
    path: &'static str,
    handler: impl Handler<T, Arc<App>>,
) -> Route {
    Route::new(Method::GET, role, path, routing::get(handler))
}

pub fn post<T: 'static>(
    role: Role,
    path: &'static str,
    handler: impl Handler<T, Arc<App>>,
) -> Route {
    Route::new(Method::POST, role, path, routing::post(handler))
}

impl Route {
    fn new(
        method: Method,
        role: Role,
        path: &'static str,
        handler: MethodRouter<Arc<App>>,
    ) -> Self {
        Self {
            method,
            path,
            role,
            scope: if path.starts_with(PRODUCT_ROUTE) { Scope::Product } else { Scope::Server },
            deadline: DEADLINE,
            max_body_bytes: MAX_TEXT_BYTES,
            same: Same::Form,
            renews_session: false,
            is_personal: false,
            stores_nothing: false,
            handler,
        }
    }

    pub(super) fn for_any_member(self) -> Self {
        Self { scope: Scope::AnyMember, ..self }
    }

    /// Marks a route of a member's own account. Its forms hold passwords and codes, so none is kept
    /// for after signing in again.
    pub(super) fn personal(self) -> Self {
        Self { is_personal: true, ..self.for_any_member() }
    }

    pub(super) fn within(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub(super) fn with_upload(self, max_body_bytes: usize) -> Self {
        Self { max_body_bytes, ..self }
    }

    /// Marks a route whose handler reads the body as it arrives.
    pub(super) fn streamed(self) -> Self {
        Self { same: Same::Upload, ..self }
    }

    /// Marks a form that must work when the database takes no writes.
    pub(super) fn changing_only_the_session(self) -> Self {
        Self { same: Same::SessionForm, ..self }
    }

    /// Marks a form that ends the session which sent it. A repeat of the form comes with that dead
    /// session, so it is answered before anyone is identified, and may be only as large as a
    /// stranger's.
    pub(super) fn renewing_session(self) -> Self {
        Self { renews_session: true, ..self }
    }

    /// Marks a live preview. It is sent the form that a save is sent, and needs no edit lock.
    pub(super) fn storing_nothing(self) -> Self {
        Self { stores_nothing: true, ..self }
    }

    /// Wraps the handler in this route's rules.
    pub(super) fn guarded(self, app: &Arc<App>, sessions: &SessionLayer) -> MethodRouter<Arc<App>> {
        let Self { role, scope, deadline, same, stores_nothing, .. } = self;
        let guard = move |console: Console, request: Request, next: Next| async move {
            if scope == Scope::Product && !console.switcher.is_chosen_by_route {
                return console.explain(app::Error::NotFound.into());
            }
            if let Some(why) = refusal(&console, role, scope) {
                return console.explain(Problem::new(Kind::AdminForbidden, why));
            }
            if analytics_guard::lacks_proof(&console, &request)
                && analytics_guard::has_analytics(&console.app).await?
            {
                let why = "This did not come from a page of your console, so nothing was done. \
                           Open the page again.";
                return console.explain(Problem::new(Kind::AdminForbidden, why));
            }
            Deadline::extend(&request, deadline);
            let _lock = if !stores_nothing && edit::is_stamped(&request) {
                Some(console.app.db.lock_edits().await?)
            } else {
                None
            };
            let response = next.run(request).await;
            let is_bare = response.status().is_client_error()
                && !response.headers().contains_key(CONTENT_TYPE);
            if is_bare && let Some(problem) = response.extensions().get::<Problem>() {
                return console.explain(problem.clone());
            }
            Ok(response)
        };
        let handler = self.handler.route_layer(from_fn_with_state(app.clone(), guard));
        let keeps_unsaved = same == Same::Form && !stores_nothing && !self.is_personal;
        let signed_in = |route: MethodRouter<Arc<App>>| {
            let require = move |app, session, request, next| {
                require_admin(app, session, keeps_unsaved, request, next)
            };
            let route = route.route_layer(from_fn_with_state(app.clone(), require));
            route.route_layer(sessions.clone())
        };
        if self.method == Method::GET {
            signed_in(handler)
        } else if self.renews_session {
            open_to_strangers(app, same, signed_in(handler))
        } else {
            let limit = map_request_with_state(BodyLimit(self.max_body_bytes), BodyLimit::layer);
            signed_in(once(app, same, deadline, handler)).route_layer(limit)
        }
    }
}

/// Why this member may not use a route, if they may not. Whether they have the route's product is
/// checked before, so that no refusal tells of a product which they lack.
fn refusal(console: &Console, lowest: Role, scope: Scope) -> Option<&'static str> {
    let has_role = console.admin.role >= lowest;
    if has_role && (scope != Scope::Server || console.sees_server()) {
        return None;
    }
    Some(match console.admin.role {
        Role::Reports => "Your role shows only each product's Overview. Ask an owner for more.",
        _ if has_role => "This is only for members who have all products. Ask an owner.",
        Role::Viewer => "A viewer cannot do this. Ask an owner.",
        Role::Editor | Role::Owner => "Only an owner can do this.",
    })
}

/// Wraps a handler in the rules for a form that can come with no session.
pub fn open_to_strangers(
    app: &Arc<App>,
    same: Same,
    route: MethodRouter<Arc<App>>,
) -> MethodRouter<Arc<App>> {
    limited_for_team(app, once(app, same, DEADLINE, route)).route_layer(from_fn(within_body_budget))
}

/// Makes, for each URL that only forms are sent to, a redirect to the nearest page above it. People
/// open such URLs from their history.
pub fn redirects_to_pages(routes: &[Route]) -> Vec<Route> {
    let pages: Vec<_> =
        routes.iter().filter(|it| it.method == Method::GET).map(|it| it.path).collect();
    let redirect = |form: &Route| {
        let path = form.path;
        let above = pages.iter().filter(|page| path.starts_with(&format!("{page}/")));
        let depth = above.map(|page| page.split('/').count()).max().unwrap_or_default();
        let route = get(Role::Reports, path, move |app: Shared, uri: Uri| async move {
            let page = uri.path().split('/').take(depth).collect::<Vec<_>>().join("/");
            Redirect::to(&app.config.base_url.path(&page))
        });
        // The page checks the member's role.
        Route { scope: form.scope, ..route }
    };
    routes.iter().filter(|it| !pages.contains(&it.path)).map(redirect).collect()
}
