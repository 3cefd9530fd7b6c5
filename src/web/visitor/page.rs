//! What every visitor's page has: a language, a product's look, and the way to link to the rest.

use std::convert::Infallible;
use std::sync::Arc;

use askama::Template;
use askama::filters::Safe;
use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::request::Parts;
use axum::response::Response;

use crate::actions::products;
use crate::app::{App, Error};
use crate::domain::entry::Entry;
use crate::domain::form_fields::LOCALE;
use crate::domain::links;
use crate::domain::product::Product;
use crate::i18n::{Language, Phrase};
use crate::web::extract::accepted_language;
use crate::web::fields::Query;
use crate::web::middleware::form_id_field;
use crate::web::notice::Notice;
use crate::web::problem::{Kind, Problem};
use crate::web::{Answer, assets, html};

#[derive(Clone)]
pub struct Page {
    pub app: Arc<App>,
    pub product: Option<Arc<Product>>,
    /// Shown inside a frame on the owner's site.
    pub embedded: bool,
    notice: Option<Notice>,
    /// What a `locale` field or the person's entry says, which goes before the browser's wish.
    chosen: Option<Language>,
    accepted: Option<Language>,
}

impl FromRequestParts<Arc<App>> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let route = parts.extensions.get::<MatchedPath>();
        Ok(Self {
            app: app.clone(),
            product: None,
            embedded: route
                .is_some_and(|route| route.as_str().ends_with("/waitlist/{product}/embed")),
            notice: parts.extensions.get().cloned(),
            chosen: Query::of(parts).find(LOCALE).and_then(Language::find),
            accepted: accepted_language(&parts.headers),
        })
    }
}

impl Page {
    pub fn about(self, product: &Arc<Product>) -> Self {
        Self { product: Some(product.clone()), ..self }
    }

    pub async fn about_entry(self, entry: &Entry) -> Result<Self, Problem> {
        let product = products::get(&self.app, &entry.product).await?;
        Ok(self.about(&product).preferring(entry.language()))
    }

    pub fn preferring(self, language: Option<Language>) -> Self {
        Self { chosen: self.chosen.or(language), ..self }
    }

    /// `None` where nothing says what the visitor reads.
    pub fn known_language(&self) -> Option<Language> {
        self.chosen.or(self.accepted)
    }

    pub fn language(&self) -> Language {
        self.known_language().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.product.as_ref().map_or("", |product| &product.settings.name)
    }

    pub fn say(&self, key: &'static str) -> Phrase {
        self.language().say(key).text("product", self.name())
    }

    pub fn translate(&self, phrase: &Phrase) -> Phrase {
        phrase.clone().in_language(self.language())
    }

    pub fn path(&self, route: &str) -> String {
        self.app.config.base_url.path(route)
    }

    /// A route below the product's join page, in the language that was chosen.
    pub fn product_path(&self, rest: &str) -> String {
        let join =
            self.product.as_ref().map_or("/".into(), |product| links::join(&product.slug) + rest);
        self.path(&join) + &self.locale_query()
    }

    pub fn asset(&self, name: &str) -> String {
        assets::path(&self.app.config.base_url, name)
    }

    pub fn accent_stylesheet(&self) -> String {
        let accent =
            self.product.as_ref().map(|product| product.settings.accent).unwrap_or_default();
        self.asset(&format!("accent/{}", accent.hex()))
    }

    pub fn logo_route(&self) -> Option<String> {
        let product = self.product.as_ref()?;
        Some(links::logo(&product.slug, product.settings.logo_version.as_ref()?))
    }

    pub fn privacy_url(&self) -> Option<&str> {
        self.product.as_ref()?.settings.privacy_url.as_deref()
    }

    pub fn launch_url(&self) -> Option<&str> {
        self.product.as_ref()?.settings.launch_url.as_deref()
    }

    pub fn form_id(&self) -> Safe<String> {
        form_id_field()
    }

    /// What the form that led here has done.
    pub fn done(&self) -> Option<String> {
        match self.notice.as_ref()? {
            Notice::Done(text) => Some(text.clone()),
            Notice::DoneBefore => Some(self.say("done-before").to_string()),
            Notice::Secret { .. } => None,
        }
    }

    /// Whether everyone has been let in, so that there is no line any more.
    pub fn has_launched(&self) -> bool {
        self.product.as_ref().is_some_and(|product| product.settings.launched)
    }

    /// The query that keeps the language that was chosen, if one was.
    pub fn locale_query(&self) -> String {
        self.chosen.map(|language| format!("?{LOCALE}={}", language.tag())).unwrap_or_default()
    }

    /// A page that only says something.
    pub fn state(self, title: &'static str, text: &'static str) -> Answer {
        html(&Statement {
            title: self.say(title),
            text: self.say(text),
            link: None,
            request_id: None,
            page: self,
        })
    }
}

/// On a page, a product that does not exist is a page that does not.
pub fn as_missing_page(error: Error) -> Error {
    if matches!(error, Error::UnknownProduct) { Error::NotFound } else { error }
}

#[derive(Template)]
#[template(path = "visitor/notice.html")]
struct Statement<'a> {
    page: Page,
    title: Phrase,
    text: Phrase,
    link: Option<(Phrase, String)>,
    request_id: Option<&'a str>,
}

pub fn problem_page(page: Page, problem: &Problem, request_id: &str) -> Response {
    let title = match problem.kind {
        Kind::NotFound | Kind::UnknownProduct => "problem-not-found",
        Kind::InvalidToken | Kind::InviteExpired => "expired-title",
        Kind::RateLimited | Kind::Overloaded => "problem-wait",
        _ => "problem-other",
    };
    let link = match problem.kind {
        Kind::InvalidToken => {
            Some((page.say("expired-button"), page.path("/expired") + &page.locale_query()))
        }
        Kind::NotFound => Some((page.say("to-start"), page.path("/"))),
        _ => None,
    };
    let request_id = problem.cause.as_ref().map(|_| request_id);
    html(&Statement {
        title: page.say(title),
        text: page.translate(&problem.detail),
        link,
        request_id,
        page,
    })
    .unwrap_or_default()
}
