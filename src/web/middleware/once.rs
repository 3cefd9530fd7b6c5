//! Makes a form that is sent twice take effect once, and gives the repeat the first answer.
//!
//! A form that changes something answers with a redirect, which is stored with its cookies under a
//! hash of the request. The redirect can hold a new session or a secret, so it is encrypted with
//! the request's content, which is not stored. Any other answer has changed nothing, so a repeat is
//! simply handled again.

use std::sync::Arc;
use std::time::Duration;

use askama::filters::Safe;
use axum::body::Body;
use axum::extract::{FromRequest, Request, State};
use axum::http::header::{CONTENT_LENGTH, LOCATION, SET_COOKIE};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use axum::routing::MethodRouter;
use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::deadline::Deadline;
use crate::Answer;
use crate::body::Form;
use crate::extract::header;
use crate::fields::Fields;
use crate::problem::Problem;
use actions::hosting::jobs;
use app::idempotency::{self, Claim, IdempotentRequest};
use app::{App, Error};

/// The hidden field that tells one showing of a form from the next.
pub const FORM_ID: &str = "form_id";
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(50);
/// A request's claim outlasts its deadline by this much, which leaves time to store its answer.
const MARGIN: Duration = Duration::from_secs(5);

pub fn new_form_id() -> String {
    HEXLOWER.encode(&rand::random::<[u8; 16]>())
}

/// Renders the hidden field that a form needs if it is posted to a route behind [`once`].
pub fn form_id_field() -> Safe<String> {
    field_for(&new_form_id())
}

pub fn field_for(form_id: &str) -> Safe<String> {
    Safe(format!(r#"<input type="hidden" name="{FORM_ID}" value="{form_id}">"#))
}

/// What makes a request a repeat.
#[derive(Clone, Copy, PartialEq)]
pub enum Same {
    /// The same fields from the same showing of the form.
    Form,
    /// Like `Form`, for one that does no harm twice, and must work when nothing can be stored.
    SessionForm,
    /// The same fields from anywhere. They hold a token that the first request kills.
    Fields,
    /// The same length from the same showing, whose ID is in the URL. The body is left unread.
    Upload,
}

#[derive(Serialize, Deserialize)]
struct FirstAnswer {
    location: String,
    cookies: Vec<String>,
}

pub fn once(
    app: &Arc<App>,
    same: Same,
    deadline: Duration,
    route: MethodRouter<Arc<App>>,
) -> MethodRouter<Arc<App>> {
    let handle = move |State(app), request, next| handle(app, same, deadline, request, next);
    route.route_layer(from_fn_with_state(app.clone(), handle))
}

async fn handle(
    app: Arc<App>,
    same: Same,
    deadline: Duration,
    request: Request,
    next: Next,
) -> Answer {
    Deadline::extend(&request, deadline);
    let (request, sent) = identify(&app, same, request).await?;
    let Some(sent) = sent else { return Ok(next.run(request).await) };
    let key_hash = app.keys.hash("form", &sent);
    let key = IdempotentRequest { request_hash: key_hash.clone(), key_hash };
    let call = loop {
        match idempotency::claim(&app, &key, deadline + MARGIN).await {
            Ok(Claim::Ours(call)) => break call,
            Ok(Claim::Done(stored)) => return replay(&app, &sent, &stored),
            Ok(Claim::UnderWay) => sleep(LOOK_AGAIN_AFTER).await,
            Err(Error::Overloaded(_))
                if same == Same::SessionForm && jobs::write_stop(&app).await.is_some() =>
            {
                return Ok(next.run(request).await);
            }
            Err(error) => return Err(error.into()),
        }
    };
    // The handler gets its own task, because a second click makes the browser hang up on the first.
    let first = tokio::spawn(async move {
        let response = timeout(deadline, next.run(request)).await;
        let stored = match response.as_ref().ok().and_then(|answer| to_store(&app, &sent, answer)) {
            Some(answer) => idempotency::finish(&app, call, answer).await,
            None => idempotency::release(&app, call).await,
        };
        if let Err(error) = stored {
            tracing::warn!(%error, "cannot store a form's answer, so a repeat may take effect again");
        }
        response.map_err(|_| Error::Overloaded("the request ran past its deadline".into()))
    });
    Ok(first.await.map_err(Error::fault)??)
}

/// Hands the request back with the text by which a repeat of it is recognised. There is no such
/// text for a request that did not come from one of our pages.
async fn identify(
    app: &Arc<App>,
    same: Same,
    request: Request,
) -> Result<(Request, Option<String>), Problem> {
    let target = request.uri().to_string();
    if same == Same::Upload {
        let length = header(request.headers(), CONTENT_LENGTH).unwrap_or_default();
        let query = Fields::parse(request.uri().query().unwrap_or_default().as_bytes());
        let sent = query.has(FORM_ID).then(|| format!("{target} {length}"));
        return Ok((request, sent));
    }
    let (mut parts, body) = request.into_parts();
    let form = Form::from_request(Request::from_parts(parts.clone(), body), app).await?;
    let sent = match same {
        Same::Fields => Some(format!("{} {}", parts.uri.path(), form.0.without(FORM_ID).digest())),
        _ => form.0.has(FORM_ID).then(|| format!("{target} {}", form.0.digest())),
    };
    parts.extensions.insert(form);
    Ok((Request::from_parts(parts, Body::empty()), sent))
}

/// Encrypts a redirect and its cookies. Any other answer gives `None`.
fn to_store(app: &App, sent: &str, response: &Response) -> Option<String> {
    let cookies = response.headers().get_all(SET_COOKIE).into_iter();
    let answer = FirstAnswer {
        location: header(response.headers(), LOCATION)?.into(),
        cookies: cookies.filter_map(|cookie| Some(cookie.to_str().ok()?.into())).collect(),
    };
    app.keys.encrypt(sent, &serde_json::to_string(&answer).ok()?)
}

fn replay(app: &App, sent: &str, stored: &str) -> Answer {
    let json = app.keys.decrypt(sent, stored).unwrap_or_default();
    let FirstAnswer { location, cookies } = serde_json::from_str(&json).map_err(Error::fault)?;
    let cookies = AppendHeaders(cookies.into_iter().map(|cookie| (SET_COOKIE, cookie)));
    Ok((cookies, Redirect::to(&location)).into_response())
}
