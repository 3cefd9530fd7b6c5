//! Decides whether a request is worked on, or told to come back.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::Method;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, ACCESS_CONTROL_EXPOSE_HEADERS};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;

use crate::every_request::around_every_request;
use crate::router::router;
use app::{App, Error};
use web::MAX_PUBLIC_BODY_BYTES;
use web::body::{BodyLimit, RawBody, discard};
use web::problem::Problem;

/// Each costs a password hash, and turns at the database's writer that joins are waiting for.
const MAX_SIGN_INS: usize = 4;

pub struct Admission {
    app: Arc<App>,
    max_requests: usize,
    sign_ins: Semaphore,
    routes: TowerToHyperService<Router>,
    /// The same routes with no handler behind them, so a refusal is worded and logged as usual.
    refusals: TowerToHyperService<Router>,
}

impl Admission {
    pub fn new(app: Arc<App>, max_requests: usize) -> anyhow::Result<Self> {
        let routes = router(app.clone())?;
        let refusals = routes
            .clone()
            .layer(from_fn(give_refusal))
            .layer(from_fn_with_state(app.clone(), around_every_request));
        Ok(Self {
            app,
            max_requests,
            sign_ins: Semaphore::new(MAX_SIGN_INS),
            routes: TowerToHyperService::new(routes),
            // Builds each route once, rather than for every request.
            refusals: TowerToHyperService::new(refusals.with_state(())),
        })
    }

    /// `in_progress` counts this request too.
    pub async fn answer(&self, request: Request, in_progress: usize) -> Response {
        let method = request.method();
        let path = request.uri().path();
        let route = path.strip_prefix(self.app.config.base_url.prefix()).unwrap_or(path);
        if in_progress > self.max_requests && !is_always_answered(method, route) {
            let problem = self.overloaded("requests", "too many requests are in progress");
            self.refuse(request, problem).await
        } else if method == Method::POST && route.starts_with("/admin/sign-in") {
            // Boxed, or every connection would set aside room for it.
            Box::pin(self.sign_in(request)).await
        } else {
            call(&self.routes, request).await
        }
    }

    /// The form is read first, or a few slow senders could keep everyone from signing in.
    async fn sign_in(&self, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let form = match read_form(body).await {
            Ok(form) => form,
            Err(problem) => {
                return self.refuse(Request::from_parts(head, ().into()), problem).await;
            }
        };
        let request = Request::from_parts(head, form);
        let Ok(_permit) = self.sign_ins.try_acquire() else {
            let problem = self.overloaded("sign_ins", "too many sign-ins are in progress");
            return self.refuse(request, problem).await;
        };
        call(&self.routes, request).await
    }

    fn overloaded(&self, limit: &'static str, cause: &str) -> Problem {
        self.app.metrics.count_refusal(limit);
        Error::Overloaded(cause.into()).into()
    }

    async fn refuse(&self, mut request: Request, problem: Problem) -> Response {
        request.extensions_mut().insert(problem);
        call(&self.refusals, request).await
    }
}

/// Probes, a browser's preflight, and the styles of the page that says "busy".
fn is_always_answered(method: &Method, route: &str) -> bool {
    method == Method::OPTIONS
        || matches!(route, "/health" | "/ready" | "/metrics")
        || route.starts_with("/static/")
}

async fn call(routes: &TowerToHyperService<Router>, request: Request) -> Response {
    let Ok(response) = routes.call(request).await;
    response
}

async fn read_form(body: Body) -> Result<Body, Problem> {
    let mut request = Request::new(body);
    BodyLimit(MAX_PUBLIC_BODY_BYTES).apply(&mut request);
    Ok(RawBody::from_request(request, &()).await?.0.into())
}

async fn give_refusal(
    Extension(problem): Extension<Problem>,
    request: Request,
    _: Next,
) -> Response {
    discard(request.into_body()).await;
    // A page on another site must be able to read when to try again. There is no secret in it.
    let cors = [(ACCESS_CONTROL_ALLOW_ORIGIN, "*"), (ACCESS_CONTROL_EXPOSE_HEADERS, "retry-after")];
    (cors, problem).into_response()
}
