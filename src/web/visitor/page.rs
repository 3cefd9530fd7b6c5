//! What every visitor's page has: a language, a product's look, and the way to link to the rest.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use askama::filters::Safe;
use axum::extract::{FromRequestParts, MatchedPath};
use axum::http::HeaderValue;
use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::request::Parts;

use actions::products;
use app::App;
use domain::line::entry::Entry;
use domain::line::source::Source;
use domain::links;
use domain::page::logo::LogoTraits;
use domain::page::palette::Style;
use domain::page::picture::PictureId;
use domain::products::form_fields::LOCALE;
use domain::products::{Product, Slug};
use i18n::{Language, Phrase};
use web::assets;
use web::fields::{Fields, Query};
use web::middleware::form_id_field;
use web::notice::Notice;
use web::problem::Problem;

use crate::frame::Frame;

/// Marks a page with a button that leads to the owner's app or to a provider, which may redirect anywhere.
#[derive(Clone, Copy)]
pub struct LeadsAway;

#[derive(Clone)]
pub struct Page {
    pub app: Arc<App>,
    pub product: Option<Arc<Product>>,
    /// Shown inside a frame on the owner's site.
    pub embedded: bool,
    notice: Option<Notice>,
    /// What a `locale` field or the person's entry says, which goes before the browser's wish.
    pub(crate) chosen: Option<Language>,
    /// The browser's `Accept-Language`.
    accepted: Option<HeaderValue>,
    /// What follows from those two and the product. Every phrase on the page asks for it.
    language: OnceLock<Option<Language>>,
    pub frame: Frame,
    /// What lets scripts run on a page that has the owner's analytics.
    pub nonce: Option<String>,
    /// What the link that led here has brought, encoded. "Not you?" keeps it for whoever opened it.
    pub link_fields: String,
    /// Where the visitor came from, which the logo's link passes on.
    pub source: Source,
    /// In a preview, the console's route to a logo that is not published yet.
    pub(crate) draft_logo_route: Option<String>,
}

impl FromRequestParts<Arc<App>> for Page {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        let route = parts.extensions.get::<MatchedPath>();
        let query = Query::of(parts);
        let embedded =
            route.is_some_and(|route| route.as_str().ends_with("/waitlist/{product}/embed"));
        Ok(Self {
            embedded,
            notice: parts.extensions.get().cloned(),
            chosen: query.find(LOCALE).and_then(Language::find),
            accepted: parts.headers.get(ACCEPT_LANGUAGE).cloned(),
            frame: if embedded { Frame::asked_in(&query) } else { Frame::default() },
            ..Self::new(app)
        })
    }
}

impl Page {
    pub fn new(app: &Arc<App>) -> Self {
        Self {
            app: app.clone(),
            product: None,
            embedded: false,
            notice: None,
            chosen: None,
            accepted: None,
            language: OnceLock::new(),
            frame: Frame::default(),
            nonce: None,
            link_fields: String::new(),
            source: Source::default(),
            draft_logo_route: None,
        }
    }

    pub fn about(self, product: &Arc<Product>) -> Self {
        Self { product: Some(product.clone()), language: OnceLock::new(), ..self }
    }

    pub async fn about_entry(self, entry: &Entry) -> Result<Self, Problem> {
        let product = products::get(&self.app, &entry.product).await?;
        Ok(self.about(&product).preferring(entry.language()))
    }

    pub fn preferring(self, language: Option<Language>) -> Self {
        Self { chosen: self.chosen.or(language), language: OnceLock::new(), ..self }
    }

    /// `None` where nothing says what the visitor reads.
    pub fn known_language(&self) -> Option<Language> {
        *self.language.get_or_init(|| self.choose_language())
    }

    fn choose_language(&self) -> Option<Language> {
        let settings = self.product.as_ref().map(|product| &product.settings);
        let is_offered = |language| settings.is_none_or(|it| it.offers(language));
        let accepted = || Language::accepted(self.accepted.as_ref()?.to_str().ok()?, is_offered);
        let wanted = self.chosen.filter(|it| is_offered(*it)).or_else(accepted);
        settings.map_or(wanted, |it| it.language_for(wanted))
    }

