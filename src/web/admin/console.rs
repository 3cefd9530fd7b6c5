//! What every console page has: a signed-in admin, links, and what the owner should be told.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect};
use jiff::tz::TimeZone;

use crate::guide::Guide;
use crate::navigation::Switcher;
use actions::mail::reach;
use app::{Actor, App, Error};
use db::team::admins::Admin;
use domain::access::hidden_codes::HiddenCodes;
use domain::id::Id;
use domain::links;
use domain::products::Product;
use domain::team::role::Role;
use i18n::{Phrase, group_digits};
use web::fields::{Fields, Query};
use web::notice::Notice;
use web::problem::{Kind, Problem, marked};
use web::{Answer, assets, html};

pub struct Console {
    pub app: Arc<App>,
    pub admin: Admin,
    pub hidden_codes: HiddenCodes,
    pub zone: TimeZone,
    pub guide: Option<Guide>,
    pub switcher: Arc<Switcher>,
    pub query: Fields,
    /// The values that the page's form shows.
    pub form: Fields,
    /// Why the form was refused, if it was.
    pub problem: Option<Problem>,
    /// Hashes of the values that were stored when the page was made. See
    /// [`Edit`](crate::edit::Edit).
    pub stamp: String,
    notice: Option<Notice>,
    route: String,
}

#[derive(Template)]
#[template(path = "admin/refusal.html")]
struct Refusal<'a> {
    console: &'a Console,
    refusal: &'a Problem,
}

impl FromRequestParts<Arc<App>> for Console {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Problem> {
        Ok(Self {
            app: app.clone(),
            admin: parts.extensions.get::<Admin>().cloned().ok_or(Error::NotFound)?,
            hidden_codes: parts.extensions.get().cloned().ok_or(Error::NotFound)?,
            zone: parts.extensions.get().cloned().unwrap_or(TimeZone::UTC),
            query: Query::of(parts),
            guide: parts.extensions.get().cloned(),
            switcher: parts.extensions.get().cloned().ok_or(Error::NotFound)?,
            form: Fields::default(),
            problem: None,
            stamp: String::new(),
            notice: parts.extensions.get().cloned(),
            route: parts.extensions.get::<MatchedPath>().map_or("", MatchedPath::as_str).into(),
        })
    }
}

impl Console {
    pub async fn read(&self) -> db::Result<Box<db::Conn>> {
        self.app.db.read().await
    }

    /// Reads the product afresh, since a form filled from a cached copy could undo another node's
    /// change.
    pub async fn product(&self, slug: &str) -> Result<Product, Error> {
        let slug = slug.parse().map_err(|_| Error::NotFound)?;
        db::products::get(&mut *self.read().await?, &slug).await?.ok_or(Error::NotFound)
    }

    /// Fills the page's form, hiding the codes that this admin may not see.
    pub fn showing(self, mut form: Fields) -> Self {
        if !self.hidden_codes.is_empty() {
            let fields = form.pairs().iter();
            form = fields.map(|(name, it)| (name, self.hidden_codes.in_field(name, it))).collect();
        }
        Self { form, ..self }
    }

    /// Fills the page's form with what was sent, and keeps why it was refused.
    pub fn refusing(self, form: Fields, error: Error) -> Self {
        Self { form, problem: Some(error.into()), ..self }
    }

    pub fn answer(&self, page: &impl Template) -> Answer {
        Ok(marked(html(page)?, self.problem.clone()))
    }

    /// Shows a refusal that has no page of its own. The page keeps the menus, so that it is no dead
    /// end.
    pub fn explain(&self, problem: Problem) -> Answer {
        Ok(problem.clone().mark(html(&Refusal { console: self, refusal: &problem })?))
    }

    pub fn actor(&self) -> Actor {
        Actor::named(&self.admin.email)
    }

    /// Whether the admin may change what this page is about: an editor a product, and an owner the
    /// server too. Nobody should be shown a form that they cannot send.
    pub fn may_change(&self) -> bool {
        self.admin.role >= if self.is_in_product() { Role::Editor } else { Role::Owner }
    }

    pub fn is_owner(&self) -> bool {
        self.admin.role == Role::Owner
    }

