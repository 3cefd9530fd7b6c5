//! A console route, with who may use it and how long it may take.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Request};
use axum::handler::Handler;
use axum::http::Method;
use axum::middleware::{Next, from_fn};
use axum::routing::{self, MethodRouter};

use crate::app::App;
use crate::db::admins::Admin;
use crate::domain::role::Role;
use crate::web::middleware::{DEADLINE, Deadline};
use crate::web::problem::{Kind, Problem};

/// Well above a logo's own limit, so that a large one gets a message beside its field.
const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;

pub struct Route {
    pub method: Method,
    pub path: &'static str,
    /// The least that an admin must be.
    pub role: Role,
    deadline: Duration,
    max_body_bytes: usize,
    handler: MethodRouter<Arc<App>>,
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
        Self { method, path, role, deadline: DEADLINE, max_body_bytes: MAX_BODY_BYTES, handler }
    }

    pub(super) fn within(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    pub(super) fn with_upload(self, max_body_bytes: usize) -> Self {
        Self { max_body_bytes, ..self }
    }

    /// The handler behind this route's rules. The admin must have been identified before it.
    pub(super) fn guarded(self) -> MethodRouter<Arc<App>> {
        let Self { role, deadline, .. } = self;
        let guard = move |request: Request, next: Next| async move {
            let admin = request.extensions().get::<Admin>();
            if role == Role::Owner && admin.is_none_or(|admin| admin.role != Role::Owner) {
                return Err(Problem::new(
                    Kind::AdminForbidden,
                    "A viewer cannot do this. Ask an owner.",
                ));
            }
            Deadline::extend(&request, deadline);
            Ok(next.run(request).await)
        };
        let handler = self.handler.route_layer(DefaultBodyLimit::max(self.max_body_bytes));
        handler.route_layer(from_fn(guard))
    }
}
