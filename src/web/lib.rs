//! What the visitors' pages, the API and the console share: extractors, middleware and errors.
//! The web layer is HTTP only: a handler reads the request, calls an action and chooses the answer.

pub mod assets;
pub mod body;
pub mod compression;
pub mod cookies;
pub mod download;
pub mod extract;
pub mod fields;
pub mod middleware;
pub mod notice;
pub mod paged;
pub mod problem;
pub mod team_browser;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::response::{Html, IntoResponse, Response};

use self::problem::{Kind, Problem};
use app::{App, Error};

pub const MAX_PUBLIC_BODY_BYTES: usize = 64 * 1024;

pub type Shared = State<Arc<App>>;
pub type Routes = Router<Arc<App>>;
pub type Answer = Result<Response, Problem>;

pub fn html(page: &impl Template) -> Answer {
    Ok(Html(page.render().map_err(Error::fault)?).into_response())
}

pub async fn wrong_method() -> Problem {
    Problem::new(
        Kind::MethodNotAllowed,
        "See the Allow header for the methods that this route takes.",
    )
}