    /// Whether the admin may see addresses and the text of answers.
    pub fn sees_people(&self) -> bool {
        self.admin.role >= Role::Viewer
    }

    /// Whether the admin may see what all products share, such as the outbox and the team.
    pub fn sees_server(&self) -> bool {
        self.sees_people() && self.admin.has_all_products()
    }

    pub fn redirect(&self, route: &str) -> Answer {
        Ok(Redirect::to(&self.path(route)).into_response())
    }

    pub fn redirect_with(&self, route: &str, query: &Fields) -> Answer {
        self.redirect(&format!("{route}?{}", query.encode()))
    }

    /// Redirects to a page that says what was done.
    pub fn done(&self, route: &str, what: &str) -> Answer {
        Ok(Notice::Done(what.into()).redirect(&self.app, &self.path(route)))
    }

    /// Like [`Self::done`], but shown as a warning if there are `warnings` to add.
    pub fn done_with_warnings(&self, route: &str, what: &str, warnings: &[String]) -> Answer {
        if warnings.is_empty() {
            return self.done(route, what);
        }
        let text = format!("{what} {}", warnings.join(" "));
        Ok(Notice::Warning(text.trim().into()).redirect(&self.app, &self.path(route)))
    }

    /// Like [`Self::done`], with a `promise` of mail to an entry only if it can be kept.
    pub async fn done_and_mailed(&self, route: &str, id: Id, what: &str, promise: &str) -> Answer {
        // A suppression can come from any product, so only those who see the server are told of it.
        let asked: &[Id] = if self.sees_server() { &[id] } else { &[] };
        let warning = match reach::count_suppressed(&self.app, asked).await? {
            0 if promise.is_empty() => None,
            0 => self.printing_warning(),
            _ => Some("No email can be sent, because the address is suppressed."),
        };
        match warning {
            Some(warning) => self.done_with_warnings(route, what, &[warning.into()]),
            None => self.done(route, format!("{what} {promise}").trim()),
        }
    }

    /// Redirects to a page that shows a secret once. `about` says what the secret belongs to, for
    /// that page's text.
    pub fn reveal(&self, route: &str, about: &str, secret: &str) -> Answer {
        let notice = Notice::Secret { about: about.into(), secret: secret.into() };
        Ok(notice.redirect(&self.app, &self.path(route)))
    }

    /// Gives the `about` and the secret that [`Self::reveal`] sent to this page.
    pub fn revealed(&self) -> Option<(&str, &str)> {
        match self.notice.as_ref()? {
            Notice::Secret { about, secret } => Some((about, secret)),
            Notice::Done(_) | Notice::Warning(_) | Notice::DoneBefore => None,
        }
    }

    pub fn notice(&self) -> Option<&str> {
        match self.notice.as_ref()? {
            Notice::Done(what) | Notice::Warning(what) => Some(what),
            Notice::DoneBefore => Some("That had been sent before, so nothing more was done."),
            Notice::Secret { .. } => None,
        }
    }

    pub fn is_notice_a_warning(&self) -> bool {
        matches!(self.notice, Some(Notice::Warning(_)))
    }

    /// This node's background jobs that keep failing.
    pub fn job_troubles(&self) -> Vec<String> {
        self.app.jobs.all().iter().filter_map(|job| job.trouble(self.app.clock.now())).collect()
    }

    pub fn error(&self, field: &str) -> Option<&Phrase> {
        self.problem.as_ref()?.about(field)
    }

    /// A link to a console route, given without its `/admin`.
    pub fn path(&self, route: &str) -> String {
        self.app.config.base_url.path(&format!("/admin{route}"))
    }

    pub fn product_path(&self, product: &Product, rest: &str) -> String {
        self.path(&format!("/products/{}{rest}", product.address()))
    }

    pub fn public_page(&self, product: &Product) -> String {
        self.app.config.base_url.path(&links::join(product.address()))
    }

    /// The value of `aria-current` for a link to a route that ends like this.
    pub fn current(&self, ending: &str) -> &'static str {
        if self.route.ends_with(ending) { "page" } else { "false" }
    }

    /// The pattern of this page's route from `/admin` on, without the path of the base URL.
    pub fn route_pattern(&self) -> &str {
        let start = self.route.rfind("/admin").unwrap_or(0);
        &self.route[start..]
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
}
