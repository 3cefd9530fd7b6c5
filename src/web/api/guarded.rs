//! Routes behind the bearer token. None can be added without its scope and its reach.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::Method;
use axum::middleware::{Next, from_fn_with_state};
use utoipa_axum::router::{OpenApiRouter, UtoipaMethodRouter};

use app::App;
use domain::team::api_key::Scope;
use web::middleware::{Reach, require_bearer};
use web::{Answer, Shared};

/// The path below which all of the management API lies.
pub const MANAGEMENT: &str = "/v1/waitlist/admin";

/// Routes that bring their description for `/openapi.json` with them.
pub type Described = OpenApiRouter<Arc<App>>;

/// A change must not land between a console form's comparison and its write, which would undo it.
async fn under_edit_lock(app: Shared, request: Request, next: Next) -> Answer {
    if !matches!(*request.method(), Method::PATCH | Method::PUT) {
        return Ok(next.run(request).await);
    }
    let _lock = app.db.lock_edits().await?;
    Ok(next.run(request).await)
}

pub struct Guarded {
    app: Arc<App>,
    routes: Described,
}

impl Guarded {
    pub fn new(app: &Arc<App>) -> Self {
        Self { app: app.clone(), routes: Described::new() }
    }

    pub fn route(self, scope: Scope, reach: Reach, route: UtoipaMethodRouter<Arc<App>>) -> Self {
        let (schemas, paths, mut handler) = route;
        // No form of the console compares an entry or a logo. A program may change thousands of
        // entries, and a logo can take minutes to arrive.
        if !paths.paths.keys().any(|path| path.starts_with("/entries") || path.ends_with("/logo")) {
            handler = handler.route_layer(from_fn_with_state(self.app.clone(), under_edit_lock));
        }
        let guard = from_fn_with_state(self.app.clone(), move |app, client, request, next| {
            require_bearer((scope, reach), app, client, request, next)
        });
        Self { routes: self.routes.routes((schemas, paths, handler.route_layer(guard))), ..self }
    }

    pub fn with(self, more: impl FnOnce(Self) -> Self) -> Self {
        more(self)
    }

    pub fn into_routes(self) -> Described {
        self.routes
    }
}