    pub fn language(&self) -> Language {
        self.known_language().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.product.as_ref().map_or("", |product| &product.settings.name)
    }

    pub fn say(&self, key: &'static str) -> Phrase {
        self.language().say(key).text("product", self.name()).for_applicants(self.hides_ranks())
    }

    pub fn hides_ranks(&self) -> bool {
        self.product.as_ref().is_some_and(|product| product.settings.hide_ranks)
    }

    pub fn translate(&self, phrase: &Phrase) -> Phrase {
        phrase.clone().in_language(self.language()).for_applicants(self.hides_ranks())
    }

    pub fn path(&self, route: &str) -> String {
        self.app.config.base_url.path(route)
    }

    /// A route below the product's join page, in the language that was chosen.
    pub fn product_path(&self, rest: &str) -> String {
        let join = self
            .product
            .as_ref()
            .map_or("/".into(), |product| links::join(product.address()) + rest);
        self.path(&join) + &self.locale_query()
    }

    /// Where the logo leads.
    pub fn home_path(&self) -> String {
        let path = self.product_path("");
        let source = Fields::from_iter(self.source.pairs()).encode();
        if source.is_empty() {
            return path;
        }
        let separator = if self.chosen.is_some() { '&' } else { '?' };
        format!("{path}{separator}{source}")
    }

    /// The join page, in or out of its frame.
    pub fn join_path(&self) -> String {
        let path = self.product_path(if self.embedded { "/embed" } else { "" });
        let options = self.frame.to_fields().encode();
        if options.is_empty() {
            return path;
        }
        // With a chosen language, the path has a query already.
        let separator = if self.chosen.is_some() { '&' } else { '?' };
        format!("{path}{separator}{options}")
    }

    pub fn asset(&self, name: &str) -> String {
        assets::path(&self.app.config.base_url, name)
    }

    pub fn style(&self) -> Style {
        let style =
            self.product.as_ref().map(|product| Style::of(&product.settings)).unwrap_or_default();
        let scheme = self.frame.shown_scheme();
        scheme.map_or(style, |scheme| Style { scheme, background: None, ..style })
    }

    pub fn stylesheet(&self) -> String {
        self.asset(&format!("look/{}", self.style()))
    }

    /// The owner's CSS, if they have any.
    pub fn own_stylesheet(&self) -> Option<String> {
        let product = self.product.as_ref()?;
        let edition = product.settings.edition.as_ref().filter(|it| it.has_css)?;
        Some(self.path(&format!("{}/style/{}", links::join(product.address()), edition.version)))
    }

    pub fn join_button(&self) -> Phrase {
        let own =
            self.product.as_ref().and_then(|product| product.settings.look.button_text.as_ref());
        own.map_or_else(|| self.say("join-button"), Phrase::english)
    }

    pub fn logo_route(&self) -> Option<String> {
        let product = self.product.as_ref()?;
        let published = links::logo(product.address(), product.settings.logo_version.as_ref()?);
        Some(self.draft_logo_route.clone().unwrap_or(published))
    }

    pub fn logo_traits(&self) -> Option<LogoTraits> {
        self.product.as_ref()?.settings.logo_traits()
    }

    pub fn logo_replaces_name(&self) -> bool {
        self.product.as_ref().is_some_and(|product| product.settings.logo_replaces_name())
    }

    fn picture_route(&self, route: fn(&Slug, &PictureId) -> String, id: &PictureId) -> String {
        self.product.as_ref().map(|it| self.path(&route(it.address(), id))).unwrap_or_default()
    }

    pub fn picture_path(&self, id: &PictureId) -> String {
        self.picture_route(links::picture, id)
    }

    pub fn picture_sizes(&self, id: &PictureId) -> String {
        let small = self.picture_route(links::small_picture, id);
        match id.small_width() {
            width if width < id.width => {
                format!("{small} {width}w, {} {}w", self.picture_path(id), id.width)
            }
            width => format!("{small} {width}w"),
        }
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
            Notice::Done(text) | Notice::Warning(text) => Some(text.clone()),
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
}
