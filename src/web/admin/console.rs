//! What every console page has: a signed-in admin, links, and what the owner should be told.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::{FromRequestParts, MatchedPath, Request};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect};
use tower_sessions::Session;

use crate::actions::mail::backlog;
use crate::app::{Actor, App, Error};
use crate::clock::Time;
use crate::db::admins::{self, Admin};
use crate::db::{self};
use crate::domain::id::Id;
use crate::domain::product::Product;
use crate::domain::role::Role;
use crate::i18n::{Phrase, group_digits};
use crate::limits::bounces;
use crate::web::fields::{Fields, Query};
use crate::web::problem::{Problem, marked};
use crate::web::{Answer, Shared, assets, html};

/// The session's key for the admin's ID and generation.
pub const SIGNED_IN: &str = "admin";
const NOTICE: &str = "done";

pub async fn require_admin(
    app: Shared,
    session: Session,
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
        return Ok(Redirect::to(&app.config.base_url.path("/admin/sign-in")).into_response());
    };

    request.extensions_mut().insert(Actor::named(&admin.email));
    request.extensions_mut().insert(admin);
    Ok(next.run(request).await)
}

pub struct Console {
    pub app: Arc<App>,
    pub admin: Admin,
    pub query: Fields,
    /// What the page's form shows, and why it was refused if it was.
    pub form: Fields,
    pub problem: Option<Problem>,
    route: String,
}

impl FromRequestParts<Arc<App>> for Console {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        Ok(Self {
            app: app.clone(),
            admin: parts.extensions.get::<Admin>().cloned().ok_or(Error::NotFound)?,
            query: Query::of(parts),
            form: Fields::default(),
            problem: None,
            route: parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str).into(),
        })
    }
}

impl Console {
    pub async fn read(&self) -> db::Result<sqlx::pool::PoolConnection<sqlx::Any>> {
        self.app.db.read().await
    }

    /// Read afresh, since a form filled from a cached copy could undo another node's change.
    pub async fn product(&self, slug: &str) -> Result<Product, Error> {
        let slug = slug.parse().map_err(|_| Error::NotFound)?;
        db::products::get(&mut *self.read().await?, &slug).await?.ok_or(Error::NotFound)
    }

    pub fn showing(self, form: Fields) -> Self {
        Self { form, ..self }
    }

    pub fn refusing(self, form: Fields, error: Error) -> Self {
        Self { form, problem: Some(error.into()), ..self }
    }

    pub fn answer(&self, page: &impl Template) -> Answer {
        Ok(marked(html(page)?, self.problem.clone()))
    }

    pub fn actor(&self) -> Actor {
        Actor::named(&self.admin.email)
    }

    /// False for a viewer, who should not be shown forms that they cannot send.
    pub fn may_change(&self) -> bool {
        self.admin.role == Role::Owner
    }

    /// Goes on to a page that says what was done. The words travel in its URL, sealed so that no
    /// link from elsewhere can make the console say something.
    pub fn done(&self, route: &str, what: &str) -> Answer {
        let separator = if route.contains('?') { '&' } else { '?' };
        let query =
            Fields::from_iter([(NOTICE, what), ("seal", &self.app.keys.seal(NOTICE, what))]);
        Ok(Redirect::to(&format!("{}{separator}{}", self.path(route), query.encode()))
            .into_response())
    }

    pub fn notice(&self) -> Option<&str> {
        self.query
            .find(NOTICE)
            .filter(|text| self.app.keys.is_sealed(NOTICE, text, self.query.get("seal")))
    }

    pub fn error(&self, field: &str) -> Option<&Phrase> {
        self.problem.as_ref()?.about(field)
    }

    pub fn bulk_pause(&self) -> Option<String> {
        bounces::reason(&backlog::last_known(&self.app).transport)
    }

    /// Why no mail is leaving, if none is.
    pub fn mail_fault(&self) -> Option<String> {
        let backlog = backlog::last_known(&self.app);
        backlog.is_paused().then_some(backlog.transport.fault).flatten()
    }

    /// A link to a console route, given without its `/admin`.
    pub fn path(&self, route: &str) -> String {
        self.app.config.base_url.path(&format!("/admin{route}"))
    }

    pub fn product_path(&self, product: &Product, rest: &str) -> String {
        self.path(&format!("/products/{}{rest}", product.slug))
    }

    /// The value of `aria-current` for a link to a route that ends like this.
    pub fn current(&self, ending: &str) -> &'static str {
        if self.route.ends_with(ending) { "page" } else { "false" }
    }

    pub fn asset(&self, name: &str) -> String {
        assets::path(&self.app.config.base_url, name)
    }

    pub fn number(&self, number: impl std::borrow::Borrow<i64>) -> String {
        group_digits(*number.borrow(), ",")
    }

    pub fn duration(&self, length: impl std::borrow::Borrow<Duration>) -> Phrase {
        Phrase::duration(*length.borrow())
    }

    /// Like `2026-03-01 14:05`, in UTC.
    pub fn time(&self, time: impl std::borrow::Borrow<Time>) -> String {
        time.borrow().to_string().replace('T', " ").chars().take(16).collect()
    }
}
