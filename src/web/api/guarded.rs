//! Routes behind the bearer token. None can be added without its scope and its reach.

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use utoipa_axum::router::UtoipaMethodRouter;

use super::Described;
use crate::app::App;
use crate::domain::api_key::Scope;
use crate::web::middleware::{Reach, require_bearer};

pub struct Guarded {
    app: Arc<App>,
    routes: Described,
}

impl Guarded {
    pub fn new(app: &Arc<App>) -> Self {
        Self { app: app.clone(), routes: Described::new() }
    }

    pub fn route(self, scope: Scope, reach: Reach, route: UtoipaMethodRouter<Arc<App>>) -> Self {
        let (schemas, paths, handler) = route;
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
